//! The space that a body takes up.

use crate::math::Vector;
use crate::world::{Flags, World};

#[derive(Clone, Copy)]
pub(crate) struct Ball<const D: usize> {
    pub position: Vector<D>,
    pub radius: f64,
    /// A fixed body may overlap other fixed bodies and the walls.
    pub is_fixed: bool,
}

impl<const D: usize> Ball<D> {
    /// The body in a slot, as of now.
    pub fn of(world: &World<D>, slot: usize) -> Self {
        let motion = world.motion_at(slot, world.time);
        let is_fixed = world.bodies.properties[slot].flags.has(Flags::FIXED);
        Self { position: motion.position, radius: motion.radius, is_fixed }
    }

    pub fn at(self, position: Vector<D>) -> Self {
        Self { position, ..self }
    }
}
