//! Inputs that move or change bodies.

use reprise_formats::snapshot::Point;

use super::{all_or_nothing, disturb, slots_in_id_order};
use crate::math::{Key, Purpose, Random, Vector};
use crate::setup::{self, Ball, Room, bounding_region, check_size, largest_first};
use crate::world::{Flags, World};

pub(super) struct Change {
    pub position: Option<Point>,
    pub velocity: Option<Point>,
    pub mass: Option<f64>,
    pub radius: Option<f64>,
}

/// A body that is moved or grown into another, or into a wall, gives way. A held one stays at rest.
pub(super) fn set<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    change: Change,
) -> Result<(), String> {
    let (traits, old) = (world.bodies.traits[slot], Ball::of(world, slot));
    let refusal = |predicate: &str| format!("{} {predicate}", world.describe(traits.id));
    let mass = change.mass.unwrap_or(traits.mass);
    let radius = change.radius.unwrap_or(old.radius);
    if change.mass.is_some() || change.radius.is_some() {
        check_size(world, mass, radius, old.is_fixed).map_err(|predicate| refusal(&predicate))?;
    }
    let velocity = change.velocity.map(|velocity| Vector::from_slice(&velocity));
    if old.is_fixed && velocity.is_some_and(|velocity| velocity != Vector::ZERO) {
        return Err(refusal("is fixed, so it cannot be given a velocity"));
    }
    let mut spot = None;
    if change.position.is_some() || radius > old.radius {
        let position = change.position.map_or(old.position, |point| Vector::from_slice(&point));
        let room = Room::holding(world, world.rules.collisions.is_some(), |other| other != slot);
        let free = room.without_traps().nearest_free(Ball { position, radius, ..old });
        let free = free.ok_or_else(|| refusal("finds no free spot"))?;
        refuse_coincidence(world, free, mass, Some(slot))?;
        spot = Some(free).filter(|&free| free != old.position);
    }

    disturb(world, slot);
    if let Some(spot) = spot {
        let wrapped = world.bodies.motion[slot].position;
        // A body that only gives way keeps its unwrapped path.
        let target = if change.position.is_some() { spot } else { wrapped + (spot - old.position) };
        put(world, slot, target);
    }
    world.bodies.traits[slot].mass = mass;
    let motion = &mut world.bodies.motion[slot];
    motion.radius = radius;
    motion.velocity = velocity.filter(|_| !traits.flags.is_immovable()).unwrap_or(motion.velocity);
    Ok(())
}

pub(super) fn hold<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    is_held: bool,
) -> Result<(), String> {
    let traits = world.bodies.traits[slot];
    if traits.flags.has(Flags::FIXED) {
        return Err(format!("{} is fixed, so it cannot be held", world.describe(traits.id)));
    }
    if traits.flags.has(Flags::HELD) != is_held {
        disturb(world, slot);
        world.bodies.traits[slot].flags.set(Flags::HELD, is_held);
        world.bodies.motion[slot].velocity = Vector::ZERO;
    }
    Ok(())
}

/// New random positions for the bodies that are neither fixed nor held. They keep their velocities.
pub(super) fn scatter<const D: usize>(world: &mut World<D>, key: Key) -> Result<(), String> {
    all_or_nothing(world, |world| {
        let stays = |slot: usize| world.bodies.traits[slot].flags.is_immovable();
        let mut room = Room::holding(world, world.rules.collisions.is_some(), stays);
        let mut slots = slots_in_id_order(world);
        slots.retain(|&slot| !stays(slot));
        slots.iter().for_each(|&slot| disturb(world, slot));
        let (region, mut random) = (bounding_region(world), Random::new(key, Purpose::Positions));
        setup::scatter(world, &mut room, slots.into_iter(), &region, &mut random)
    })
}

/// Moves each of these bodies, which are up to date, to its nearest free spot and takes that up.
pub(super) fn settle<const D: usize>(
    world: &mut World<D>,
    room: &mut Room<D>,
    slots: impl Iterator<Item = usize>,
) -> Result<(), String> {
    for slot in largest_first(world, slots).into_iter().map(|slot| slot as usize) {
        let spot = room.nearest_free(Ball::of(world, slot)).ok_or_else(|| {
            format!("{} finds no free spot", world.describe(world.bodies.traits[slot].id))
        })?;
        put(world, slot, spot);
        room.occupy(Ball::of(world, slot), slot);
    }
    Ok(())
}

/// Gives a body that is up to date a new position.
pub(super) fn put<const D: usize>(world: &mut World<D>, slot: usize, mut position: Vector<D>) {
    world.boundary.wrap(&mut position, &mut world.bodies.images[slot]);
    world.bodies.motion[slot].position = position;
}

/// Two points at one place would end the run with an infinite force; refusing lets it go on.
pub(super) fn refuse_coincidence<const D: usize>(
    world: &World<D>,
    position: Vector<D>,
    mass: f64,
    own_slot: Option<usize>,
) -> Result<(), String> {
    if !world.rules.gravity.is_some_and(|gravity| gravity.softening == 0.0) {
        return Ok(());
    }
    let mut slots = world.bodies.rows().iter().map(|&slot| slot as usize);
    let clash = slots.find(|&slot| {
        Some(slot) != own_slot
            && mass + world.bodies.traits[slot].mass > 0.0
            && world.motion_at(slot, world.time).position == position
    });
    clash.map_or(Ok(()), |slot| {
        let other = world.describe(world.bodies.traits[slot].id);
        Err(format!("{other} is at exactly that place, and gravity has no softening"))
    })
}
