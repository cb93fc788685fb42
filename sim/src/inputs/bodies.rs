//! Inputs that move or change bodies.

use reprise_formats::snapshot::{Point, SpeciesId};

use super::{all_or_nothing, restart_flight, slots_in_id_order};
use crate::math::{Key, Purpose, Random, Vector};
use crate::setup::{
    self, Arrival, Ball, Census, DEEPEST_CONTACT, FreeSpace, Placement, bounding_region,
    check_size, largest_first,
};
use crate::world::{Flags, World};

pub(super) struct Change {
    pub position: Option<Point>,
    pub velocity: Option<Point>,
    pub mass: Option<f64>,
    pub radius: Option<f64>,
}

/// A body that is moved or grown into another, or into a wall, goes to the nearest free spot. A
/// held one stays at rest.
pub(super) fn set<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    change: Change,
    placement: &mut Placement<D>,
) -> Result<(), String> {
    let (properties, old) = (world.bodies.properties[slot], Ball::of(world, slot));
    let refusal = |predicate: &str| format!("{} {predicate}", world.describe(properties.id));
    let mass = change.mass.unwrap_or(properties.mass);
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
        let ball = Ball { position, radius, ..old };
        let free = placement.nearest_free(world, Arrival { ball, mass, slot: Some(slot) });
        let free = free.ok_or_else(|| refusal("finds no free spot"))?;
        refuse_coincidence(world, free, mass, Some(slot))?;
        spot = Some(free).filter(|&free| free != old.position);
    }

    restart_flight(world, slot);
    if let Some(spot) = spot {
        let wrapped = world.bodies.motion[slot].position;
        // A body that is only pushed aside keeps its count of periodic crossings.
        let target = if change.position.is_some() { spot } else { wrapped + (spot - old.position) };
        set_position(world, slot, target);
    }
    world.bodies.properties[slot].mass = mass;
    if radius != old.radius {
        *placement.census = Census::default();
    }
    let motion = &mut world.bodies.motion[slot];
    motion.radius = radius;
    motion.velocity = velocity.filter(|_| !properties.flags.is_pinned()).unwrap_or(motion.velocity);
    Ok(())
}

pub(super) fn set_mass<const D: usize>(
    world: &mut World<D>,
    species: SpeciesId,
    mass: f64,
) -> Result<(), String> {
    let mut rules = world.rules.clone();
    let kind = &mut rules.species[species.index()];
    check_size(world, mass, 0.0, false)
        .map_err(|predicate| format!("species {:?} {predicate}", kind.name))?;
    (kind.mass, kind.density) = (Some(mass), None);
    world.set_rules(rules);
    for slot in slots_in_id_order(world) {
        if world.bodies.properties[slot].species == species {
            restart_flight(world, slot);
            world.bodies.properties[slot].mass = mass;
        }
    }
    Ok(())
}

pub(super) fn hold<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    is_held: bool,
) -> Result<(), String> {
    let properties = world.bodies.properties[slot];
    if properties.flags.has(Flags::FIXED) {
        return Err(format!("{} is fixed, so it cannot be held", world.describe(properties.id)));
    }
    if properties.flags.has(Flags::HELD) != is_held {
        restart_flight(world, slot);
        world.bodies.properties[slot].flags.set(Flags::HELD, is_held);
        world.bodies.motion[slot].velocity = Vector::ZERO;
    }
    Ok(())
}

/// New random positions for the bodies that are neither fixed nor held. They keep their velocities.
pub(super) fn scatter<const D: usize>(world: &mut World<D>, key: Key) -> Result<(), String> {
    all_or_nothing(world, |world| {
        let stays = |slot: usize| world.bodies.properties[slot].flags.is_pinned();
        let mut space = FreeSpace::holding(world, world.rules.collisions.is_some(), stays);
        let mut slots = slots_in_id_order(world);
        slots.retain(|&slot| !stays(slot));
        slots.iter().for_each(|&slot| restart_flight(world, slot));
        let (region, mut random) = (bounding_region(world), Random::new(key, Purpose::Positions));
        setup::scatter(world, &mut space, slots.into_iter(), &region, &mut random)
    })
}

