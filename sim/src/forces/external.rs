//! External forces, which depend on one body alone: attractors, and the potential of the field.

use reprise_formats::scenario::Attractor;

use crate::math::Vector;
use crate::world::World;

/// The vector to each attractor that reaches a position, and its length.
fn attractors_in_reach<const D: usize>(
    world: &World<D>,
    position: Vector<D>,
) -> impl Iterator<Item = (&Attractor, Vector<D>, f64)> {
    world.rules.attractors.iter().filter_map(move |attractor| {
        let toward = world.boundary.shortest(Vector::from_slice(&attractor.position) - position);
        let distance = toward.norm();
        // At the very centre there is no direction to pull in.
        (distance > 0.0 && distance < attractor.reach).then_some((attractor, toward, distance))
    })
}

/// Adds `strength / d^2` towards each attractor in reach.
pub(crate) fn add_attraction<const D: usize>(
    world: &World<D>,
    position: Vector<D>,
    acceleration: &mut Vector<D>,
) {
    for (attractor, toward, distance) in attractors_in_reach(world, position) {
        *acceleration += toward * (attractor.strength / (distance * distance * distance));
    }
}

/// Whether [`energies`] can give any potential energy.
pub(crate) fn has_potential<const D: usize>(world: &World<D>) -> bool {
    world.has_field() || !world.rules.attractors.is_empty()
}

/// A body's kinetic energy, and its potential energy in the field and the attractors, as of now.
pub(crate) fn energies<const D: usize>(world: &World<D>, slot: usize) -> [f64; 2] {
    let properties = &world.bodies.properties[slot];
    if properties.flags.is_pinned() {
        return [0.0; 2];
    }
    let motion = world.motion_at(slot, world.time);
    let mut potential = 0.0;
    if world.has_field() {
        // Unwrapped, so that the potential does not jump at a periodic wall.
        let crossings = Vector::from_fn(|axis| -f64::from(world.bodies.images[slot][axis]));
        potential -= world.field.dot(world.boundary.shifted(motion.position, crossings));
    }
    for (attractor, _, distance) in attractors_in_reach(world, motion.position) {
        potential -= attractor.strength * (1.0 / distance - 1.0 / attractor.reach);
    }
    [0.5 * properties.mass * motion.velocity.norm_squared(), properties.mass * potential]
}
