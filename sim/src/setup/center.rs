//! `gravity.center`: starting in the frame of the centre of mass.

use super::start;
use crate::math::Vector;
use crate::world::World;

/// Brings the centre of mass to rest at the boundary's centre, or without one at the origin.
pub(super) fn move_to_center_of_mass<const D: usize>(world: &mut World<D>) -> Result<(), String> {
    if let Some((_, fixed)) = world.bodies.iter().find(|(_, body)| body.flags.is_immovable()) {
        return Err(format!("{} is fixed or held, so it sets the frame", world.describe(fixed.id)));
    }
    let (mut mass, mut position, mut velocity) = (0.0, Vector::ZERO, Vector::ZERO);
    for (motion, properties) in world.bodies.iter() {
        mass += properties.mass;
        position += motion.position * properties.mass;
        velocity += motion.velocity * properties.mass;
    }
    if mass == 0.0 {
        return Err("no body has mass".into());
    }
    let (shift, drift) = (position / mass - world.boundary.center, velocity / mass);
    for motion in &mut world.bodies.motion {
        motion.position -= shift;
        motion.velocity -= drift;
    }
    start::check(world).map(drop)
}
