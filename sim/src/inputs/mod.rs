//! Applying inputs to a world.

mod bodies;
mod scope;
mod settings;
mod spawn;
mod surprises;

use reprise_formats::scenario::{Action, Run};
use reprise_formats::snapshot::{BodyId, Happening, RemovalCause};
pub(crate) use scope::Scope;
pub(crate) use surprises::{SpeciesSizes, dropped_repeats};

use crate::error::Error;
use crate::math::Key;
use crate::setup::{Placement, find_body, species_id};
use crate::world::{Flags, World};

/// Applies an action as of `world.time`, and lists the spawns and removals in `happenings`.
/// `seed` and `serial` key its random numbers. An error leaves the world as it was.
pub(crate) fn apply<const D: usize>(
    world: &mut World<D>,
    action: &Action,
    run: &Run,
    (seed, serial): (u64, u64),
    placement: &mut Placement<D>,
    happenings: &mut Vec<Happening>,
) -> Result<(), Error> {
    let (key, first_new) = (Key::Input { seed, serial }, world.next_id);
    let mut act = || match action {
        Action::SpawnBody(body) => spawn::body(world, body, placement),
        Action::SpawnGroup(group) => spawn::group(world, group, key, placement),
        Action::RemoveBody(body) => {
            let slot = find_body(world, body)?;
            remove(world, &[slot], happenings);
            Ok(())
        }
        Action::RemoveSpecies { species, count } => {
            let species = species_id(&world.rules, species)?;
            let mut slots = slots_in_id_order(world);
            slots.retain(|&slot| world.bodies.properties[slot].species == species);
            let kept = count.map_or(0, |count| slots.len().saturating_sub(count));
            remove(world, &slots[kept..], happenings);
            Ok(())
        }
        &Action::SetBody { ref body, position, velocity, mass, radius } => {
            let slot = find_body(world, body)?;
            bodies::set(world, slot, bodies::Change { position, velocity, mass, radius }, placement)
        }
        Action::SetMass { species, mass } => {
            bodies::set_mass(world, species_id(&world.rules, species)?, *mass)
        }
        Action::Hold(body) => bodies::hold(world, find_body(world, body)?, true),
        Action::Release(body) => bodies::hold(world, find_body(world, body)?, false),
        Action::Scatter => bodies::scatter(world, key),
        &Action::Perturb { distance, seed: own } => {
            bodies::perturb(world, distance, Key::Input { seed: own.unwrap_or(seed), serial })
        }
        Action::Configure(_) => unreachable!("the engine applies it"),
        Action::AddSpecies(species) => settings::add_species(world, species, key),
        Action::Set { key: setting, value } => settings::set(world, setting, value, run, key),
    };
    act().map_err(Error::Refused)?;
    happenings.extend((first_new..world.next_id).map(|id| Happening::Spawn { body: BodyId(id) }));
    Ok(())
}

fn remove<const D: usize>(world: &mut World<D>, slots: &[usize], happenings: &mut Vec<Happening>) {
    for &slot in slots {
        let body = world.bodies.properties[slot].id;
        happenings.push(Happening::Remove { body, cause: RemovalCause::Input });
        world.book_supports(slot);
        world.bodies.remove(slot);
    }
    world.bodies.drop_removed_rows();
}

fn slots_in_id_order<const D: usize>(world: &World<D>) -> Vec<usize> {
    world.bodies.rows().iter().map(|&slot| slot as usize).collect()
}

/// Makes a change that may fail part-way, and undoes it if it does.
fn all_or_nothing<const D: usize>(
    world: &mut World<D>,
    change: impl FnOnce(&mut World<D>) -> Result<(), String>,
) -> Result<(), String> {
    let before = world.clone();
    change(world).inspect_err(|_| *world = before)
}

/// Makes now the time of a body's last event, and forgets its contacts and its sleep.
fn restart_flight<const D: usize>(world: &mut World<D>, slot: usize) {
    world.bring_up_to_date(slot);
    world.bodies.clear_history(slot);
    world.draw_thermostat_time(slot);
    let flags = &mut world.bodies.properties[slot].flags;
    flags.set(Flags::RESTING, false);
    flags.set(Flags::STRUCK, false);
    flags.set(Flags::ASLEEP, false);
}
