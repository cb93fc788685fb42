//! The kick and the drift that fixed steps are made of.

use rayon::prelude::*;

use crate::error::Error;
use crate::flight::kick_along_walls;
use crate::machine::BODIES_PER_TASK;
use crate::math::Vector;
use crate::world::{BodyProperties, Flags, Motion, World};

/// A change of velocity by the stepped forces, acting for `duration`.
#[derive(Clone, Copy)]
pub(super) struct Kick<const D: usize> {
    duration: f64,
    /// Drag acts before the forces in an opening kick and after them in a closing one, which keeps
    /// a leapfrog step symmetric.
    drag_before: f64,
    drag_after: f64,
    speed_loss: f64,
    field: Vector<D>,
}

impl<const D: usize> Kick<D> {
    pub fn opening(world: &World<D>, duration: f64) -> Self {
        let friction = world.rules.friction;
        Self {
            duration,
            drag_before: friction
                .half_life
                .map_or(1.0, |half_life| libm::exp2(-duration / half_life)),
            drag_after: 1.0,
            speed_loss: friction.deceleration * duration,
            field: world.field,
        }
    }

    pub fn closing(world: &World<D>, duration: f64) -> Self {
        let opening = Self::opening(world, duration);
        Self { drag_before: 1.0, drag_after: opening.drag_before, ..opening }
    }

    /// Kicks one body, and returns the energy that friction took from it.
    #[inline(always)]
    fn apply_to(
        &self,
        motion: &mut Motion<D>,
        properties: &mut BodyProperties,
        mut acceleration: Vector<D>,
    ) -> f64 {
        if properties.flags.has(Flags::INERT_OR_RESTING) {
            if properties.flags.is_immovable() {
                return 0.0;
            }
            for axis in 0..D {
                // A body stays at rest on a wall for as long as the net force presses it there.
                let is_pressed = (self.field[axis] + acceleration[axis]) * self.field[axis] > 0.0;
                if properties.flags.has(Flags::resting_on(axis)) && is_pressed {
                    acceleration[axis] = 0.0;
                } else {
                    properties.flags.set(Flags::resting_on(axis), false);
                }
            }
        }
        let before = motion.velocity;
        let dragged = before * self.drag_before;
        let pushed = dragged + acceleration * self.duration;
        let mut after = pushed * self.drag_after;
        if self.speed_loss > 0.0 {
            let speed = after.norm();
            after = if speed <= self.speed_loss {
                Vector::ZERO
            } else {
                after * (1.0 - self.speed_loss / speed)
            };
        }
        motion.velocity = after;
        0.5 * properties.mass
            * ((before.norm_squared() - dragged.norm_squared())
                + (pushed.norm_squared() - after.norm_squared()))
    }

    /// Kicks every body. `accelerations` are by row.
    pub fn apply(&self, world: &mut World<D>, accelerations: &[Vector<D>]) -> Result<(), Error> {
        if world.bodies.has_slides() {
            kick_along_walls(world, accelerations, |world, along| self.apply_to_all(world, along))
        } else {
            self.apply_to_all(world, accelerations)
        }
    }

    fn apply_to_all(&self, world: &mut World<D>, accelerations: &[Vector<D>]) -> Result<(), Error> {
        let has_friction = self.drag_before * self.drag_after != 1.0 || self.speed_loss > 0.0;
        let keeps_ledger = has_friction && world.rules.has_ledger();
        let bodies = &mut world.bodies;
        let mut is_finite = true;
        if keeps_ledger || bodies.len() < 2 * BODIES_PER_TASK || !bodies.is_in_id_order() {
            let mut dissipated = 0.0;
            for (row, &acceleration) in accelerations.iter().enumerate() {
                let slot = bodies.rows()[row] as usize;
                dissipated += self.apply_to(
                    &mut bodies.motion[slot],
                    &mut bodies.properties[slot],
                    acceleration,
                );
                is_finite &= bodies.motion[slot].velocity.abs_sum().is_finite();
            }
            if keeps_ledger {
                world.ledger.dissipated += dissipated;
            }
        } else {
            let size = BODIES_PER_TASK;
            let tasks = (
                bodies.motion.par_chunks_mut(size),
                bodies.properties.par_chunks_mut(size),
                accelerations.par_chunks(size),
            );
            is_finite = tasks
                .into_par_iter()
                .map(|(motions, properties, accelerations)| {
                    let (kick, mut is_finite) = (*self, true);
                    for ((motion, properties), &acceleration) in
                        motions.iter_mut().zip(properties).zip(accelerations)
                    {
                        kick.apply_to(motion, properties, acceleration);
                        is_finite &= motion.velocity.abs_sum().is_finite();
                    }
                    is_finite
                })
                .reduce(|| true, |a, b| a && b);
        }
        if is_finite { Ok(()) } else { world.check_all_finite() }
    }
}

/// Moves every body on to `world.time`, as its last event: a kick is an event for every body.
pub(super) fn bring_all_up_to_date<const D: usize>(world: &mut World<D>) -> Result<(), Error> {
    let now = world.time;
    if world.bodies.has_slides() || world.gauge.is_some() {
        for row in 0..world.bodies.len() {
            // The drift knows only the field.
            let slot = world.bodies.rows()[row] as usize;
            if world.is_sliding(slot) {
                world.bring_up_to_date(slot)
            } else {
                world.book_supports(slot)
            }
        }
    }
    drift(world, move |since| now - since)
}

/// Moves every body along its flight by `elapsed(time of its last event)`, which may be negative.
pub(super) fn drift<const D: usize>(
    world: &mut World<D>,
    elapsed: impl Fn(f64) -> f64 + Sync,
) -> Result<(), Error> {
    let (now, boundary, field) =
        (world.time, world.boundary, world.has_field().then_some(world.field));
    let drift_some =
        |(motions, properties, images): (&mut [Motion<D>], &[BodyProperties], &mut [[i32; D]])| {
            let mut is_finite = true;
            for ((motion, properties), image) in motions.iter_mut().zip(properties).zip(images) {
                let mut moved = motion.after(
                    elapsed(motion.time),
                    field.map(|field| properties.flags.constrain(field)),
                );
                boundary.wrap(&mut moved.position, image);
                // The position of a removed body is NaN on purpose.
                is_finite &=
                    moved.position.abs_sum().is_finite() || properties.flags.has(Flags::REMOVED);
                *motion = Motion { time: now, ..moved };
            }
            is_finite
        };
    let (bodies, size) = (&mut world.bodies, BODIES_PER_TASK);
    let is_finite = if bodies.motion.len() < 2 * size {
        drift_some((&mut bodies.motion, &bodies.properties, &mut bodies.images))
    } else {
        let tasks = (
            bodies.motion.par_chunks_mut(size),
            bodies.properties.par_chunks(size),
            bodies.images.par_chunks_mut(size),
        );
        tasks.into_par_iter().map(drift_some).reduce(|| true, |a, b| a && b)
    };
    if is_finite { Ok(()) } else { world.check_all_finite() }
}
