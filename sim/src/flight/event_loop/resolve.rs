//! Resolving one event: its response, its report, and new predictions for its bodies.

use reprise_formats::scenario::{CollisionMode, Collisions, Wall};
use reprise_formats::snapshot::{Happening, RemovalCause};

use super::EventLoop;
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::flight::event_queue::{Entry, Prediction, Target};
use crate::flight::obstacles::way_out_of_wall;
use crate::flight::predict::{pair_contact, single_image_distance};
use crate::flight::rest::RestRules;
use crate::flight::{contact, respond};
use crate::forces::StepContext;
use crate::math::Vector;
use crate::world::World;

impl<const D: usize> EventLoop<D> {
    /// Acts on a prediction. Returns false if it was stale or only a horizon, so that nothing
    /// happened.
    #[inline(always)]
    pub(super) fn resolve(
        &mut self,
        world: &mut World<D>,
        entry: &Entry,
        end: f64,
        step: &StepContext<D>,
        sink: &mut EventSink,
    ) -> Result<bool, Error> {
        let slot = entry.slot as usize;
        let mut slots = [slot; 2];
        match (entry.target.decode(), self.predictor.collisions) {
            (Target::Body(partner), Some(collisions)) if self.queue.is_valid(entry, partner) => {
                let is_first =
                    world.bodies.properties[slot].id < world.bodies.properties[partner].id;
                slots = std::hint::select_unpredictable(is_first, [slot, partner], [partner, slot]);
                match collisions.mode {
                    CollisionMode::Bounce => self.bounce(world, slots, &collisions, end, sink)?,
                    CollisionMode::Merge => self.merge(world, slots, end, step, sink)?,
                }
            }
            (Target::Body(_), _) => {
                self.repredict(world, slot, end);
                return Ok(false);
            }
            (Target::Horizon, _) => {
                if let Some(neighbor_lists) = &mut self.predictor.neighbor_lists {
                    // Expect a body to fly on for as long as it has flown. Kicks hardly deflect it.
                    let since = if end < f64::MAX {
                        f64::NEG_INFINITY
                    } else {
                        world.bodies.motion[slot].time
                    };
                    neighbor_lists.renew(world, slot, world.time - since);
                }
                self.repredict(world, slot, end);
                return Ok(false);
            }
            (Target::Wall { axis }, _) => self.hit_wall(world, slot, axis, end, sink)?,
            (Target::Absorber(number), _) => {
                self.remove(world, slot, self.predictor.absorbers[number].cause, end, sink)
            }
        }
        self.stall_guard.count(world, slots)?;
        Ok(true)
    }

    /// The vector from the first body to the image of the second that it touches.
    #[inline(always)]
    fn separation(&self, world: &World<D>, slots: [usize; 2], mode: CollisionMode) -> Vector<D> {
        let [first, second] = slots.map(|slot| world.motion_at(slot, world.time));
        let separation = second.position - first.position;
        if first.radius + second.radius > single_image_distance(&world.boundary)
            && let Some(contact) =
                pair_contact(world, slots, mode, self.predictor.rest_speed, f64::INFINITY)
        {
            return world.boundary.shifted(separation, contact.image);
        }
        world.boundary.shortest(separation)
    }

    #[inline(always)]
    fn bounce(
        &mut self,
        world: &mut World<D>,
        slots: [usize; 2],
        collisions: &Collisions,
        end: f64,
        sink: &mut EventSink,
    ) -> Result<(), Error> {
        let separation = self.separation(world, slots, collisions.mode);
        let is_counted = respond::bounce(
            world,
            slots,
            separation,
            collisions.restitution,
            RestRules { speed: self.predictor.rest_speed, check: &mut sink.checks.rest },
        );
        for slot in slots {
            world.check_finite(slot)?;
            if !world.bodies.properties[slot].flags.is_immovable() {
                self.queue.invalidate(slot);
            }
        }
        if is_counted {
            let [a, b] = slots.map(|slot| world.bodies.properties[slot].id);
            sink.emit(world, Happening::Collision { a, b });
        }
        for slot in slots {
            self.finish_bounce(world, slot, end, sink);
        }
        Ok(())
    }

