//! Free space for a body that joins a running scene. It looks only at the bodies around the spot,
//! and finds the spot that a look at all of them would.

use super::ball::Ball;
use super::free_space::{CLEARANCE, FreeSpace};
use super::occupancy::{Occupancy, RadiusClasses};
use crate::math::{Vector, greater};
use crate::world::{NewBody, World};

/// Finds the bodies that a ball overlaps, in id order, or cannot tell.
pub(crate) type Finder<'a, const D: usize> =
    &'a dyn Fn(&World<D>, Vector<D>, f64) -> Option<Vec<usize>>;

pub(crate) struct Placement<'a, const D: usize> {
    pub bodies_at: Finder<'a, D>,
    pub census: &'a mut Census,
}

/// The radii of all bodies, kept for as long as bodies are only added.
#[derive(Default)]
pub(crate) struct Census {
    classes: RadiusClasses,
    /// The world's count of bodies and next id when it was taken.
    taken_at: (usize, u32),
}

impl Census {
    fn of<const D: usize>(&mut self, world: &World<D>) -> &RadiusClasses {
        let (count, next_id) = self.taken_at;
        if count + (world.next_id - next_id) as usize != world.bodies.len() {
            *self = Self::default();
        }
        let rows = self.taken_at.0..world.bodies.len();
        self.classes.extend(rows.map(|row| world.bodies.row(row).0.radius));
        self.taken_at = (world.bodies.len(), world.next_id);
        &self.classes
    }
}

/// A body that is to be placed.
#[derive(Clone, Copy)]
pub(crate) struct Arrival<const D: usize> {
    pub ball: Ball<D>,
    pub mass: f64,
    /// If it exists already. It is then moved on purpose, perhaps into a zone.
    pub slot: Option<usize>,
}

impl<const D: usize> Placement<'_, D> {
    /// Moves a body to the nearest spot where, as of `world.time`, it is inside the walls and touches
    /// no zone, no capturing attractor and, if bodies collide, no body. Returns false if there is none.
    pub fn move_to_free_spot(&mut self, world: &World<D>, body: &mut NewBody<D>) -> bool {
        let ball = Ball { position: body.position, radius: body.radius, is_fixed: body.fixed };
        let spot = self.nearest_free(world, Arrival { ball, mass: body.mass, slot: None });
        spot.map(|spot| body.position = spot).is_some()
    }

    pub fn nearest_free(&mut self, world: &World<D>, arrival: Arrival<D>) -> Option<Vector<D>> {
        let Arrival { ball, mass, slot: own } = arrival;
        let search = |space: FreeSpace<D>| {
            if own.is_some() { space.without_absorbers() } else { space }.nearest_free(ball)
        };
        let is_solid = |slot: usize| {
            Some(slot) != own && world.can_touch(mass, world.bodies.properties[slot].mass)
        };
        if world.rules.collisions.is_none() {
            return search(FreeSpace::empty(world, false));
        }
        let start = FreeSpace::empty(world, false).brought_inside(ball, CLEARANCE);
        let mut reach = 0.0;
        while world.can_touch(mass, 0.0)
            && let Some(mut near) = (self.bodies_at)(world, start, ball.radius + reach)
        {
            near.retain(|&slot| is_solid(slot));
            let occupancy = if near.len() < 2 {
                Occupancy::new(
                    world.boundary,
                    near.iter().map(|&slot| Ball::of(world, slot).radius),
                )
            } else {
                // The search starts from the first obstacle in the order of a look at all bodies.
                let radii = near.iter().map(|&slot| world.bodies.motion[slot].radius);
                let absent = own.map(|slot| world.bodies.motion[slot].radius);
                Occupancy::part_of(world.boundary, self.census.of(world), absent, radii)
            };
            let spot = search(FreeSpace::of(world, occupancy, near))?;
            // The spots before it are taken. It is free if no body that it could touch was left out.
            let distance = world.boundary.shortest(spot - start).norm();
            if distance <= reach {
                return Some(spot);
            }
            reach = greater(2.0 * reach, 1.5 * distance);
        }
        search(FreeSpace::holding(world, true, is_solid))
    }

    /// The space in which to draw positions within `reach` of `center` for the bodies in the last
    /// slots, from `first` on. It cannot give a nearest free spot.
    pub fn space_within(
        &self,
        world: &World<D>,
        (center, reach): (Vector<D>, f64),
        first: usize,
    ) -> Option<FreeSpace<D>> {
        let near = (self.bodies_at)(world, center, reach)?;
        let slots = near.iter().copied().chain(first..world.bodies.motion.len());
        let radii = slots.map(|slot| world.bodies.motion[slot].radius);
        Some(FreeSpace::of(world, Occupancy::new(world.boundary, radii), near))
    }
}
