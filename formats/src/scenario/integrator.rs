//! Which rules each integrator takes.

use super::choices::{INTEGRATORS, word_for};
use super::fault::{Checked, Fault};
use super::{GravityMethod, Integrator, Rules, Run, Wall};

/// The table of the first rule that is on, other than gravity and the field.
fn beyond_gravity(rules: &Rules, walls: &[Wall]) -> Option<&'static str> {
    let contacts = [
        ("collisions", rules.collisions.is_some()),
        ("boundary", walls.iter().any(|&wall| wall != Wall::Open)),
        ("wall", !rules.walls.is_empty()),
        ("thermostat", rules.thermostat.is_some()),
        ("zone", !rules.zones.is_empty()),
    ];
    let contacts = contacts.into_iter().filter_map(|(table, is_on)| is_on.then_some(table));
    contacts.chain(rules.stepped_forces()).find(|&table| table != "gravity")
}

pub(super) fn suits(integrator: Integrator, rules: &Rules, walls: &[Wall]) -> Checked<()> {
    let name = word_for(integrator, INTEGRATORS);
    let refuse = |reason: String| Fault::sentence(format!("the integrator {name:?} {reason}"));
    if integrator == Integrator::Yoshida4
        && let Some(table) = beyond_gravity(rules, walls)
    {
        let reason = format!("takes only gravity and a field, not [{table}]; use \"leapfrog\"");
        return Err(refuse(reason).at(table));
    }
    if !integrator.has_adaptive_steps() {
        return Ok(());
    }
    if rules.collisions.is_some_and(|collisions| collisions.sleep) {
        let reason = "does not let bodies sleep; use \"leapfrog\"";
        return Err(refuse(reason.to_owned()).under("collisions.sleep"));
    }
    let in_flight =
        [("growth", rules.growth.is_some()), ("thermostat", rules.thermostat.is_some())];
    let in_flight = in_flight.into_iter().filter_map(|(table, is_on)| is_on.then_some(table));
    let stepped = rules.stepped_forces().filter(|table| ["life", "friction"].contains(table));
    if let Some(table) = stepped.chain(in_flight).next() {
        return Err(refuse(format!("does not take [{table}]; use \"leapfrog\"")).at(table));
    }
    if walls.contains(&Wall::Periodic) && rules.gravity.is_none() {
        let reason = "does not take periodic walls; use \"leapfrog\"";
        return Err(refuse(reason.to_owned()).under("boundary.walls"));
    }
    if rules.gravity.is_some_and(|gravity| gravity.method == GravityMethod::Tree) {
        let reason = "needs smooth forces, which a tree does not give; use the method \"direct\", or \
                      the integrator \"leapfrog\"";
        return Err(refuse(reason.to_owned()).under("gravity.method"));
    }
    Ok(())
}

/// Checks that an input may change the rules from `old` to `new`.
pub(super) fn allows_input(run: &Run, old: &Rules, new: &Rules, dimensions: usize) -> Checked<()> {
    let first = |rules: &Rules| beyond_gravity(rules, rules.boundary_walls(dimensions));
    match (first(old), first(new)) {
        (None, Some(table))
            if run.integrator == Integrator::Adaptive
                && !run.physics().lets_inputs_add_contacts_to_adaptive() =>
        {
            Err(Fault::sentence(format!(
                "under physics version {}, the integrator \"adaptive\" takes [{table}] only from \
                 the start",
                run.physics()
            )))
        }
        _ => Ok(()),
    }
}
