//! Gestures on their way to becoming inputs.

use std::collections::{HashMap, VecDeque};

use reprise_formats::scenario::Action;

/// What a user did.
#[derive(Clone, Debug, PartialEq)]
pub enum Gesture {
    /// Each of these becomes an input.
    Once(Action),
    /// One of a stream, as from a drag or a slider, of which only the latest matters.
    Adjust { what: String, action: Action, is_last: bool },
}

/// Keeps the order of gestures, and lets a stream make one input a step at most.
#[derive(Default)]
pub struct GestureQueue {
    waiting: VecDeque<Gesture>,
    /// When each stream last made an input.
    last_times: HashMap<String, f64>,
}

impl GestureQueue {
    pub fn push(&mut self, gesture: Gesture) {
        let is_superseded = |earlier: &&mut Gesture| match (&**earlier, &gesture) {
            (Gesture::Adjust { what: old, is_last: false, .. }, Gesture::Adjust { what, .. }) => {
                old == what
            }
            _ => false,
        };
        match self.waiting.iter_mut().find(is_superseded) {
            Some(earlier) => *earlier = gesture,
            None => self.waiting.push_back(gesture),
        }
    }

    /// The next action for the instant `now`. While paused no step comes, so a stream waits for its end.
    pub fn pop(&mut self, now: f64, is_paused: bool) -> Option<Action> {
        let is_due = match self.waiting.front()? {
            Gesture::Once(_) => true,
            Gesture::Adjust { is_last, .. } if is_paused => *is_last || self.waiting.len() > 1,
            Gesture::Adjust { what, .. } => self.last_times.get(what) != Some(&now),
        };
        match self.waiting.pop_front_if(|_| is_due)? {
            Gesture::Once(action) => Some(action),
            Gesture::Adjust { what, action, .. } => {
                self.last_times.insert(what, now);
                Some(action)
            }
        }
    }
}
