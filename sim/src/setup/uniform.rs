//! Random sequential placement of bodies.

use reprise_formats::scenario::{Region, Shape};

use super::ball::Ball;
use super::free_space::{FreeSpace, largest_first};
use crate::machine::Cancellation;
use crate::math::{Random, Vector, greater, lesser};
use crate::world::{Boundary, World};

/// Random placement jams long before the bodies are close-packed. It gives up when one body has
/// had this many tries, or all have had the two allowances below.
const MAX_TRIES_PER_BODY: u64 = 200_000;
const MEAN_TRIES_PER_BODY: u64 = 50;
const SPARE_TRIES: u64 = 20_000_000;

/// Draws a state for each of the slots until it is in a free spot, the largest bodies first.
/// `draw` gets a body's mass and radius, and gives a position and perhaps a velocity.
pub(super) fn place_each<const D: usize>(
    world: &mut World<D>,
    space: &mut FreeSpace<D>,
    slots: impl Iterator<Item = usize>,
    mut draw: impl FnMut(f64, f64) -> (Vector<D>, Option<Vector<D>>),
) -> Result<(), String> {
    let slots = largest_first(world, slots);
    let mut tries_left = SPARE_TRIES + MEAN_TRIES_PER_BODY * slots.len() as u64;
    for (placed, slot) in slots.iter().map(|&slot| slot as usize).enumerate() {
        if space.cancellation.as_ref().is_some_and(Cancellation::is_set) {
            return Err("cancelled".to_owned());
        }
        let (ball, mass) = (Ball::of(world, slot), world.bodies.properties[slot].mass);
        let found = (0..MAX_TRIES_PER_BODY.min(tries_left)).find_map(|_| {
            tries_left -= 1;
            let (position, velocity) = draw(mass, ball.radius);
            // At random positions, even fixed bodies stay inside the walls and apart.
            let spot = Ball { position, is_fixed: false, ..ball };
            (position.is_finite() && space.is_free(spot)).then_some((position, velocity))
        });
        let (mut position, velocity) = found.ok_or_else(|| {
            format!(
                "only {placed} of {} bodies found a free spot; use fewer or smaller bodies, a \
                 larger region, a packing, or layout = \"lattice\"",
                slots.len()
            )
        })?;
        world.boundary.wrap(&mut position, &mut [0; D]);
        let motion = &mut world.bodies.motion[slot];
        motion.position = position;
        motion.velocity = velocity.filter(|_| !ball.is_fixed).unwrap_or(motion.velocity);
        space.occupy(ball.at(position), slot);
    }
    Ok(())
}

/// Spreads bodies that are up to date evenly over a region.
pub(crate) fn scatter<const D: usize>(
    world: &mut World<D>,
    space: &mut FreeSpace<D>,
    slots: impl Iterator<Item = usize>,
    region: &Region,
    random: &mut Random,
) -> Result<(), String> {
    let boundary = world.boundary;
    let center = Vector::from_slice(&region.center);
    place_each(world, space, slots, |_, radius| {
        let position = match region.shape {
            Shape::Sphere { radius: reach } => {
                center + random.in_ball() * centers_reach(&boundary, center, reach, radius)
            }
            Shape::Box { .. } => {
                let [low, high] = centers_box(&boundary, region, radius);
                Vector::from_fn(|axis| random.between(low[axis], high[axis]))
            }
        };
        (position, None)
    })
}

/// The corners of the box around a region, cut to where the walls let the centre of a body be.
pub(super) fn centers_box<const D: usize>(
    boundary: &Boundary<D>,
    region: &Region,
    radius: f64,
) -> [Vector<D>; 2] {
    let half = match region.shape {
        Shape::Box { size } => Vector::from_slice(&size) / 2.0,
        Shape::Sphere { radius } => Vector([radius; D]),
    };
    let center = Vector::from_slice(&region.center);
    let (mut low, mut high) = (center - half, center + half);
    for axis in 0..D {
        if boundary.walls[axis].is_solid() {
            low[axis] = greater(low[axis], boundary.low[axis] + radius);
            high[axis] = lesser(high[axis], boundary.high[axis] - radius);
        } else if boundary.period[axis] > 0.0 && 2.0 * half[axis] >= boundary.period[axis] {
            (low[axis], high[axis]) = (boundary.low[axis], boundary.high[axis]);
        }
    }
    [low, high]
}

/// The radius of a spherical region, cut likewise by walls that share its centre.
pub(super) fn centers_reach<const D: usize>(
    boundary: &Boundary<D>,
    center: Vector<D>,
    reach: f64,
    radius: f64,
) -> f64 {
    match boundary.sphere {
        Some(wall) if boundary.walls[0].is_solid() && center == boundary.center => {
            lesser(reach, wall - radius)
        }
        _ => reach,
    }
}

/// The boundary, or in open space the box around the centres of the bodies.
pub(crate) fn bounding_region<const D: usize>(world: &World<D>) -> Region {
    if let Some(boundary) = &world.rules.boundary {
        return boundary.region;
    }
    let (mut low, mut high) = (Vector([f64::MAX; D]), Vector([f64::MIN; D]));
    for (motion, _) in world.bodies.iter() {
        low = Vector::from_fn(|axis| lesser(low[axis], motion.position[axis]));
        high = Vector::from_fn(|axis| greater(high[axis], motion.position[axis]));
    }
    Region {
        center: ((low + high) / 2.0).to_point(),
        shape: Shape::Box { size: (high - low).to_point() },
    }
}
