//! From a scenario to a world.

mod ball;
mod body;
mod center;
mod defaults;
mod free_space;
mod group;
mod kepler;
mod lattice;
pub(crate) mod matrix;
mod memory;
mod occupancy;
pub mod orbit;
mod packing;
mod placement;
mod plummer;
mod relax;
mod sizes;
mod start;
mod uniform;
mod velocities;

use std::collections::BTreeMap;

pub(crate) use ball::Ball;
pub(crate) use body::{
    add_body, check_size, find_bodies, find_body, new_body, reserve, species_id,
};
pub(crate) use free_space::{FreeSpace, largest_first};
pub(crate) use group::PendingGroup;
pub(crate) use placement::{Arrival, Census, Finder, Placement};
use reprise_formats::scenario::{BodyRef, Layout, Scenario};
pub(crate) use start::DEEPEST_CONTACT;
pub(crate) use uniform::{bounding_region, scatter};

use crate::error::Error;
use crate::machine::Cancellation;
use crate::math::{Key, Purpose, Random};
use crate::world::{Flags, World};

/// The world at time 0, and the scenario with every default but `rest_speed` resolved. Placing
/// bodies fails once the cancellation is set.
pub(crate) fn build<const D: usize>(
    scenario: &Scenario,
    cancellation: &Cancellation,
) -> Result<(World<D>, Scenario), Error> {
    let key = |number: usize| Key::Group { seed: scenario.seed, number: number as u64 };
    let label = |number: usize| move |reason: String| format!("group.{number}: {reason}");
    let mut rules = scenario.rules.clone();
    matrix::generate(&mut rules, &mut Random::new(key(0), Purpose::Matrix));
    let mut world = World::new(rules);
    (world.physics, world.seed) = (scenario.run.physics(), scenario.seed);

    let mut populate = || -> Result<(), String> {
        for (number, group) in scenario.groups.iter().enumerate() {
            PendingGroup::check_packing(&world, group, key(number)).map_err(label(number))?;
        }
        let counts = scenario.groups.iter().map(|group| group.count);
        let count = counts.fold(scenario.bodies.len(), usize::saturating_add);
        memory::check::<D>(&world.rules, count)?;
        reserve(&mut world, count)?;
        add_bodies(&mut world, scenario)?;
        let mut pending_groups: Vec<(usize, PendingGroup)> = Vec::new();
        for (number, group) in scenario.groups.iter().enumerate() {
            if let Layout::Orbits { .. } = group.layout {
                for (_, earlier) in &pending_groups {
                    earlier.check_orbits_about(&world, group).map_err(label(number))?;
                }
            }
            pending_groups.push((
                number,
                PendingGroup::new(&mut world, group, key(number)).map_err(label(number))?,
            ));
        }
        // Given positions are occupied before random ones are drawn, and large bodies before small.
        let mut space = start::check(&world)?;
        space.cancellation = Some(cancellation.clone());
        pending_groups.sort_by(|(_, a), (_, b)| b.largest_radius.total_cmp(&a.largest_radius));
        // Groups with a packing come last and together, since they can make room for each other.
        let (packed, others): (Vec<_>, Vec<_>) =
            pending_groups.into_iter().partition(|(_, it)| it.is_relaxed());
        for (number, pending) in others {
            pending.finish(&mut world, &mut space).map_err(label(number))?;
        }
        if let Some(&(first, _)) = packed.first() {
            PendingGroup::pack(&mut world, packed.iter().map(|(_, it)| it), cancellation)
                .map_err(label(first))?;
        }
        for (number, pending) in packed {
            pending.finish(&mut world, &mut space).map_err(label(number))?;
        }
        start::start_growth(&mut world)
    };
    populate().map_err(Error::Refused)?;
    let rules = world.rules.clone();
    // It is done once, so a scenario that is exported later must not ask for it again.
    if world.rules.gravity.as_mut().is_some_and(|gravity| std::mem::take(&mut gravity.center)) {
        center::move_to_center_of_mass(&mut world)
            .map_err(|reason| Error::Refused(format!("gravity.center: {reason}")))?;
    }

    let record = defaults::record(&world, scenario);
    let resolved = Scenario { record, rules, ..scenario.clone() };
    Ok((world, resolved))
}

fn add_bodies<const D: usize>(world: &mut World<D>, scenario: &Scenario) -> Result<(), String> {
    let mut slots_by_name = BTreeMap::new();
    for (number, body) in scenario.bodies.iter().enumerate() {
        let slot_of = |primary: &BodyRef| match primary {
            BodyRef::Name(name) => slots_by_name.get(name).copied(),
            BodyRef::Id(id) => world.bodies.slot_of(*id),
        };
        let primary: Option<Vec<usize>> =
            body.orbit.iter().flat_map(|orbit| &orbit.primary).map(slot_of).collect();
        let primary = primary
            .ok_or_else(|| format!("body.{number}: list a primary before what orbits it"))?;
        let new =
            new_body(world, body, &primary).map_err(|reason| format!("body.{number}: {reason}"))?;
        let slot = add_body(world, new)?;
        world.bodies.properties[slot].flags.set(Flags::HELD, body.held);
        slots_by_name.extend(body.name.as_ref().map(|name| (name, slot)));
    }
    Ok(())
}
