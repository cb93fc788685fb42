//! Inputs that add bodies.

use reprise_formats::scenario::{Body, Group};

use super::bodies::{move_to_free_spots, refuse_coincidence};
use crate::math::Key;
use crate::setup::{
    FreeSpace, PendingGroup, Placement, add_body, check_size, find_bodies, new_body, reserve,
};
use crate::world::{Flags, World};

pub(super) fn body<const D: usize>(
    world: &mut World<D>,
    body: &Body,
    placement: &mut Placement<D>,
) -> Result<(), String> {
    let primary =
        body.orbit.as_ref().map(|orbit| find_bodies(world, &orbit.primary)).transpose()?;
    let mut new = new_body(world, body, &primary.unwrap_or_default())?;
    check_size(world, new.mass, new.radius, new.fixed)
        .map_err(|predicate| format!("the new body {predicate}"))?;
    if !placement.move_to_free_spot(world, &mut new) {
        return Err("there is no free spot for the new body".into());
    }
    refuse_coincidence(world, new.position, new.mass, None)?;
    reserve(world, 1)?;
    let slot = add_body(world, new)?;
    world.bodies.properties[slot].flags.set(Flags::HELD, body.held);
    Ok(())
}

pub(super) fn group<const D: usize>(
    world: &mut World<D>,
    group: &Group,
    key: Key,
    placement: &Placement<D>,
) -> Result<(), String> {
    PendingGroup::check_packing(world, group, key)?;
    world.add_all_or_none(|world| {
        reserve(world, group.count)?;
        let pending = PendingGroup::new(world, group, key)?;
        PendingGroup::pack(world, [&pending], &Default::default())?;
        let is_old = |slot| !pending.slots.contains(&slot);
        let extent =
            pending.extent().filter(|_| world.rules.has_bounces() && group.packing.is_none());
        let mut space = extent
            .and_then(|extent| placement.space_within(world, extent, pending.slots.start))
            .unwrap_or_else(|| FreeSpace::holding(world, world.rules.has_bounces(), is_old));
        if pending.has_positions() {
            move_to_free_spots(world, &mut space, pending.slots.clone())?;
        }
        pending.finish(world, &mut space)
    })
}
