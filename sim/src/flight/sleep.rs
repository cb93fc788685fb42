//! Which bodies fall asleep, and which wake. docs/physics.md defines the rules, and results depend
//! on every constant here.

use std::collections::BTreeSet;

use reprise_formats::scenario::Wall;

use crate::math::{Vector, greater, lesser};
use crate::setup::{Ball, Finder};
use crate::world::{Anchor, Flags, World, hop_speed};

/// A sleeper wakes when it is hit faster than this many rest speeds.
const WAKING_HIT: f64 = 8.0;

/// It also wakes at this many hits between two checks. A body that is jammed between sleepers would
/// bounce without end.
const MOST_HITS: u32 = 10_000;

/// A body is quiet while it stays within this share of its radius of one place.
const DRIFT: f64 = 0.04;

/// It may sleep after this many times `sqrt(radius / acceleration)`. In that time a slope of about
/// one degree would have moved it on.
const QUIET_TIME: f64 = 2.0;

/// It must also be no faster than this many rest speeds, or hop speeds if those are greater.
const JITTER: f64 = 4.0;

/// Bodies lean on each other, or on a wall, across a gap of up to this share of the smaller radius.
const GAP: f64 = 0.08;

/// A body that leaves wakes its neighbours, except those that it was this nearly on top of.
const ON_TOP: f64 = 0.5;

/// A sleeper wakes when its acceleration has changed by this share.
const CHANGE: f64 = 0.1;

/// The time between checks: a power of two, so that its multiples are exact. 0 if there are none.
pub(crate) fn check_interval(rest_scale: f64, largest_acceleration: f64) -> f64 {
    // Half of `sqrt(radius / acceleration)`.
    let longest = 8.0 * rest_scale / largest_acceleration;
    if longest.is_normal() { f64::from_bits(longest.to_bits() >> 52 << 52) } else { 0.0 }
}

/// Counts a hit on a sleeper, and wakes it if that is due.
#[inline(never)]
pub(super) fn hit<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    approach: f64,
    rest_speed: f64,
) {
    let anchor = world.bodies.anchor_mut(slot);
    anchor.hits += 1;
    if approach > WAKING_HIT * rest_speed || anchor.hits >= MOST_HITS {
        world.wake(slot);
    }
}

/// Where sleepers may be leaning on a body.
pub(crate) fn bearing_place<const D: usize>(world: &World<D>, slot: usize) -> Option<Ball<D>> {
    let anchor = world.has_sleep().then(|| world.bodies.anchor(slot))?;
    if world.bodies.properties[slot].flags.is_pinned() {
        Some(Ball::of(world, slot))
    } else {
        anchor.may_bear.then(|| Ball::of(world, slot).at(anchor.position))
    }
}

/// The bodies within the gap of a ball, each with the vector from the ball to it.
fn touching<const D: usize>(
    world: &World<D>,
    ball: Ball<D>,
    bodies_at: Finder<D>,
) -> impl Iterator<Item = (usize, Vector<D>)> {
    let reach = ball.radius * (1.0 + GAP);
    let near = bodies_at(world, ball.position, reach).expect("bouncing bodies have a grid");
    near.into_iter().filter_map(move |slot| {
        let other = Ball::of(world, slot);
        let toward = world.boundary.shortest(other.position - ball.position);
        let gap = GAP * lesser(ball.radius, other.radius);
        (toward.norm() <= ball.radius + other.radius + gap).then_some((slot, toward))
    })
}

/// The sleepers that lose their support when bodies leave these places: those next to one, and all
/// that lie on those.
pub(crate) fn unsupported<const D: usize>(
    world: &World<D>,
    places: &[Ball<D>],
    mut woken: BTreeSet<usize>,
    bodies_at: Finder<D>,
) -> BTreeSet<usize> {
    let left = places.iter().map(|&place| (place, ON_TOP));
    let mut pending: Vec<_> =
        left.chain(woken.iter().map(|&slot| (Ball::of(world, slot), 0.0))).collect();
    while let Some((ball, steepest)) = pending.pop() {
        for (slot, toward) in touching(world, ball, bodies_at) {
            let down = world.bodies.anchor(slot).acceleration;
            if world.is_asleep(slot)
                && toward.dot(down) < steepest * toward.norm() * down.norm()
                && woken.insert(slot)
            {
                pending.push((Ball::of(world, slot), 0.0));
            }
        }
    }
    woken
}

