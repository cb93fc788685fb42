//! Resolving one event: its response, its report, and new predictions for its bodies.

use reprise_formats::scenario::{CollisionMode, Collisions, Wall};
use reprise_formats::snapshot::{Happening, RemovalCause};

use super::EventLoop;
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::flight::event_queue::{Entry, Target};
use crate::flight::obstacles::way_out_of_wall;
use crate::flight::predict::{pair_contact, single_image_distance};
use crate::flight::rest::RestRules;
use crate::flight::{contact, respond, sleep, slide};
use crate::forces::StepContext;
use crate::math::Vector;
use crate::world::World;

impl<const D: usize> EventLoop<D> {
    /// Acts on a prediction, and returns the slots of its bodies; a single one twice. Nothing happens
    /// if it was stale or only a horizon.
    #[inline(always)]
    pub fn resolve(
        &mut self,
        world: &mut World<D>,
        entry: &Entry,
        step: &StepContext<D>,
        sink: &mut EventSink,
    ) -> Result<Option<[usize; 2]>, Error> {
        let slot = entry.slot as usize;
        let mut slots = [slot; 2];
        match (entry.target.decode(), self.predictor.collisions) {
            (Target::Body(partner), Some(collisions)) if self.queue.is_valid(entry, partner) => {
                let is_first =
                    world.bodies.properties[slot].id < world.bodies.properties[partner].id;
                slots = std::hint::select_unpredictable(is_first, [slot, partner], [partner, slot]);
                match collisions.mode {
                    CollisionMode::Bounce => self.bounce(world, slots, &collisions, sink)?,
                    CollisionMode::Merge => self.merge(world, slots, step, sink)?,
                }
            }
            (Target::Body(_), _) => {
                self.repredict(world, slot);
                return Ok(None);
            }
            (Target::Horizon, _) => {
                // Expect a body to fly on for as long as it has flown. Kicks hardly deflect it.
                let since = world.bodies.motion[slot].time;
                let has_kicks = self.end < f64::MAX && world.growth.is_none();
                let look_ahead = if has_kicks { f64::INFINITY } else { world.time - since };
                self.broad_phase.renew(world, slot, look_ahead);
                self.repredict(world, slot);
                return Ok(None);
            }
            (Target::Wall { axis }, _) => self.hit_wall(world, slot, axis, sink)?,
            (target @ (Target::Face(..) | Target::Slide | Target::Thermostat), _) => {
                self.deflect(world, slot, target, sink)?
            }
            (Target::Absorber(number), _) => {
                self.remove_body(world, slot, self.predictor.absorbers[number].cause, sink)
            }
        }
        self.stall_guard.count(world, slots)?;
        Ok(Some(slots))
    }

    /// The bodies that [`Self::resolve`] will change.
    #[inline(always)]
    pub fn slots_of_event(&self, entry: &Entry) -> [Option<usize>; 2] {
        match entry.target.decode() {
            Target::Body(partner) if self.queue.is_valid(entry, partner) => {
                [Some(entry.slot as usize), Some(partner)]
            }
            Target::Body(_) | Target::Horizon => [None; 2],
            _ => [Some(entry.slot as usize), None],
        }
    }

    /// The vector from the first body to the image of the second that it touches.
    #[inline(always)]
    fn separation(&self, world: &World<D>, slots: [usize; 2], mode: CollisionMode) -> Vector<D> {
        let (first, second) =
            (world.motion_at(slots[0], world.time), world.motion_at(slots[1], world.time));
        let separation = second.position - first.position;
        if (first.radius + second.radius) * world.swelling(world.time)
            > single_image_distance(&world.boundary)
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
            self.finish_bounce(world, slot, sink);
        }
        Ok(())
    }

    /// Removes a body that has reached the bounce limit, or else predicts its next event.
    #[inline(always)]
    fn finish_bounce(&mut self, world: &mut World<D>, slot: usize, sink: &mut EventSink) {
        if contact::has_reached_bounce_limit(world, slot) {
            self.remove_body(world, slot, RemovalCause::BounceLimit, sink);
        } else if !world.bodies.properties[slot].flags.is_immovable() {
            self.broad_phase.deflect(world, slot);
            self.repredict(world, slot);
        }
    }

    #[inline(never)]
    fn merge(
        &mut self,
        world: &mut World<D>,
        slots: [usize; 2],
        step: &StepContext<D>,
        sink: &mut EventSink,
    ) -> Result<(), Error> {
        let separation = self.separation(world, slots, CollisionMode::Merge);
        let ([survivor, absorbed], happening) = respond::merge(world, slots, separation, step);
        self.remove(world, absorbed);
        contact::fit_merged(world, survivor)?;
        sink.emit(world, happening);
        self.update(world, survivor);
        Ok(())
    }

    fn hit_wall(
        &mut self,
        world: &mut World<D>,
        slot: usize,
        axis: usize,
        sink: &mut EventSink,
    ) -> Result<(), Error> {
        if world.boundary.walls[axis] == Wall::Remove {
            self.remove_body(world, slot, RemovalCause::Wall, sink);
            return Ok(());
        }
        if self.predictor.clears_walls
            && let Some((_, way_out)) = way_out_of_wall(world, slot)
        {
            respond::shift(world, slot, way_out);
            world.check_finite(slot)?;
            self.update(world, slot);
            return Ok(());
        }
        contact::bounce_off_wall(world, slot, axis, self.predictor.rest_speed, sink)?;
        self.queue.invalidate(slot);
        self.finish_bounce(world, slot, sink);
        Ok(())
    }

    /// Changes the path of one body, for a `[[wall]]` or the thermostat.
    #[inline(never)]
    fn deflect(
        &mut self,
        world: &mut World<D>,
        slot: usize,
        target: Target,
        sink: &mut EventSink,
    ) -> Result<(), Error> {
        match target {
            Target::Face(face, feature) => contact::bounce_off_face(
                world,
                slot,
                (face, feature),
                self.predictor.rest_speed,
                sink,
            )?,
            Target::Slide => slide::renew(world, slot),
            _ => world.apply_thermostat(slot),
        }
        self.queue.invalidate(slot);
        self.finish_bounce(world, slot, sink);
        Ok(())
    }

    #[inline(never)]
    fn remove_body(
        &mut self,
        world: &mut World<D>,
        slot: usize,
        cause: RemovalCause,
        sink: &mut EventSink,
    ) {
        let place = sleep::bearing_place(world, slot);
        let bodies_at = |world: &_, center, radius| self.bodies_at(world, center, radius);
        let respawned = contact::remove(world, slot, cause, &bodies_at, sink);
        self.remove(world, slot);
        if let Some(slot) = respawned {
            self.add(world, slot);
        }
        if let Some(place) = place {
            self.wake_around(world, place);
        }
    }
}
