//! When a body meets a `[[wall]]`.

use crate::geometry::{Face, Feature, PARALLEL, Sphere, WallContact};
use crate::math::{Vector, greater, lesser};
use crate::world::{Support, World};

/// A body touches a face within this many skins.
pub(super) const TOUCHING: f64 = 1024.0;

/// A merged body is moved out of the walls in at most this many moves.
const MOST_MOVES: usize = 200;

/// A body as of its last event.
pub(super) fn sphere_of<const D: usize>(world: &World<D>, slot: usize) -> Sphere<D> {
    let motion = &world.bodies.motion[slot];
    Sphere {
        velocity: motion.velocity,
        acceleration: world.acceleration(slot),
        growth: motion.radius * world.growth_rate(),
        ..world.walls.ball(motion.position, motion.radius * world.swelling(motion.time))
    }
}

/// Whether a feature is wholly in or behind a plane that a body slides on.
fn is_behind<const D: usize>(
    support: &Support<D>,
    sphere: &Sphere<D>,
    corners: [Vector<D>; 3],
) -> bool {
    corners.into_iter().all(|corner| {
        let offset = corner - sphere.position;
        support.normal.dot(offset) + support.height
            <= sphere.skin() + 2.0 * PARALLEL * offset.abs_sum()
    })
}

/// A body's first contact from now to `limit`, and the image of the body that has it.
pub(super) fn first_contact<const D: usize>(
    world: &World<D>,
    slot: usize,
    limit: f64,
) -> Option<(WallContact, Sphere<D>)> {
    let supports =
        if world.is_sliding(slot) { &world.bodies.slide(slot).supports[..] } else { &[] };
    let counts = |sphere: &Sphere<D>, face: &Face<D>, feature| {
        !supports.iter().any(|support| is_behind(support, sphere, face.corners_of(feature)))
    };
    // A time is rounded down, so its delay may be a little past the limit.
    let since = world.bodies.motion[slot].time;
    let span = [world.time - since, limit * (1.0 + 4.0 * f64::EPSILON) - since];
    world.walls.first_contact(sphere_of(world, slot), span, counts)
}

/// The last time that is not after a contact. A later one could put a point through the wall.
pub(super) fn time_of<const D: usize>(world: &World<D>, slot: usize, delay: f64) -> f64 {
    let since = world.bodies.motion[slot].time;
    let time = since + delay;
    greater(world.time, if time - since > delay { time.next_down() } else { time })
}

/// The direction from a feature to the body that meets it now.
pub(super) fn normal<const D: usize>(
    world: &World<D>,
    slot: usize,
    face: &Face<D>,
    feature: Feature,
) -> Vector<D> {
    let (mut sphere, elapsed) =
        (sphere_of(world, slot), world.time - world.bodies.motion[slot].time);
    if world.boundary.is_periodic() {
        let reach = Vector([2.0 * (sphere.reach() + sphere.growth * elapsed); D]);
        let reach = reach + Vector([1e-6 * world.boundary.shortest_period; D]);
        let images = world.walls.images(sphere, sphere.position_after(elapsed), reach);
        let timed = images.filter_map(|image| Some((face.delay(feature, &image)?, image)));
        let first = timed.reduce(|first, other| if other.0 < first.0 { other } else { first });
        sphere = first.map_or(sphere, |(_, image)| image);
    }
    face.normal_at(feature, sphere.position_after(elapsed))
}

/// Whether a body that is up to date touches a wall or the boundary in a direction.
pub(super) fn is_wedged<const D: usize>(
    world: &World<D>,
    slot: usize,
    direction: Vector<D>,
) -> bool {
    let (sphere, boundary) = (sphere_of(world, slot), &world.boundary);
    let reach = sphere.reach() + TOUCHING * sphere.skin();
    let blocks = |toward: Vector<D>| toward.dot(direction) > PARALLEL * toward.norm();
    let offset = sphere.position - boundary.center;
    let touches_side = |axis: usize| {
        let toward = match boundary.sphere {
            Some(_) => offset,
            None => Vector::from_fn(|other| if other == axis { offset[axis] } else { 0.0 }),
        };
        toward.norm() + reach >= 0.5 * (boundary.high[axis] - boundary.low[axis]) && blocks(toward)
    };
    world.walls.touches(sphere, reach, blocks)
        || (0..D).any(|axis| boundary.walls[axis].is_solid() && touches_side(axis))
}

/// The way out of the walls for a body that is up to date and has grown into them, or the number of
/// one that leaves it no room.
pub(super) fn way_out<const D: usize>(world: &World<D>, slot: usize) -> Result<Vector<D>, usize> {
    let (motion, mut way, mut wall) = (&world.bodies.motion[slot], Vector::ZERO, 0);
    for _ in 0..MOST_MOVES {
        let Some((face, toward)) =
            world.walls.overlap(motion.position + way, motion.radius, 1.0 - 1e-9)
        else {
            return Ok(way);
        };
        // No further than the nearest wall is, so that the centre crosses none.
        let distance = toward.norm();
        let stride = lesser(motion.radius - distance, 0.5 * distance);
        way += if distance > 0.0 {
            toward * (-stride / distance)
        } else {
            face.normal * (1e-6 * motion.radius)
        };
        wall = face.wall as usize;
    }
    Err(wall)
}
