//! Inputs that change the rules.

use reprise_formats::scenario::{Rules, Run, Species};

use super::bodies::{separate, set_position};
use super::{all_or_nothing, restart_flight, slots_in_id_order};
use crate::flight::check_respawn_points;
use crate::math::{Key, Purpose, Random};
use crate::setup::{Ball, FreeSpace, check_size, matrix};
use crate::world::{Flags, World};

/// A body that is brought inside lands a random distance from the wall, up to this fraction of the
/// width, so that those from beyond a corner do not all land on one point.
const JUST_INSIDE: f64 = 1e-3;

pub(super) fn add_species<const D: usize>(
    world: &mut World<D>,
    species: &Species,
    key: Key,
) -> Result<(), String> {
    let mut rules = world.rules.with_species(species).map_err(|error| error.0)?;
    check_new_rules(world, &rules)?;
    matrix::draw_newest(&mut rules, &mut Random::new(key, Purpose::Matrix));
    world.set_rules(rules);
    Ok(())
}

pub(super) fn set<const D: usize>(
    world: &mut World<D>,
    setting: &str,
    value: &toml::Value,
    run: &Run,
    key: Key,
) -> Result<(), String> {
    let mut rules = world.rules.with_setting(setting, value, run, D).map_err(|error| error.0)?;
    check_new_rules(world, &rules).map_err(|reason| format!("cannot set {setting}: {reason}"))?;
    matrix::generate(&mut rules, &mut Random::new(key, Purpose::Matrix));
    let starts_bouncing = rules.has_bounces() && !world.rules.has_bounces();
    if rules.has_heat_bath()
        && let Some((_, body)) =
            world.bodies.iter().find(|(_, it)| it.mass == 0.0 && !it.flags.has(Flags::FIXED))
    {
        let body = world.describe(body.id);
        return Err(format!("cannot set {setting}: {body} has no mass, which a temperature needs"));
    }
    if rules.boundary != world.rules.boundary || rules.walls != world.rules.walls || starts_bouncing
    {
        return all_or_nothing(world, |world| refit(world, rules, key))
            .map_err(|reason| format!("cannot set {setting}: {reason}"));
    }
    // Contacts are predicted from each body's last event, when a new zone or rule was not yet
    // there.
    if rules.field != world.rules.field
        || rules.zones != world.rules.zones
        || rules.attractors != world.rules.attractors
        || rules.collisions != world.rules.collisions
        || rules.growth != world.rules.growth
    {
        slots_in_id_order(world).into_iter().for_each(|slot| restart_flight(world, slot));
    }
    let has_new_times =
        rules.thermostat.map(|it| it.rate) != world.rules.thermostat.map(|it| it.rate);
    world.set_rules(rules);
    for slot in slots_in_id_order(world).into_iter().filter(|_| has_new_times) {
        world.draw_thermostat_time(slot);
    }
    Ok(())
}

fn check_new_rules<const D: usize>(world: &World<D>, rules: &Rules) -> Result<(), String> {
    if rules.gravity.is_some_and(|gravity| gravity.center) {
        return Err("gravity.center acts only at the start of a run".into());
    }
    check_respawn_points::<D>(rules, world.physics)
}

/// Adopts rules under which bodies may be outside or overlapping, and moves those that are.
fn refit<const D: usize>(world: &mut World<D>, rules: Rules, key: Key) -> Result<(), String> {
    let slots = slots_in_id_order(world);
    slots.iter().for_each(|&slot| restart_flight(world, slot));
    let old_period = world.boundary.period;
    world.set_rules(rules);

    let mut space = FreeSpace::empty(world, world.rules.has_bounces()).without_absorbers();
    let mut random = Random::new(key, Purpose::Positions);
    let (mut staying, mut moving) = (Vec::new(), Vec::new());
    for slot in slots {
        let (ball, properties) = (Ball::of(world, slot), world.bodies.properties[slot]);
        check_size(world, properties.mass, ball.radius, ball.is_fixed)
            .map_err(|predicate| format!("{} {predicate}", world.describe(properties.id)))?;
        let position = space.brought_inside(ball, JUST_INSIDE * (1.0 - random.unit()));
        set_position(world, slot, position);
        // Crossings that were counted with another period have no meaning.
        for axis in (0..D).filter(|&axis| world.boundary.period[axis] != old_period[axis]) {
            world.bodies.images[slot][axis] = 0;
        }
        if properties.flags.has(Flags::FIXED) {
            space.occupy(Ball::of(world, slot), slot);
        } else if world.bodies.motion[slot].position == ball.position {
            staying.push(slot);
        } else {
            moving.push(slot);
        }
    }
    separate(world, &mut space, staying, moving)
}
