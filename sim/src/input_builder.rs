//! Inputs that a program builds, and finding out whether they were applied.

use reprise_formats::scenario::{self, Action};
use reprise_formats::snapshot::Event;
use serde::Serialize;
use toml::{Table, Value};

use crate::error::Error;
use crate::observer::{Observer, StateView, Subscription};
use crate::warning::Warning;

/// A change to a running scene. It has the actions and keys of a scenario's `[[input]]`, but for
/// `time`, and is checked when it is used.
///
/// ```
/// use reprise_sim::Input;
///
/// let push = Input::new("set_body").with("body", "ball").with("velocity", [0.0, 12.0, 0.0]);
/// let cooler = Input::set("collisions.restitution", 0.9);
/// ```
#[derive(Clone, Debug)]
pub struct Input {
    /// Or the first key whose value TOML cannot hold, and why.
    keys: Result<Table, String>,
}

impl Input {
    /// An input with this action, such as `"spawn"`, `"remove"` or `"set_body"`.
    pub fn new(action: &str) -> Self {
        Self { keys: Ok(Table::new()) }.with("action", action)
    }

    /// The action `set`, which changes a rule by its dotted key.
    pub fn set(key: &str, value: impl Serialize) -> Self {
        Self::new("set").with("key", key).with("value", value)
    }

    /// Adds a key, or replaces its value. A body is given by its name or by the number of its id.
    #[must_use]
    pub fn with(self, key: &str, value: impl Serialize) -> Self {
        let keys = self.keys.and_then(|mut keys| {
            let value = Value::try_from(value).map_err(|error| format!("input.{key}: {error}"))?;
            keys.insert(key.to_owned(), value);
            Ok(keys)
        });
        Self { keys }
    }

    /// The input as a scenario would have it, due at `time`.
    pub(crate) fn at(&self, time: f64, dimensions: usize) -> Result<scenario::Input, Error> {
        let mut keys = self.keys.clone().map_err(Error::Refused)?;
        if let Some(key) =
            ["time", "interactive", "same_gesture"].into_iter().find(|key| keys.contains_key(*key))
        {
            return Err(Error::Refused(format!("input.{key} is set by the call that takes it")));
        }
        if keys.contains_key("demo") {
            return Err(Error::Refused("input.demo is for an input in a scenario".into()));
        }
        keys.insert("time".to_owned(), time.into());
        Ok(scenario::Input::from_table(&keys, dimensions)?)
    }

    /// What it does, for applying it once.
    pub(crate) fn action(&self, dimensions: usize) -> Result<Action, Error> {
        let input = self.at(0.0, dimensions)?;
        match input.every {
            Some(_) => Err(Error::Refused("an input that is applied now cannot repeat".to_owned())),
            None => Ok(input.action),
        }
    }
}

/// Passes events and warnings on, but turns the refusal of a new input into an error. It never
/// interrupts, because an input can only be applied between two steps.
pub(crate) struct RefusalCheck<'a> {
    observer: &'a mut dyn Observer,
    /// The number of the first new input, once that is known.
    pub first_new: Option<u32>,
    reason: Option<String>,
}

impl<'a> RefusalCheck<'a> {
    pub fn new(observer: &'a mut dyn Observer) -> Self {
        Self { observer, first_new: None, reason: None }
    }

    pub fn finish(self) -> Result<(), Error> {
        self.reason.map_or(Ok(()), |reason| Err(Error::Refused(reason)))
    }
}

impl Observer for RefusalCheck<'_> {
    fn subscription(&self) -> Subscription {
        self.observer.subscription()
    }

    fn event(&mut self, event: &Event, state: Option<StateView>) {
        self.observer.event(event, state);
    }

    fn warning(&mut self, warning: &Warning) {
        match warning {
            Warning::InputRefused { number, reason, .. }
                if self.first_new.is_some_and(|first| *number >= first) =>
            {
                self.reason.get_or_insert_with(|| reason.clone());
            }
            other => self.observer.warning(other),
        }
    }
}
