//! Resolving one event: its response, its report, and new predictions for its bodies.

use reprise_formats::scenario::{CollisionMode, Collisions, Wall};
use reprise_formats::snapshot::{Happening, RemovalCause};

use super::Course;
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::flight::event_queue::{Entry, Met, Plan};
use crate::flight::predict::{pair_contact, single_image_distance};
use crate::flight::respond;
use crate::forces::gravity::Surroundings;
use crate::math::Vector;
use crate::world::{Flags, World};

impl<const D: usize> Course<D> {
    /// Acts on a plan. Returns whether anything happened.
    #[inline(always)]
    pub(super) fn take(
        &mut self,
        world: &mut World<D>,
        entry: &Entry,
        end: f64,
        surroundings: Option<&Surroundings<D>>,
        sink: &mut EventSink,
    ) -> Result<bool, Error> {
        let slot = entry.slot as usize;
        let mut slots = [slot; 2];
        match (entry.with.decode(), self.planner.collisions) {
            (Met::Body(partner), Some(collisions)) if self.calendar.still_holds(entry, partner) => {
                let is_first = world.bodies.traits[slot].id < world.bodies.traits[partner].id;
                slots = std::hint::select_unpredictable(is_first, [slot, partner], [partner, slot]);
                match collisions.mode {
                    CollisionMode::Bounce => self.bounce(world, slots, &collisions, end, sink)?,
                    CollisionMode::Merge => self.merge(world, slots, end, surroundings, sink)?,
                }
            }
            (Met::Body(_), _) => {
                self.replan(world, slot, end);
                return Ok(false);
            }
            (Met::Horizon, _) => {
                if let Some(shells) = &mut self.planner.shells {
                    // A body is likely to fly on for as long as it has flown; kicks hardly turn it.
                    let since = if end < f64::MAX {
                        f64::NEG_INFINITY
                    } else {
                        world.bodies.motion[slot].time
                    };
                    shells.renew(world, slot, world.time - since);
                }
                self.replan(world, slot, end);
                return Ok(false);
            }
            (Met::Wall { axis }, _) => self.hit_wall(world, slot, axis, end, sink)?,
            (Met::Trap(number), _) => {
                self.remove(world, slot, self.planner.traps[number].cause, end, sink)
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
                pair_contact(world, slots, mode, self.planner.rest_speed, f64::INFINITY)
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
        let counts = respond::bounce(
            world,
            slots,
            separation,
            collisions.restitution,
            self.planner.rest_speed,
        );
        for slot in slots {
            world.check_finite(slot)?;
            if !world.bodies.traits[slot].flags.is_immovable() {
                self.calendar.note_change(slot);
            }
        }
        if counts {
            let [a, b] = slots.map(|slot| world.bodies.traits[slot].id);
            sink.emit(world, Happening::Collision { a, b });
        }
        for slot in slots {
            self.carry_on(world, slot, end, sink);
        }
        Ok(())
    }

    /// After a bounce: removes a body at the bounce limit, and plans for any other.
    #[inline(always)]
    fn carry_on(&mut self, world: &mut World<D>, slot: usize, end: f64, sink: &mut EventSink) {
        let traits = &world.bodies.traits[slot];
        let limit = self.planner.collisions.and_then(|collisions| collisions.max_bounces);
        if limit.is_some_and(|limit| traits.bounces >= limit) && !traits.flags.has(Flags::INERT) {
            self.remove(world, slot, RemovalCause::BounceLimit, end, sink);
        } else {
            self.replan(world, slot, end);
        }
    }

    #[inline(never)]
    fn merge(
        &mut self,
        world: &mut World<D>,
        slots: [usize; 2],
        end: f64,
        surroundings: Option<&Surroundings<D>>,
        sink: &mut EventSink,
    ) -> Result<(), Error> {
        let separation = self.separation(world, slots, CollisionMode::Merge);
        let ([survivor, absorbed], happening) =
            respond::merge(world, slots, separation, surroundings);
        self.retire(world, absorbed);
        world.check_finite(survivor)?;
        world.check_fits(survivor)?;
        sink.emit(world, happening);
        self.calendar.note_change(survivor);
        if let Some(shells) = &mut self.planner.shells {
            shells.renew(world, survivor, 0.0);
        }
        self.replan(world, survivor, end);
        if world.bodies.traits[survivor].flags.is_immovable() {
            // An obstacle makes no plans, so those around it must notice that it has grown.
            let around = match (&self.planner.shells, &self.planner.sweep) {
                (Some(shells), _) => shells.neighbors(survivor).to_vec(),
                (None, sweep) => sweep.iter().flat_map(|sweep| sweep.neighbors(survivor)).collect(),
            };
            around.into_iter().for_each(|other| self.replan(world, other as usize, end));
        }
        Ok(())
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
        let hit = respond::bounce_off_wall(world, slot, axis, self.planner.rest_speed);
        world.check_finite(slot)?;
        self.calendar.note_change(slot);
        let body = world.bodies.traits[slot].id;
        if hit.counts {
            sink.emit(world, Happening::Wall { body });
        }
        if hit.rests {
            sink.emit(world, Happening::Rest { body });
        }
        self.carry_on(world, slot, end, sink);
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
        let body = world.bodies.traits[slot].id;
        // Told first, so that the state shows where the body left.
        sink.emit(world, Happening::Remove { body, cause });
        let returning = respond::remove(world, slot, cause);
        self.retire(world, slot);
        if let Some(body) = returning {
            let slot = respond::respawn(world, body);
            self.calendar.add_slot();
            if let Some(shells) = &mut self.planner.shells {
                shells.add(world, slot);
            }
            sink.emit(world, Happening::Spawn { body: world.bodies.traits[slot].id });
            self.replan(world, slot, end);
        }
    }

    fn retire(&mut self, world: &World<D>, slot: usize) {
        self.calendar.note_change(slot);
        self.calendar.schedule(slot, Plan::NOTHING, &world.bodies.traits);
        if let Some(shells) = &mut self.planner.shells {
            shells.remove(slot);
        }
    }
}
