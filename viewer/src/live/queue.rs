//! Gestures on their way to becoming inputs.

use std::collections::{HashMap, VecDeque};

use reprise_formats::scenario::Action;

/// What a user did.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum Gesture {
    /// What follows is undone apart from what came before.
    Begin,
    /// Each of these becomes an input.
    Once(Action),
    /// One of a stream, as from a drag or a slider, of which only the latest matters.
    Adjust { what: String, action: Action, is_last: bool },
    /// Like an adjustment, of something that follows the pointer by itself. It begins no gesture.
    Follow(Action),
}

impl Gesture {
    /// The stream that it is in, and whether it ends that.
    fn stream(&self) -> Option<(&str, bool)> {
        match self {
            Self::Adjust { what, is_last, .. } => Some((what, *is_last)),
            Self::Follow(_) => Some(("", false)),
            Self::Begin | Self::Once(_) => None,
        }
    }
}

/// Keeps the order of gestures, and lets a stream make one input a step at most.
#[derive(Default)]
pub struct GestureQueue {
    waiting: VecDeque<Gesture>,
    /// When each stream last made an input.
    last_times: HashMap<String, f64>,
    /// Whether an input has been made since the last [`Gesture::Begin`].
    has_begun: bool,
}

impl GestureQueue {
    pub fn push(&mut self, gesture: Gesture) {
        let superseded = gesture.stream().map(|(what, _)| (what, false));
        match self.waiting.iter_mut().find(|it| superseded.is_some() && it.stream() == superseded) {
            Some(earlier) => *earlier = gesture,
            None => self.waiting.push_back(gesture),
        }
    }

    /// The next action for the instant `now`, and whether it is of the same gesture as the last.
    /// While paused no step comes, so a stream waits for its end.
    pub fn pop(&mut self, now: f64, is_paused: bool) -> Option<(Action, bool)> {
        if let Some((what, is_last)) = self.waiting.front()?.stream() {
            let is_due = match is_paused {
                true => is_last || self.waiting.len() > 1,
                false => self.last_times.get(what) != Some(&now),
            };
            is_due.then(|| self.last_times.insert(what.into(), now))?;
        }
        match self.waiting.pop_front()? {
            Gesture::Begin => {
                self.has_begun = false;
                self.pop(now, is_paused)
            }
            Gesture::Once(action) | Gesture::Adjust { action, .. } => {
                Some((action, std::mem::replace(&mut self.has_begun, true)))
            }
            Gesture::Follow(action) => Some((action, true)),
        }
    }
}
