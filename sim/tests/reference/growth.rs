//! Radii that grow. A body has that of the start, until the growth ends.

use super::{Body, Reference};

#[derive(Clone, Copy)]
pub struct Growth {
    pub start: f64,
    pub rate: f64,
    pub end: f64,
}

impl<const D: usize> Reference<D> {
    pub(super) fn growth_rate(&self) -> f64 {
        self.growth.map_or(0.0, |growth| growth.rate)
    }

    /// What the radii are multiplied by at a time.
    pub(super) fn swelling(&self, time: f64) -> f64 {
        self.growth.map_or(1.0, |growth| 1.0 + growth.rate * (time - growth.start))
    }

    pub(super) fn end_growth(&mut self) {
        let grown = |body: &Body<D>| Body {
            radius: body.radius * self.swelling(self.time),
            ..self.wrapped(self.at(body, self.time))
        };
        (self.bodies, self.growth) = (self.bodies.iter().map(grown).collect(), None);
    }
}
