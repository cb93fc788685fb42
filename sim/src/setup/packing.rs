//! Groups that fill a given share of their region.

use std::ops::Range;

use reprise_formats::scenario::{Region, Shape};

use super::ball::Ball;
use super::free_space::{CLEARANCE, FreeSpace, largest_first};
use super::relax::{Container, Relaxation};
use super::uniform::{centers_box, centers_reach};
use crate::math::{Key, Purpose, Random, Vector, greater};
use crate::world::{World, ball_volume};

/// By dimension from 2, about the most that equal balls fill at random.
const RANDOM_CLOSE_PACKING: [f64; 3] = [0.84, 0.63, 0.45];

/// The part of a region that is inside the boundary.
fn container<const D: usize>(world: &World<D>, region: &Region) -> Container<D> {
    let (boundary, center) = (&world.boundary, Vector::from_slice(&region.center));
    let [low, high] = centers_box(boundary, region, 0.0);
    let own = match region.shape {
        Shape::Sphere { radius } => Some((center, centers_reach(boundary, center, radius, 0.0))),
        Shape::Box { .. } => None,
    };
    let outer =
        boundary.sphere.filter(|_| boundary.walls[0].is_solid()).map(|it| (boundary.center, it));
    let wraps = |axis: usize| {
        own.is_none()
            && boundary.period[axis] > 0.0
            && [low[axis], high[axis]] == [boundary.low[axis], boundary.high[axis]]
    };
    let spheres = own.into_iter().chain(outer.filter(|&outer| Some(outer) != own)).collect();
    Container { low, high, wraps: std::array::from_fn(wraps), spheres }
}

/// The volume of which `packing` is a share.
pub(super) fn volume<const D: usize>(world: &World<D>, region: &Region) -> Result<f64, String> {
    let Container { low, high, spheres, .. } = container(world, region);
    let volume = match region.shape {
        Shape::Sphere { .. } => ball_volume::<D>(spheres[0].1),
        Shape::Box { .. } => (high - low).0.into_iter().map(|side| greater(side, 0.0)).product(),
    };
    if volume > 0.0 { Ok(volume) } else { Err("a packing needs a region that has a volume".into()) }
}

/// Refuses a lattice whose bodies overlap.
pub(super) fn check_lattice<const D: usize>(
    world: &World<D>,
    slots: Range<usize>,
) -> Result<(), String> {
    let mut space = FreeSpace::empty(world, true);
    for slot in largest_first(world, slots.clone()).into_iter().map(|slot| slot as usize) {
        let ball = Ball { is_fixed: false, ..Ball::of(world, slot) };
        if space.overlapping(ball, 1.0 - CLEARANCE).is_some() {
            return Err(format!(
                "a lattice of these {} bodies cannot reach that packing without overlap; lower it, \
                 use a count that fills the lattice, or layout = \"uniform\"",
                slots.len()
            ));
        }
        space.occupy(ball, slot);
    }
    Ok(())
}

/// Puts the bodies of each part at random places in its region, and moves them until none overlaps
/// anything. The other bodies stay where they are.
pub(super) fn place<const D: usize>(
    world: &mut World<D>,
    parts: &[(Range<usize>, Region, Key)],
) -> Result<(), String> {
    let mut relaxation = Relaxation::new(world);
    for (slots, region, key) in parts {
        let (container, mut random) =
            (container(world, region), Random::new(*key, Purpose::Positions));
        let mut draw = || match region.shape {
            Shape::Sphere { .. } => {
                container.spheres[0].0 + random.in_ball() * container.spheres[0].1
            }
            Shape::Box { .. } => {
                Vector::from_fn(|it| random.between(container.low[it], container.high[it]))
            }
        };
        let balls = slots.clone().map(|slot| (draw(), world.bodies.motion[slot].radius)).collect();
        relaxation.add_movable(balls, container);
    }
    let slots = || parts.iter().flat_map(|(slots, ..)| slots.clone());
    let others = world.bodies.rows().iter().map(|&slot| Ball::of(world, slot as usize));
    let others =
        others.filter(|ball| ball.position.is_finite() && world.rules.collisions.is_some());
    let absorbers = world.absorbers().map(|absorber| (absorber.position, absorber.radius));
    relaxation.add_obstacles(others.map(|ball| (ball.position, ball.radius)).chain(absorbers));
    let positions = relaxation.solve().ok_or_else(|| {
        format!(
            "that packing cannot be reached: {} bodies at random places jam before they are apart. \
             Equal ones fill about {} at most, and less between walls; lower it, or use layout = \
             \"lattice\"",
            slots().count(),
            RANDOM_CLOSE_PACKING[D - 2]
        )
    })?;
    for (slot, mut position) in slots().zip(positions) {
        world.boundary.wrap(&mut position, &mut [0; D]);
        world.bodies.motion[slot].position = position;
    }
    Ok(())
}