/// One check of all bodies. `stepped` has their accelerations by row, if there are stepped forces.
/// Returns the slots of those that woke or fell asleep.
pub(crate) fn check<const D: usize>(
    world: &mut World<D>,
    stepped: Option<&[Vector<D>]>,
    bodies_at: Finder<D>,
) -> Vec<usize> {
    let (mut left, mut pulled, mut quiet) = (Vec::new(), BTreeSet::new(), Vec::new());
    let rest_speed = world.rest_speed();
    for row in 0..world.bodies.len() {
        let slot = world.bodies.rows()[row] as usize;
        let acceleration = stepped.map_or(world.field, |stepped| world.field + stepped[row]);
        let (motion, anchor) = (world.motion_at(slot, world.time), *world.bodies.anchor(slot));
        if world.is_asleep(slot) {
            world.bodies.anchor_mut(slot).hits = 0;
            let change = (acceleration - anchor.acceleration).norm();
            pulled.extend((change > CHANGE * anchor.acceleration.norm()).then_some(slot));
            continue;
        }
        if world.bodies.properties[slot].flags.is_pinned() || motion.radius == 0.0 {
            continue;
        }
        let drift = world.boundary.shortest(motion.position - anchor.position).norm();
        if anchor.time == f64::INFINITY || drift > DRIFT * motion.radius {
            left.extend(bearing_place(world, slot));
            *world.bodies.anchor_mut(slot) = Anchor::new(motion.position, world.time);
            continue;
        }
        world.bodies.anchor_mut(slot).may_bear = true;
        let jitter = JITTER * greater(rest_speed, hop_speed(acceleration.norm(), motion.radius));
        if world.time - anchor.time >= QUIET_TIME * (motion.radius / acceleration.norm()).sqrt()
            && motion.velocity.norm() <= jitter
        {
            quiet.push((slot, acceleration));
        }
    }
    let woken = unsupported(world, &left, pulled, bodies_at);
    woken.iter().for_each(|&slot| world.wake(slot));
    let supported = supported(world, &quiet, bodies_at);
    quiet.retain(|(slot, _)| supported.contains(slot));
    quiet.iter().for_each(|&(slot, acceleration)| put_to_sleep(world, slot, acceleration));
    woken.into_iter().chain(quiet.into_iter().map(|(slot, _)| slot)).collect()
}

/// The quiet bodies that lie on a wall, on an immovable body, or on another that does.
fn supported<const D: usize>(
    world: &World<D>,
    quiet: &[(usize, Vector<D>)],
    bodies_at: Finder<D>,
) -> BTreeSet<usize> {
    let (mut pending, mut lies_on) = (Vec::new(), Vec::new());
    for &(slot, down) in quiet {
        let ball = Ball::of(world, slot);
        let mut is_grounded = lies_on_wall(world, ball, down);
        for (other, toward) in touching(world, ball, bodies_at) {
            if toward.dot(down) > 0.0 {
                is_grounded |= world.bodies.properties[other].flags.is_immovable();
                lies_on.push((other, slot));
            }
        }
        pending.extend(is_grounded.then_some(slot));
    }
    lies_on.sort_unstable();
    let mut supported = BTreeSet::new();
    while let Some(slot) = pending.pop() {
        if supported.insert(slot) {
            let above = lies_on[lies_on.partition_point(|&(under, _)| under < slot)..].iter();
            pending.extend(above.take_while(|&&(under, _)| under == slot).map(|&(_, it)| it));
        }
    }
    supported
}

fn lies_on_wall<const D: usize>(world: &World<D>, ball: Ball<D>, down: Vector<D>) -> bool {
    let (boundary, reach) = (&world.boundary, ball.radius * (1.0 + GAP));
    let (offset, sphere) =
        (ball.position - boundary.center, world.walls.ball(ball.position, ball.radius));
    world.walls.touches(sphere, reach, |toward| toward.dot(down) > 0.0)
        || (0..D).filter(|&axis| boundary.walls[axis] == Wall::Reflect).any(|axis| {
            match boundary.sphere {
                Some(radius) => offset.norm() + reach >= radius && offset.dot(down) > 0.0,
                None if down[axis] > 0.0 => ball.position[axis] + reach >= boundary.high[axis],
                None => down[axis] < 0.0 && ball.position[axis] - reach <= boundary.low[axis],
            }
        })
}

fn put_to_sleep<const D: usize>(world: &mut World<D>, slot: usize, acceleration: Vector<D>) {
    world.bring_up_to_date(slot);
    let (motion, properties) = (&mut world.bodies.motion[slot], &mut world.bodies.properties[slot]);
    if world.rules.has_ledger() {
        world.ledger.dissipated += 0.5 * properties.mass * motion.velocity.norm_squared();
    }
    motion.velocity = Vector::ZERO;
    properties.flags.set(Flags::ASLEEP, true);
    properties.flags.set(Flags::SLIDING, false);
    world.gauge.iter_mut().for_each(|gauge| gauge.has_missed_sleepers = true);
    let position = motion.position;
    *world.bodies.anchor_mut(slot) =
        Anchor { position, time: world.time, may_bear: true, acceleration, hits: 0 };
}
