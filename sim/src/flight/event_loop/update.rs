//! Keeping the broad phase and the queue in step with bodies that come, go or change.

use std::collections::BTreeSet;

use super::EventLoop;
use crate::flight::event_queue::Prediction;
use crate::flight::predictor::Predictor;
use crate::flight::sleep;
use crate::math::Vector;
use crate::setup::Ball;
use crate::world::{Flags, World};

impl<const D: usize> EventLoop<D> {
    /// Makes the broad phase ready for the other calls here, if no event has yet. This may move
    /// bodies to other slots.
    pub fn prepare(&mut self, world: &mut World<D>, is_new: bool) {
        if is_new || self.must_rebuild || self.broad_phase.needs_rebuild() {
            self.begin_window(world, world.time);
            self.has_predictions = false;
        }
    }

    /// For a body that is up to date, and has changed in any way.
    pub fn update(&mut self, world: &World<D>, slot: usize) {
        self.broad_phase.renew(world, slot, 0.0);
        self.predict_changed(world, slot);
    }

    /// For the body in the next slot.
    pub fn add(&mut self, world: &World<D>, slot: usize) {
        self.queue.add_slot();
        self.broad_phase.add(world, slot);
        self.predict_changed(world, slot);
    }

    pub fn remove(&mut self, world: &World<D>, slot: usize) {
        self.broad_phase.remove(slot);
        if self.has_predictions {
            self.queue.invalidate(slot);
            self.queue.schedule(slot, Prediction::NOTHING, &world.bodies.properties);
        }
    }

    fn predict_changed(&mut self, world: &World<D>, slot: usize) {
        let is_immovable = world.bodies.properties[slot].flags.is_immovable();
        if is_immovable && self.broad_phase.is_drifting() {
            (self.must_rebuild, self.has_predictions) = (true, false);
        }
        if !self.has_predictions {
            return;
        }
        self.queue.invalidate(slot);
        self.repredict(world, slot);
        if is_immovable {
            // It predicts nothing, so its neighbours must account for it.
            for other in self.broad_phase.neighbors(slot, &mut Vec::new()).to_vec() {
                if !world.bodies.properties[other as usize].flags.has(Flags::INERT) {
                    self.broad_phase.deflect(world, other as usize);
                    self.repredict(world, other as usize);
                }
            }
        }
    }

    /// Wakes the sleepers that leaned on a body at this place.
    pub fn wake_around(&mut self, world: &mut World<D>, place: Ball<D>) {
        let bodies_at = |world: &_, center, radius| self.bodies_at(world, center, radius);
        let woken = sleep::unsupported(world, &[place], BTreeSet::new(), &bodies_at);
        woken.iter().for_each(|&slot| world.wake(slot));
        woken.iter().for_each(|&slot| self.update(world, slot));
    }

    /// Call when [`World::rest_speed`] may have changed.
    pub fn update_rest_speed(&mut self, world: &World<D>) {
        if self.predictor.rest_speed != world.rest_speed() {
            (self.predictor, self.has_predictions) = (Predictor::new(world, self.level), false);
        }
    }

    /// The bodies that a ball overlaps now, and perhaps some that it nearly does, in id order. None if
    /// the broad phase cannot tell.
    pub fn bodies_at(
        &self,
        world: &World<D>,
        center: Vector<D>,
        radius: f64,
    ) -> Option<Vec<usize>> {
        let overlaps = |&slot: &usize| {
            // The position of a removed body is NaN.
            let motion = world.motion_at(slot, world.time);
            let distance = world.boundary.shortest(motion.position - center).norm();
            distance <= (radius + motion.radius) * (1.0 + 1e-6) + 1e-13 * center.abs_sum()
        };
        let near = self.broad_phase.near(world, center, radius)?;
        let mut slots: Vec<_> = near.into_iter().map(|it| it as usize).filter(overlaps).collect();
        slots.sort_unstable_by_key(|&slot| world.bodies.properties[slot].id);
        slots.dedup();
        Some(slots)
    }
}
