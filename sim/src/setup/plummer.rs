//! Plummer spheres in virial equilibrium.

use std::ops::Range;

use reprise_formats::scenario::{Gravity, PLUMMER_CUT, Region, Shape};

use super::free_space::FreeSpace;
use super::uniform::place_each;
use super::velocities::{mass_weighted_mean, twice_kinetic};
use crate::math::{Random, Vector};
use crate::world::World;

/// Pairs summed for the virial: all of them up to 4,000 bodies, and a sample good to 0.1% beyond.
const VIRIAL_PAIRS: usize = 8_000_000;

/// Draws from the Plummer model, then scales the speeds so that twice the kinetic energy equals the
/// virial of the bodies as drawn. That accounts for the cutoff, the softening and the dimension.
pub(super) fn place<const D: usize>(
    world: &mut World<D>,
    space: &mut FreeSpace<D>,
    slots: Range<usize>,
    (scale, region): (f64, Option<&Region>),
    random: &mut Random,
) -> Result<(), String> {
    let gravity = world.rules.gravity.ok_or("a Plummer sphere needs [gravity]")?;
    let (center, cut) = match region {
        Some(Region { center, shape: Shape::Sphere { radius } }) => {
            (Vector::from_slice(center), radius / scale)
        }
        _ => (world.boundary.center, PLUMMER_CUT),
    };
    // The mass inside r is u^3, where u = r / sqrt(1 + r^2).
    let u_at_cut = cut / (1.0 + cut * cut).sqrt();
    place_each(world, space, slots.clone(), |_, _| {
        let u = u_at_cut * libm::cbrt(random.unit());
        let r = u / (1.0 - u * u).sqrt();
        let speed = fraction_of_escape_speed(random) / (1.0 + r * r).sqrt().sqrt();
        (center + random.direction() * (r * scale), Some(random.direction() * speed))
    })?;

    let drift = mass_weighted_mean(world, slots.clone(), |motion| motion.velocity);
    let shift = center - mass_weighted_mean(world, slots.clone(), |motion| motion.position);
    if !drift.is_finite() {
        return Err("a Plummer sphere needs bodies with mass".into());
    }
    // Shifting the centre of mass could move bodies into walls or other bodies.
    let may_shift =
        !world.rules.has_bounces() && !world.boundary.has_solid_walls() && world.walls.is_empty();
    for motion in &mut world.bodies.motion[slots.clone()] {
        motion.velocity -= drift;
        motion.position += if may_shift { shift } else { Vector::ZERO };
    }
    let factor =
        (virial(world, &gravity, slots.clone()) / twice_kinetic(world, slots.clone())).sqrt();
    for motion in &mut world.bodies.motion[slots] {
        motion.velocity = if factor.is_finite() { motion.velocity * factor } else { Vector::ZERO };
    }
    Ok(())
}

/// Distributed as `q^2 (1 - q^2)^3.5`, which is below 0.1 everywhere.
fn fraction_of_escape_speed(random: &mut Random) -> f64 {
    loop {
        let q = random.unit();
        let rest = 1.0 - q * q;
        if 0.1 * random.unit() < q * q * rest * rest * rest * rest.sqrt() {
            return q;
        }
    }
}

/// The sum over pairs of force times distance, `g m m d^2 / (d^2 + eps^2)^1.5`. The bodies are in
/// random order, so the next few of each are a fair sample of its partners.
fn virial<const D: usize>(world: &World<D>, gravity: &Gravity, slots: Range<usize>) -> f64 {
    let (motion, properties) =
        (&world.bodies.motion[slots.clone()], &world.bodies.properties[slots]);
    let count = motion.len();
    let partners = (VIRIAL_PAIRS / count).clamp(1, count);
    let is_complete = 2 * partners >= count;
    let (mut sum, mut weight) = (0.0, 0.0);
    for i in 0..count {
        let end = if is_complete { count } else { count.min(i + 1 + partners) };
        for j in i + 1..end {
            let square = (motion[j].position - motion[i].position).norm_squared();
            let softened = square + gravity.softening * gravity.softening;
            let masses = properties[i].mass * properties[j].mass;
            sum += masses * square / (softened * softened.sqrt());
            weight += masses;
        }
    }
    let total: f64 = properties.iter().map(|body| body.mass).sum();
    let squares: f64 = properties.iter().map(|body| body.mass * body.mass).sum();
    gravity.g * if is_complete { sum } else { sum / weight * (total * total - squares) / 2.0 }
}
