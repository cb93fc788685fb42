//! Starting the map from a world, and its state in a checkpoint.

use std::cmp::Reverse;

use super::Settings;
use super::barycenter::Barycenter;
use super::groups::own_group;
use super::map::Map;
use super::orbits::{NO_GROUP, Orbit, Orbits, Star};
use crate::math::Vector;
use crate::world::{BodyProperties, Motion, World};

/// Of equal masses, the one with the lower id counts as heavier. Slots are in id order.
fn heavier<const D: usize>(world: &World<D>, a: usize, b: usize) -> usize {
    let key = |slot: usize| (world.bodies.properties[slot].mass, Reverse(slot));
    if key(b) > key(a) { b } else { a }
}

/// False once mergers have made a heavier body.
pub(super) fn is_star_heaviest<const D: usize>(world: &World<D>, orbits: &Orbits<D>) -> bool {
    let star = orbits.star.slot;
    (0..orbits.sources).all(|index| heavier(world, star, orbits.get(index).slot) == star)
}

/// The star, or why the bodies have no Kepler orbits about one.
fn star_of<const D: usize>(world: &World<D>) -> Result<Star, &'static str> {
    let gravity =
        world.rules.gravity.filter(|gravity| gravity.g > 0.0).ok_or("there is no gravity")?;
    let slot =
        (0..world.bodies.len()).reduce(|a, b| heavier(world, a, b)).ok_or("there is no body")?;
    let star = &world.bodies.properties[slot];
    let is_pinned =
        |(_, other): (_, &BodyProperties)| other.flags.is_immovable() && other.id != star.id;
    let obstacles = [
        (star.mass * gravity.g == 0.0, "no body has mass"),
        (gravity.softening > 0.0, "gravity.softening is set"),
        (!world.rules.attractors.is_empty(), "there are attractors"),
        (world.bodies.iter().any(is_pinned), "a body other than the heaviest is fixed or held"),
        (star.flags.is_immovable() && world.has_field(), "the heaviest body is fixed in a field"),
    ];
    match obstacles.into_iter().find(|obstacle| obstacle.0) {
        Some((_, reason)) => Err(reason),
        None => {
            let recoil = if star.flags.is_immovable() { 0.0 } else { 1.0 };
            Ok(Star { slot, gm: gravity.g * star.mass, recoil })
        }
    }
}

/// The map for the world as it is, or why it has none.
pub(super) fn start<const D: usize>(
    world: &mut World<D>,
    settings: Settings,
) -> Result<Map<D>, &'static str> {
    world.prepare_for_curved_paths();
    let (world, star) = (&*world, star_of(world)?);
    let center = world.bodies.motion[star.slot];
    let orbits = (0..world.bodies.len()).filter(|&slot| slot != star.slot).map(|slot| Orbit {
        slot,
        position: world.bodies.motion[slot].position - center.position,
        velocity: world.bodies.motion[slot].velocity - center.velocity,
        perturbation: Vector::ZERO,
        group: own_group(world, slot),
    });
    let orbits = Orbits::new(world, star, orbits);
    let barycenter = Barycenter::of(world, &orbits);
    Ok(Map::new(world, orbits, barycenter, true, settings))
}

/// A row for the barycentre, with its time, and then one for each body but the star, with its
/// group. A row begins with a position and a velocity.
pub(super) fn save<const D: usize>(map: &Map<D>, saved: &mut Vec<f64>) {
    let mut orbits: Vec<_> = map.orbits.indices().map(|index| map.orbits.get(index)).collect();
    orbits.sort_unstable_by_key(|orbit| orbit.slot);
    let Motion { position, velocity, time, .. } = map.barycenter.0;
    let rows = orbits.into_iter().map(|orbit| (orbit.position, orbit.velocity, orbit.group));
    for (position, velocity, last) in [(position, velocity, time)].into_iter().chain(rows) {
        saved.extend(position.0.into_iter().chain(velocity.0).chain([last]));
    }
}

/// The map that [`save`] gave, if it fits, and the numbers that follow it.
pub(super) fn restore<'a, const D: usize>(
    world: &World<D>,
    saved: &'a [f64],
    settings: Settings,
) -> Option<(Map<D>, &'a [f64])> {
    let star = star_of(world).ok()?;
    let (numbers, rest) = saved.split_at_checked(world.bodies.len() * (2 * D + 1))?;
    numbers.iter().all(|number| number.is_finite()).then_some(())?;
    let mut rows = numbers
        .chunks(2 * D + 1)
        .map(|row| (Vector::from_slice(row), Vector::from_slice(&row[D..]), row[2 * D]));
    let (position, velocity, time) = rows.next()?;
    let barycenter = Barycenter(Motion { position, velocity, time, radius: 0.0 });
    let slots = (0..world.bodies.len()).filter(|&slot| slot != star.slot);
    let orbits = slots.zip(rows).map(|(slot, (position, velocity, group))| Orbit {
        slot,
        position,
        velocity,
        perturbation: Vector::ZERO,
        group,
    });
    let is_possible =
        |orbit: Orbit<D>| orbit.group != NO_GROUP || own_group(world, orbit.slot) == NO_GROUP;
    orbits.clone().all(is_possible).then_some(())?;
    Some((Map::new(world, Orbits::new(world, star, orbits), barycenter, false, settings), rest))
}
