//! What gravity needs to know of a body.

use crate::math::Vector;
use crate::world::{Flags, World};

/// A point mass: a body, or the monopole of a tree cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(super) struct Particle<const D: usize> {
    pub position: Vector<D>,
    pub mass: f64,
}

impl<const D: usize> Particle<D> {
    pub const NONE: Self = Self { position: Vector::ZERO, mass: 0.0 };

    /// A body as of `world.time`.
    #[inline(always)]
    pub fn in_slot(world: &World<D>, slot: usize) -> Self {
        let motion = &world.bodies.motion[slot];
        let is_current = motion.time == world.time;
        let position =
            if is_current { motion.position } else { world.motion_at(slot, world.time).position };
        Self { position, mass: world.bodies.properties[slot].mass }
    }

    /// The same, but without mass if it has been removed or is one of `absent`.
    #[inline(always)]
    pub fn unless_absent(world: &World<D>, slot: usize, absent: [usize; 2]) -> Self {
        let is_gone = world.bodies.properties[slot].flags.has(Flags::REMOVED);
        if is_gone || absent.contains(&slot) { Self::NONE } else { Self::in_slot(world, slot) }
    }

    /// Why the acceleration of a row is not finite. `particles` are the world's rows.
    pub fn explain_infinite_acceleration(
        world: &World<D>,
        particles: &[Self],
        row: usize,
    ) -> String {
        let name = |row: usize| world.describe(world.bodies.row(row).1.id);
        let is_here = |other: &usize| {
            let squared = (particles[*other].position - particles[row].position).norm_squared();
            *other != row && particles[*other].mass > 0.0 && squared < 1e-200
        };
        match (0..particles.len()).find(is_here) {
            Some(other) => format!(
                "{} and {} are at the same place, where gravity is infinite; move one, or set \
                 gravity.softening",
                name(row.min(other)),
                name(row.max(other)),
            ),
            None => format!(
                "the gravity on {} is too large for a number; check the masses, the distances and \
                 gravity.g",
                name(row),
            ),
        }
    }
}
