//! Thermal velocities, and the sums over a group that scale them.

use crate::math::{Random, Vector};
use crate::world::{Motion, World};

/// Maxwell velocities with no net momentum and a kinetic energy of exactly `count D T / 2`.
pub(super) fn thermalize<const D: usize>(
    world: &mut World<D>,
    slots: &[usize],
    temperature: f64,
    random: &mut Random,
) -> Result<(), String> {
    for &slot in slots {
        let mass = world.bodies.properties[slot].mass;
        if mass == 0.0 {
            return Err("a temperature needs bodies with mass".into());
        }
        world.bodies.motion[slot].velocity = random.normal() / mass.sqrt();
    }
    // One body cannot have energy without momentum.
    if slots.len() > 1 {
        let drift = mass_weighted_mean(world, slots.iter().copied(), |motion| motion.velocity);
        slots.iter().for_each(|&slot| world.bodies.motion[slot].velocity -= drift);
    }
    let wanted = (slots.len() * D) as f64 * temperature;
    let factor = (wanted / twice_kinetic(world, slots.iter().copied())).sqrt();
    for &slot in slots {
        let velocity = &mut world.bodies.motion[slot].velocity;
        *velocity = if temperature > 0.0 { *velocity * factor } else { Vector::ZERO };
    }
    Ok(())
}

pub(super) fn mass_weighted_mean<const D: usize>(
    world: &World<D>,
    slots: impl Iterator<Item = usize>,
    quantity: impl Fn(&Motion<D>) -> Vector<D>,
) -> Vector<D> {
    let (sum, total) = slots.fold((Vector::ZERO, 0.0), |(sum, total), slot| {
        let mass = world.bodies.properties[slot].mass;
        (sum + quantity(&world.bodies.motion[slot]) * mass, total + mass)
    });
    sum / total
}

pub(super) fn twice_kinetic<const D: usize>(
    world: &World<D>,
    slots: impl Iterator<Item = usize>,
) -> f64 {
    let bodies = &world.bodies;
    slots
        .map(|slot| bodies.properties[slot].mass * bodies.motion[slot].velocity.norm_squared())
        .sum()
}
