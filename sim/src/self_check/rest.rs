//! Whether the Rest rules drive the motion, where they should only keep piles from collapsing.

use reprise_formats::snapshot::BodyId;

use crate::warning::{Concern, Warning};
use crate::world::World;

/// The share of raised contacts that is worth a warning.
const LIMIT: f64 = 0.25;

/// A window has this many contacts for each body, so that the load on a pile has time to spread
/// through it after a resume or an input.
const WINDOW_PER_BODY: usize = 50;

/// A contact that parted faster than it met, with too little load to bring its bodies back.
#[derive(Clone, Copy)]
pub(crate) struct RaisedContact {
    pub time: f64,
    /// The same body twice for a wall.
    pub bodies: [BodyId; 2],
    pub approach: f64,
}

#[derive(Default)]
pub(crate) struct RestCheck {
    contacts: usize,
    raised: usize,
    latest: Option<RaisedContact>,
    /// The window is the first of the run, so it is judged even if it is not full.
    pub is_first_window: bool,
}

impl RestCheck {
    #[inline(always)]
    pub fn count(&mut self, raised: Option<RaisedContact>) {
        self.contacts += 1;
        if raised.is_some() {
            self.raised += 1;
            self.latest = raised;
        }
    }

    /// Adds the counts of a part of the world, whose times count from `start`.
    pub fn add(&mut self, part: &Self, start: f64) {
        self.contacts += part.contacts;
        self.raised += part.raised;
        let latest = part.latest.map(|it| RaisedContact { time: start + it.time, ..it });
        let is_later = |new: &RaisedContact| self.latest.is_none_or(|old| old.time <= new.time);
        self.latest = latest.filter(is_later).or(self.latest);
    }

    pub fn judge<const D: usize>(&mut self, world: &World<D>) -> Option<Warning> {
        let is_full = self.contacts >= WINDOW_PER_BODY * world.bodies.len();
        let (contacts, raised, latest) = (self.contacts, self.raised, self.latest);
        let is_excessive =
            (is_full || self.is_first_window) && raised as f64 > LIMIT * contacts as f64;
        if is_full && contacts > 0 {
            *self = Self::default();
        }
        let RaisedContact { time, bodies, approach } = latest.filter(|_| is_excessive)?;
        let bodies = &bodies[..if bodies[0] == bodies[1] { 1 } else { 2 }];
        let remedy = match world.given_rest_speed() {
            Some(_) => "lower collisions.rest_speed, or leave it out",
            None => "set a lower collisions.rest_speed, or use the newest physics",
        };
        let reason = format!(
            "the rest speed of {:.2e} has added energy to {raised} of the last {contacts} \
             contacts, such as one of {} at a speed of {approach:.2e}; {remedy}",
            world.rest_speed(),
            world.describe_all(bodies),
        );
        Some(Warning::suspect(Concern::RestRules, time, bodies.iter().copied(), reason))
    }
}
