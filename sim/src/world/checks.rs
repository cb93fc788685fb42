//! Checks for states that a run cannot go on from.

use reprise_formats::scenario::Wall;

use super::{Flags, World};
use crate::error::Error;

impl<const D: usize> World<D> {
    /// `what` is a sentence without its subject, the body.
    #[cold]
    pub fn stop(&self, slot: usize, what: &str) -> Error {
        Error::Stopped {
            time: self.time,
            reason: format!("{} {what}", self.describe(self.bodies.properties[slot].id)),
        }
    }

    #[inline(always)]
    fn is_finite(&self, slot: usize) -> bool {
        let motion = self.motion_at(slot, self.time);
        (motion.position.abs_sum() + motion.velocity.abs_sum()).is_finite()
    }

    #[inline(always)]
    pub fn check_finite(&self, slot: usize) -> Result<(), Error> {
        if self.is_finite(slot) {
            return Ok(());
        }
        Err(self.stop(
            slot,
            "no longer has a finite position and velocity. A force or a speed is probably far \
             too large; try a smaller dt, or some softening",
        ))
    }

    pub fn check_all_finite(&self) -> Result<(), Error> {
        // The order of slots is far quicker, but that of ids decides which body is named.
        let is_fine = |slot: usize| {
            self.is_finite(slot) || self.bodies.properties[slot].flags.has(Flags::REMOVED)
        };
        if (0..self.bodies.motion.len()).all(is_fine) {
            return Ok(());
        }
        self.bodies.rows().iter().try_for_each(|&slot| self.check_finite(slot as usize))
    }

    /// A body that grows by merging must still fit between the walls, and clear its own images.
    pub fn check_fits(&self, slot: usize) -> Result<(), Error> {
        let (boundary, diameter) = (&self.boundary, 2.0 * self.bodies.motion[slot].radius);
        let is_too_narrow = |axis: usize| {
            matches!(boundary.walls[axis], Wall::Reflect | Wall::Periodic)
                && diameter >= boundary.high[axis] - boundary.low[axis]
        };
        if (0..D).any(is_too_narrow) {
            Err(self.stop(slot, "has grown wider than the boundary by merging"))
        } else {
            Ok(())
        }
    }
}
