//! Waking sleepers, and how a checkpoint stores them.

use reprise_formats::snapshot::BodyId;

use super::{Anchor, Flags, World};
use crate::math::Vector;

impl<const D: usize> World<D> {
    pub fn has_sleep(&self) -> bool {
        self.rules.collisions.is_some_and(|collisions| collisions.sleep)
    }

    #[inline(always)]
    pub fn is_asleep(&self, slot: usize) -> bool {
        self.bodies.properties[slot].flags.has(Flags::ASLEEP)
    }

    /// It must stay near its anchor for the whole time again before it sleeps.
    #[cold]
    pub fn wake(&mut self, slot: usize) {
        self.bring_up_to_date(slot);
        self.bodies.properties[slot].flags.set(Flags::ASLEEP, false);
        let anchor = self.bodies.anchor_mut(slot);
        (anchor.time, anchor.acceleration, anchor.hits) = (self.time, Vector::ZERO, 0);
    }

    /// Wakes all bodies, and forgets their anchors.
    pub fn wake_all(&mut self) {
        for slot in 0..self.bodies.motion.len() {
            if self.is_asleep(slot) {
                self.wake(slot);
            }
        }
        self.bodies.clear_anchors();
    }

    /// With sleep: the interval of its checks and the count of anchors. Then for each the body's id,
    /// 0 or 1 if it may bear or 2 plus its hits if it sleeps, the time, the position and the acceleration.
    pub(super) fn store_sleep(&self) -> Vec<f64> {
        if !self.has_sleep() {
            return Vec::new();
        }
        let mut stored = vec![self.sleep_interval, 0.0];
        for slot in self.bodies.rows().iter().map(|&slot| slot as usize) {
            let Anchor { position, time, may_bear, acceleration, hits } = *self.bodies.anchor(slot);
            if time < f64::INFINITY {
                let state = u32::from(may_bear) + u32::from(self.is_asleep(slot)) + hits;
                stored.extend([self.bodies.properties[slot].id.0.into(), state.into(), time]);
                stored.extend(position.0.into_iter().chain(acceleration.0));
                stored[1] += 1.0;
            }
        }
        stored
    }

    /// Adopts what [`Self::store_sleep`] gave, if a run could have stored it, and returns the rest.
    pub(super) fn restore_sleep<'a>(&mut self, stored: &'a [f64]) -> Option<&'a [f64]> {
        if !self.has_sleep() {
            return Some(stored);
        }
        let (&[interval, count], rest) = stored.split_first_chunk()?;
        let (entries, rest) = rest.split_at_checked((count as usize).checked_mul(3 + 2 * D)?)?;
        self.sleep_interval = Some(interval).filter(|it| it.is_finite() && *it >= 0.0)?;
        for entry in entries.chunks_exact(3 + 2 * D) {
            let (&[id, state, time], vectors) = entry.split_first_chunk()?;
            let slot = self.bodies.slot_of(BodyId(id as u32))?;
            let is_still = self.bodies.motion[slot].velocity == Vector::ZERO;
            let is_possible = entry.iter().all(|number| number.is_finite())
                && (0.0..=self.time).contains(&time)
                && (state < 2.0 || is_still);
            is_possible.then_some(())?;
            self.bodies.properties[slot].flags.set(Flags::ASLEEP, state >= 2.0);
            *self.bodies.anchor_mut(slot) = Anchor {
                position: Vector::from_slice(vectors),
                time,
                may_bear: state >= 1.0,
                hits: u32::from((state - 2.0) as u16),
                acceleration: Vector::from_slice(&vectors[D..]),
            };
        }
        Some(rest)
    }
}
