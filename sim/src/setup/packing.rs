//! Groups that fill a given share of their region.

use std::ops::Range;

use reprise_formats::scenario::{Boundary, Region, Rules, Shape, Wall};

use super::ball::Ball;
use super::free_space::{CLEARANCE, FreeSpace, largest_first};
use super::relax::{Container, Relaxation};
use super::uniform::{centers_box, centers_reach};
use crate::machine::Cancellation;
use crate::math::{Key, Purpose, Random, Vector, greater};
use crate::world::{World, ball_volume};

/// By dimension from 2, about the most that equal balls fill at random.
const RANDOM_CLOSE_PACKING: [f64; 3] = [0.84, 0.63, 0.45];

/// The slots of a group, its region, and the key of its random numbers.
type Part = (Range<usize>, Region, Key);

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

/// Whether a sample of a large group jams in a periodic box, even at a somewhat lower packing. That
/// spares the wait for all of them to jam.
fn sample_jams<const D: usize>(world: &World<D>, (slots, region, key): &Part) -> bool {
    const SAMPLE: usize = 2000;
    const MARGIN: f64 = 0.015;
    let motions = &world.bodies.motion[slots.clone()];
    let filled = |count| -> f64 {
        motions.iter().take(count).map(|motion| ball_volume::<D>(motion.radius)).sum()
    };
    let packing = volume(world, region).map_or(0.0, |it| filled(motions.len()) / it) - MARGIN;
    if motions.len() < 2 * SAMPLE || packing < RANDOM_CLOSE_PACKING[D - 2] {
        return false;
    }
    let side = libm::pow(filled(SAMPLE) / packing, 1.0 / D as f64);
    let region = Region { center: [0.0; 4], shape: Shape::Box { size: [side; 4] } };
    let walls = [Wall::Periodic; 4];
    let boundary = Boundary { region, walls, restitution: 1.0, friction: 0.0, temperature: None };
    let rules = Rules { boundary: Some(boundary), walls: Vec::new(), ..world.rules.clone() };
    let (trial, mut random) = (World::<D>::new(rules), Random::new(*key, Purpose::Positions));
    let mut anywhere = || Vector::from_fn(|_| random.between(-0.5 * side, 0.5 * side));
    let balls = motions[..SAMPLE].iter().map(|motion| (anywhere(), motion.radius));
    let mut relaxation = Relaxation::new(&trial);
    relaxation.add_movable(balls.collect(), container(&trial, &region));
    relaxation.solve(&Cancellation::default()).is_none()
}

/// Puts the bodies of each part at random places in its region, and moves them until none overlaps
/// anything. The other bodies stay where they are.
pub(super) fn place<const D: usize>(
    world: &mut World<D>,
    parts: &[Part],
    cancellation: &Cancellation,
) -> Result<(), String> {
    let is_hopeless = parts.iter().any(|part| sample_jams(world, part));
    let (mut relaxation, mut order) = (Relaxation::new(world), Vec::new());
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
        let mut drawn: Vec<_> = slots.clone().map(|slot| (draw(), slot)).collect();
        // Neighbours in space are then mostly neighbours in memory.
        let cells = libm::pow(slots.len() as f64 / 8.0, 1.0 / D as f64);
        drawn.sort_by_cached_key(|&(position, _)| -> [i32; D] {
            let (offset, size) = (position - container.low, container.high - container.low);
            std::array::from_fn(|axis| (cells * offset[axis] / size[axis]) as i32)
        });
        order.extend(drawn.iter().map(|&(_, slot)| slot));
        let balls = drawn.into_iter().map(|(at, slot)| (at, world.bodies.motion[slot].radius));
        relaxation.add_movable(balls.collect(), container);
    }
    let others = world.bodies.rows().iter().map(|&slot| Ball::of(world, slot as usize));
    let others =
        others.filter(|ball| ball.position.is_finite() && world.rules.collisions.is_some());
    let absorbers = world.absorbers().map(|absorber| (absorber.position, absorber.radius));
    relaxation.add_obstacles(others.map(|ball| (ball.position, ball.radius)).chain(absorbers));
    let positions = (!is_hopeless).then(|| relaxation.solve(cancellation)).flatten().ok_or_else(|| {
        format!(
            "that packing cannot be reached: {} bodies at random places jam before they are apart. \
             Equal ones fill about {} at most, and less between walls; lower it, or use layout = \
             \"lattice\"",
            order.len(),
            RANDOM_CLOSE_PACKING[D - 2]
        )
    })?;
    for (slot, mut position) in order.into_iter().zip(positions) {
        world.boundary.wrap(&mut position, &mut [0; D]);
        world.bodies.motion[slot].position = position;
    }
    Ok(())
}