/// Moves each body that is neither fixed nor held by `distance`, in a direction of its own.
pub(super) fn perturb<const D: usize>(
    world: &mut World<D>,
    distance: f64,
    key: Key,
) -> Result<(), String> {
    all_or_nothing(world, |world| {
        let stays = |slot: usize| world.bodies.properties[slot].flags.is_pinned();
        let mut space =
            FreeSpace::holding(world, world.rules.has_bounces(), stays).without_absorbers();
        let mut slots = slots_in_id_order(world);
        slots.retain(|&slot| !stays(slot));
        slots.iter().for_each(|&slot| restart_flight(world, slot));
        let reach = |slot: usize| world.bodies.motion[slot].position.norm();
        let farthest = slots.iter().copied().max_by(|&a, &b| reach(a).total_cmp(&reach(b)));
        let farthest = farthest.ok_or("there is no free body to perturb")?;
        if distance < f64::EPSILON * reach(farthest) {
            return Err(format!(
                "a perturbation of {distance:e} is lost in the round-off of the position of {}, \
                 which is {:.1e}",
                world.describe(world.bodies.properties[farthest].id),
                f64::EPSILON * reach(farthest)
            ));
        }
        let mut random = Random::new(key, Purpose::Directions);
        for &slot in &slots {
            let (start, step) = (world.bodies.motion[slot].position, random.direction() * distance);
            let mut ends = [start + step, start - step].into_iter();
            let position = ends.find(|&end| !world.walls.separates(start, end)).unwrap_or(start);
            let position = space.brought_inside(Ball::of(world, slot).at(position), 0.0);
            set_position(world, slot, position);
        }
        separate(world, &mut space, slots, Vec::new())
    })
}

/// Occupies the places of the bodies in `staying`, the largest first. Those that overlap another or a wall,
/// and those in `moving`, go to their nearest free spots.
pub(super) fn separate<const D: usize>(
    world: &mut World<D>,
    space: &mut FreeSpace<D>,
    staying: Vec<usize>,
    mut moving: Vec<usize>,
) -> Result<(), String> {
    for slot in largest_first(world, staying.into_iter()).into_iter().map(|slot| slot as usize) {
        let ball = Ball::of(world, slot);
        if space
            .overlapping(ball, DEEPEST_CONTACT)
            .or(space.wall_at(ball, DEEPEST_CONTACT))
            .is_some()
        {
            moving.push(slot);
        } else {
            space.occupy(ball, slot);
        }
    }
    move_to_free_spots(world, space, moving.into_iter())
}

/// Moves each of these bodies, which must be up to date, to its nearest free spot and occupies
/// that.
pub(super) fn move_to_free_spots<const D: usize>(
    world: &mut World<D>,
    space: &mut FreeSpace<D>,
    slots: impl Iterator<Item = usize>,
) -> Result<(), String> {
    for slot in largest_first(world, slots).into_iter().map(|slot| slot as usize) {
        let spot = space.nearest_free(Ball::of(world, slot)).ok_or_else(|| {
            format!("{} finds no free spot", world.describe(world.bodies.properties[slot].id))
        })?;
        set_position(world, slot, spot);
        space.occupy(Ball::of(world, slot), slot);
    }
    Ok(())
}

/// Gives a body that is up to date a new position.
pub(super) fn set_position<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    mut position: Vector<D>,
) {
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
            && mass + world.bodies.properties[slot].mass > 0.0
            && world.motion_at(slot, world.time).position == position
    });
    clash.map_or(Ok(()), |slot| {
        let other = world.describe(world.bodies.properties[slot].id);
        Err(format!("{other} is at exactly that place, and gravity has no softening"))
    })
}
