//! Contact response: what a bounce, a merger or a removal does to the bodies and the ledger.

use reprise_formats::snapshot::{Happening, RemovalCause};

use super::rest::{RestRules, Touch};
use super::sleep;
use crate::forces::{StepContext, energy_before_merging, energy_of, own_energy};
use crate::math::{Vector, greater};
use crate::world::{BodyProperties, Flags, NewBody, Surface, World};

/// Bounces two bodies off each other with an impulse along `separation`, the vector from the first
/// to the second. Returns whether the bounce is logged and counted.
#[inline]
pub(super) fn bounce<const D: usize>(
    world: &mut World<D>,
    slots: [usize; 2],
    separation: Vector<D>,
    restitution: f64,
    rest: RestRules,
) -> bool {
    let before_first = world.motion_at(slots[0], world.time).velocity;
    let before_second = world.motion_at(slots[1], world.time).velocity;
    let distance = separation.norm();
    let normal = separation / distance;
    let closing = (before_first - before_second).dot(normal);
    // Growing surfaces approach faster than the centres do.
    let approach = world.growth.as_ref().map_or(closing, |growth| {
        closing
            + (world.bodies.motion[slots[0]].radius + world.bodies.motion[slots[1]].radius)
                * growth.rate
    });
    for slot in slots {
        if world.is_asleep(slot) {
            sleep::hit(world, slot, approach, rest.speed);
        }
    }
    let [first, second] = slots.map(|slot| world.bodies.properties[slot]);
    let rule = rest.rule(world, Touch { slots, normal, approach, curve: None });
    let change = greater(0.0, approach + greater(restitution * approach, rule.speed));
    // Each body's change of velocity is in proportion to the other's mass.
    let (shares, reduced_mass) = if first.flags.is_immovable() {
        ([0.0, 1.0], second.mass)
    } else if second.flags.is_immovable() {
        ([-1.0, 0.0], first.mass)
    } else {
        let total = first.mass + second.mass;
        ([-second.mass / total, first.mass / total], first.mass * (second.mass / total))
    };
    let is_counted = approach >= rule.least_counted;
    for (slot, share) in slots.into_iter().zip(shares) {
        world.bodies.properties[slot].bounces += u64::from(is_counted);
        // An immovable body keeps its time, so that other predictions against it stay valid.
        if !world.bodies.properties[slot].flags.is_immovable() {
            world.bring_up_to_date(slot);
            world.bodies.motion[slot].velocity += normal * (change * share);
            let flags = &mut world.bodies.properties[slot].flags;
            flags.set(Flags::RESTING, false);
            flags.set(Flags::STRUCK, true);
        }
    }
    let impulse = reduced_mass * change;
    world.ledger.dissipated += impulse * (closing - 0.5 * change);
    world.ledger.virial += impulse * distance;
    world.ledger.collisions += u64::from(is_counted);
    is_counted
}

/// What a wall did to a body.
pub(super) struct WallHit {
    pub is_counted: bool,
    pub rests: bool,
    /// It came from the opposite wall, which it touches too, and has lost that motion.
    pub is_wedged: bool,
}

/// The direction into the boundary at a body that is up to date, and the side that it touches.
#[inline(always)]
pub(super) fn side_at<const D: usize>(
    world: &World<D>,
    slot: usize,
    axis: usize,
) -> (Vector<D>, Surface) {
    let from_center = world.bodies.motion[slot].position - world.boundary.center;
    let outward = match world.boundary.sphere {
        Some(_) => from_center / from_center.norm(),
        None => Vector::from_fn(
            |other| if other == axis { 1f64.copysign(from_center[axis]) } else { 0.0 },
        ),
    };
    (
        outward,
        Surface::side(axis, if world.boundary.sphere.is_some() { 0.0 } else { outward[axis] }),
    )
}

/// The share of its speed along a wall that a body keeps. By Coulomb's law, it loses at most `friction`
/// times the change of its normal speed.
#[inline(always)]
pub(super) fn kept_by_friction(speed: f64, friction: f64, normal_change: f64) -> f64 {
    let loss = friction * greater(0.0, normal_change);
    if speed > loss { 1.0 - loss / speed } else { 0.0 }
}

