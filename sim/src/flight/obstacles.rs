//! When a body meets a wall, a zone or an attractor.

use super::predict::{ROUND_OFF, Relative, earliest_image};
use crate::geometry::delay_to_close_gap;
use crate::math::{Vector, lesser};
use crate::world::{Absorber, Flags, World};

/// When a body touches an absorber. A time after `horizon` may be left out.
pub(super) fn absorber_contact<const D: usize>(
    world: &World<D>,
    slot: usize,
    absorber: &Absorber<D>,
    horizon: f64,
) -> Option<f64> {
    let motion = &world.bodies.motion[slot];
    let relative = Relative::to_point(absorber.position, motion, world.acceleration(slot));
    let distance = absorber.radius + motion.radius * world.swelling(motion.time);
    let relative = relative.growing(motion.radius * world.growth_rate() / distance);
    let times = [motion.time, world.time, horizon];
    earliest_image(&world.boundary, relative, distance, times, |relative| {
        relative.delay_to_touch(distance)
    })
    .map(|contact| contact.time)
}

/// A body is in a wall if it reaches this share of the boundary's width into it. That is far more
/// than the round-off of a bounce.
pub(crate) const IN_WALL: f64 = 1e-10;

/// The axis of a solid wall that a body has grown into, and the shortest way out. A sphere counts
/// as axis 0.
pub(super) fn way_out_of_wall<const D: usize>(
    world: &World<D>,
    slot: usize,
) -> Option<(usize, Vector<D>)> {
    let (boundary, motion) = (&world.boundary, &world.bodies.motion[slot]);
    let offset = motion.position - boundary.center;
    let axes = 0..if boundary.sphere.is_some() { 1 } else { D };
    axes.filter(|&axis| boundary.walls[axis].is_solid()).find_map(|axis| {
        let (low, high) = (boundary.low[axis], boundary.high[axis]);
        let along =
            |other| if other == axis || boundary.sphere.is_some() { offset[other] } else { 0.0 };
        let (outward, width) = (Vector::from_fn(along), high - low);
        let depth = outward.norm() + motion.radius - 0.5 * width;
        let tolerance = IN_WALL * width + 4.0 * ROUND_OFF * (low.abs() + high.abs());
        (depth > tolerance).then(|| (axis, outward * (-depth / outward.norm())))
    })
}

/// False only if [`next_wall`] is surely after `time`, where nothing grows. It is far cheaper,
/// having no root and no branch.
#[inline(always)]
pub(super) fn may_reach_wall<const D: usize>(world: &World<D>, slot: usize, time: f64) -> bool {
    let (boundary, motion) = (&world.boundary, &world.bodies.motion[slot]);
    let (flight, mut is_clear) = ((time - motion.time) * 1.001, boundary.sphere.is_none());
    for axis in 0..D {
        let travel =
            (motion.velocity[axis].abs() + 0.5 * world.field[axis].abs() * flight) * flight;
        let (low, high) = (boundary.low[axis], boundary.high[axis]);
        let gap = lesser(motion.position[axis] - low, high - motion.position[axis]) - motion.radius;
        let margin = 1e-9 * (low.abs() + high.abs());
        is_clear &= (gap > travel + margin) | !boundary.walls[axis].is_solid();
    }
    !is_clear
}

/// When a body next meets a solid wall, and that wall's axis. A sphere counts as axis 0.
#[inline]
pub(super) fn next_wall<const D: usize>(world: &World<D>, slot: usize) -> (f64, usize) {
    let (boundary, motion) = (&world.boundary, &world.bodies.motion[slot]);
    let flags = world.bodies.properties[slot].flags;
    let acceleration = world.acceleration(slot);
    let (size, growth) =
        (motion.radius * world.swelling(motion.time), motion.radius * world.growth_rate());
    if let Some(radius) = boundary.sphere {
        let delay = Relative::to_point(boundary.center, motion, acceleration)
            .growing(if growth > 0.0 { -growth / (radius - size) } else { 0.0 })
            .delay_to_leave(radius - size);
        return (motion.time + delay.unwrap_or(f64::INFINITY), 0);
    }
    let mut next = (f64::INFINITY, 0);
    for axis in 0..D {
        if !boundary.walls[axis].is_solid() || flags.has(Flags::resting_on(axis)) {
            continue;
        }
        let (x, v, a) = (motion.position[axis], motion.velocity[axis], acceleration[axis]);
        let (low, high) = (boundary.low[axis], boundary.high[axis]);
        let tolerance = ROUND_OFF * (low.abs() + high.abs());
        let snapped = |gap: f64| if gap <= tolerance { 0.0 } else { gap };
        let (below, above) = (snapped(x - size - low), snapped(high - size - x));
        let delay = if growth > 0.0 {
            // A surface that leaves exactly as fast as it grows must not come back by round-off.
            let closing = |speed: f64| {
                Some(speed + growth).filter(|it| it.abs() > 1e-12 * growth).unwrap_or(0.0)
            };
            lesser(
                delay_to_close_gap(below, closing(-v), -a),
                delay_to_close_gap(above, closing(v), a),
            )
        } else if a != 0.0 {
            lesser(delay_to_close_gap(below, -v, -a), delay_to_close_gap(above, v, a))
        } else {
            // 0 / 0 is NaN, which is never the earliest.
            (if v > 0.0 { above } else { below }) / v.abs()
        };
        if motion.time + delay < next.0 {
            next = (motion.time + delay, axis);
        }
    }
    next
}