    /// Removes a body that has reached the bounce limit, or else predicts its next event.
    #[inline(always)]
    fn finish_bounce(&mut self, world: &mut World<D>, slot: usize, end: f64, sink: &mut EventSink) {
        if contact::has_reached_bounce_limit(world, slot) {
            self.remove(world, slot, RemovalCause::BounceLimit, end, sink);
        } else {
            self.repredict(world, slot, end);
        }
    }

    #[inline(never)]
    fn merge(
        &mut self,
        world: &mut World<D>,
        slots: [usize; 2],
        end: f64,
        step: &StepContext<D>,
        sink: &mut EventSink,
    ) -> Result<(), Error> {
        let separation = self.separation(world, slots, CollisionMode::Merge);
        let ([survivor, absorbed], happening) = respond::merge(world, slots, separation, step);
        self.unregister(world, absorbed);
        world.check_finite(survivor)?;
        world.check_fits(survivor)?;
        sink.emit(world, happening);
        self.repredict_displaced(world, survivor, end);
        if world.bodies.properties[survivor].flags.is_immovable() {
            // An immovable body predicts nothing, so its neighbours must account for its new size.
            let around = match (&self.predictor.neighbor_lists, &self.predictor.bvh) {
                (Some(neighbor_lists), _) => neighbor_lists.neighbors(survivor).to_vec(),
                (None, bvh) => bvh.iter().flat_map(|bvh| bvh.neighbors(survivor)).collect(),
            };
            around.into_iter().for_each(|other| self.repredict(world, other as usize, end));
        }
        Ok(())
    }

    /// For a body whose position or size has jumped.
    fn repredict_displaced(&mut self, world: &World<D>, slot: usize, end: f64) {
        self.queue.invalidate(slot);
        if let Some(neighbor_lists) = &mut self.predictor.neighbor_lists {
            neighbor_lists.renew(world, slot, 0.0);
        }
        self.repredict(world, slot, end);
    }

    fn hit_wall(
        &mut self,
        world: &mut World<D>,
        slot: usize,
        axis: usize,
        end: f64,
        sink: &mut EventSink,
    ) -> Result<(), Error> {
        if world.boundary.walls[axis] == Wall::Remove {
            self.remove(world, slot, RemovalCause::Wall, end, sink);
            return Ok(());
        }
        if self.predictor.clears_walls
            && let Some((_, way_out)) = way_out_of_wall(world, slot)
        {
            respond::shift(world, slot, way_out);
            world.check_finite(slot)?;
            self.repredict_displaced(world, slot, end);
            return Ok(());
        }
        contact::bounce_off_wall(world, slot, axis, self.predictor.rest_speed, sink)?;
        self.queue.invalidate(slot);
        self.finish_bounce(world, slot, end, sink);
        Ok(())
    }

    #[inline(never)]
    fn remove(
        &mut self,
        world: &mut World<D>,
        slot: usize,
        cause: RemovalCause,
        end: f64,
        sink: &mut EventSink,
    ) {
        let respawned = contact::remove(world, slot, cause, sink);
        self.unregister(world, slot);
        if let Some(slot) = respawned {
            self.queue.add_slot();
            if let Some(neighbor_lists) = &mut self.predictor.neighbor_lists {
                neighbor_lists.add(world, slot);
            }
            self.repredict(world, slot, end);
        }
    }

    fn unregister(&mut self, world: &World<D>, slot: usize) {
        self.queue.invalidate(slot);
        self.queue.schedule(slot, Prediction::NOTHING, &world.bodies.properties);
        if let Some(neighbor_lists) = &mut self.predictor.neighbor_lists {
            neighbor_lists.remove(slot);
        }
    }
}