/// Bounces a body that is up to date off the boundary.
pub(super) fn bounce_off_wall<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    axis: usize,
    rest: RestRules,
) -> WallHit {
    let (outward, surface) = side_at(world, slot, axis);
    let (approach, curve) =
        (world.bodies.motion[slot].velocity.dot(outward), world.boundary.sphere);
    let rule = rest.rule(world, Touch { slots: [slot; 2], normal: outward, approach, curve });
    let boundary = &world.boundary;
    let (motion, properties) = (&mut world.bodies.motion[slot], &mut world.bodies.properties[slot]);
    let is_pressed = boundary.sphere.is_none() && world.field.dot(outward) > 0.0;
    let rests = is_pressed
        && boundary.restitution * approach <= rule.speed
        && !properties.flags.has(Flags::STRUCK);
    let rebound = if rests { 0.0 } else { greater(boundary.restitution * approach, rule.speed) };

    let mut sliding = motion.velocity - outward * approach;
    let mut lost = approach * approach - rebound * rebound;
    if boundary.friction > 0.0 {
        let speed = sliding.norm();
        let kept = kept_by_friction(speed, boundary.friction, approach + rebound);
        sliding = sliding * kept;
        lost += speed * speed * (1.0 - kept * kept);
    }
    motion.velocity = sliding - outward * rebound;
    world.ledger.dissipated += 0.5 * properties.mass * lost;

    let is_counted = approach > 0.0 && approach >= rule.least_counted;
    properties.bounces += u64::from(is_counted);
    properties.flags.set(Flags::STRUCK, false);
    properties.flags.set(Flags::resting_on(axis), rests);
    let width = boundary.high[axis] - boundary.low[axis];
    let is_wedged = approach < 0.0 && 2.0 * motion.radius >= width * (1.0 - 1e-9);
    let impulse = properties.mass * (approach + rebound);
    world.note_impulse(surface, impulse);
    WallHit { is_counted, rests, is_wedged }
}

/// Moves a body that is up to date, and books the potential energy that this changes.
pub(super) fn shift<const D: usize>(world: &mut World<D>, slot: usize, by: Vector<D>) {
    let before = energy_of(world, slot);
    world.bodies.motion[slot].position += by;
    world.ledger.dissipated += before - energy_of(world, slot);
}

/// Merges two bodies, given in id order with the vector from the first to the second. Returns the
/// survivor's slot, the other's, and what happened.
pub(super) fn merge<const D: usize>(
    world: &mut World<D>,
    slots: [usize; 2],
    separation: Vector<D>,
    step: &StepContext<D>,
) -> ([usize; 2], Happening) {
    let priority = |slot: usize| {
        (world.bodies.properties[slot].flags.is_immovable(), world.bodies.properties[slot].mass)
    };
    let (slots, separation) = if priority(slots[1]) > priority(slots[0]) {
        ([slots[1], slots[0]], -separation)
    } else {
        (slots, separation)
    };
    let [survivor, absorbed] = slots.map(|slot| world.bodies.properties[slot]);
    let [kept, gone] = slots.map(|slot| world.motion_at(slot, world.time));

    let mass = survivor.mass + absorbed.mass;
    let share = if survivor.flags.is_immovable() {
        0.0
    } else if mass > 0.0 {
        absorbed.mass / mass
    } else {
        0.5
    };
    let position = kept.position + separation * share;
    let energy = energy_before_merging(world, slots, share, position, step);
    slots.iter().for_each(|&slot| world.book_supports(slot));
    world.bodies.remove(slots[1]);

    let cube = |radius: f64| radius * radius * radius;
    let (motion, properties) =
        (&mut world.bodies.motion[slots[0]], &mut world.bodies.properties[slots[0]]);
    motion.time = world.time;
    motion.position = position;
    motion.velocity = kept.velocity + (gone.velocity - kept.velocity) * share;
    motion.radius = libm::cbrt(cube(kept.radius) + cube(gone.radius));
    world.boundary.wrap(&mut motion.position, &mut world.bodies.images[slots[0]]);
    // Every field is named, so that a new one needs a rule for merging.
    let BodyProperties { bounces, id, species, flags, mass: _ } = survivor;
    *properties = BodyProperties { mass, bounces, id, species, flags };
    properties.flags.set(Flags::RESTING, false);
    properties.flags.set(Flags::STRUCK, true);
    let happening = Happening::Merge {
        survivor: survivor.id,
        absorbed: absorbed.id,
        position: motion.position.to_point(),
        masses: [survivor.mass, absorbed.mass],
        speed: (gone.velocity - kept.velocity).norm(),
    };
    world.ledger.dissipated += energy - own_energy(world, slots[0]);
    (slots, happening)
}

/// Removes a body and scores it. If its species respawns, returns it at its respawn point.
pub(super) fn remove<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    cause: RemovalCause,
) -> Option<NewBody<D>> {
    world.book_supports(slot);
    world.dissipate(energy_of(world, slot));
    world.bodies.remove(slot);
    let species = &world.rules.species[world.bodies.properties[slot].species.index()];
    if matches!(cause, RemovalCause::Zone(_)) {
        world.ledger.score += species.points;
    }
    // The bounce limit is there to end a run, so nothing comes back from it.
    let respawn_point = species.respawn.filter(|_| cause != RemovalCause::BounceLimit)?;
    let body = world.respawn_of(slot, Vector::from_slice(&respawn_point));
    world.bodies.drop_removed_rows();
    Some(body)
}

/// Adds a body with a new id, and returns its slot.
pub(super) fn respawn<const D: usize>(world: &mut World<D>, body: NewBody<D>) -> usize {
    let slot = world.add(body);
    world.ledger.dissipated -= energy_of(world, slot);
    slot
}
