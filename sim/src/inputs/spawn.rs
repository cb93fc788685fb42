//! Inputs that add bodies.

use reprise_formats::scenario::{Body, Group};

use super::all_or_nothing;
use super::bodies::{move_to_free_spots, refuse_coincidence};
use crate::math::Key;
use crate::setup::{
    FreeSpace, PendingGroup, add_body, check_size, find_bodies, move_to_free_spot, new_body,
    reserve,
};
use crate::world::{Flags, World};

pub(super) fn body<const D: usize>(world: &mut World<D>, body: &Body) -> Result<(), String> {
    let primary =
        body.orbit.as_ref().map(|orbit| find_bodies(world, &orbit.primary)).transpose()?;
    let mut new = new_body(world, body, &primary.unwrap_or_default())?;
    check_size(world, new.mass, new.radius, new.fixed)
        .map_err(|predicate| format!("the new body {predicate}"))?;
    if !move_to_free_spot(world, &mut new) {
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
) -> Result<(), String> {
    PendingGroup::check_packing(world, group, key)?;
    all_or_nothing(world, |world| {
        reserve(world, group.count)?;
        let pending = PendingGroup::new(world, group, key)?;
        let is_old = |slot| !pending.slots.contains(&slot);
        let mut space = FreeSpace::holding(world, world.rules.has_bounces(), is_old);
        if pending.has_positions() {
            move_to_free_spots(world, &mut space, pending.slots.clone())?;
        }
        pending.finish(world, &mut space)
    })
}
