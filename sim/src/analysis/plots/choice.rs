//! Which plots a scene can have, and which it opens with.

use reprise_formats::scenario::view::Plot;
use reprise_formats::scenario::{Action, CollisionMode, Input, Rules, Wall};
use reprise_formats::snapshot::Snapshot;

use super::quantities::thermal_rows;
use crate::replay::SMALL_SCENE;

/// Fewer bodies have no distribution worth the name.
const LEAST_GAS: usize = 50;
/// Velocities come from a replay, which a larger scene should not start unasked.
const LARGEST_GAS: usize = 50_000;

pub fn is_of_body(plot: Plot) -> bool {
    matches!(plot, Plot::Position | Plot::Velocity | Plot::Acceleration | Plot::Orbit)
}

pub fn is_over_time(plot: Plot) -> bool {
    !matches!(plot, Plot::Orbit | Plot::Speeds)
}

/// Why a plot is empty under these rules, if it is.
pub fn why_not(plot: Plot, rules: &Rules, dimensions: usize) -> Option<&'static str> {
    let is_closed = rules.boundary.is_some_and(|it| !it.walls[..dimensions].contains(&Wall::Open));
    match plot {
        Plot::Orbit if rules.gravity.is_none() => Some("An orbit needs gravity"),
        Plot::Orbit if dimensions == 4 => Some("An orbit needs 2 or 3 dimensions"),
        Plot::Pressure if !is_closed => Some("A pressure needs a closed boundary"),
        _ => None,
    }
}

/// For a run that starts with these rules and bodies.
pub fn suitable(rules: &Rules, bodies: &Snapshot, inputs: &[Input]) -> Vec<Plot> {
    let (is_small, is_life) = (bodies.len() <= SMALL_SCENE, rules.life.is_some());
    let has_force = rules.has_driving_force() || rules.has_stepped_force();
    let is_gas = rules.has_bounces()
        && !has_force
        && (LEAST_GAS..=LARGEST_GAS).contains(&thermal_rows(bodies).count());
    let changes_count = |input: &Input| {
        use Action::{RemoveBody, RemoveSpecies, SpawnBody, SpawnGroup};
        matches!(input.action, SpawnBody(_) | SpawnGroup(_) | RemoveBody(_) | RemoveSpecies { .. })
    };
    let has_counts = is_life
        || rules
            .collisions
            .is_some_and(|it| it.mode == CollisionMode::Merge || it.max_bounces.is_some())
        || rules.boundary.is_some_and(|it| it.walls[..bodies.dimensions].contains(&Wall::Remove))
        || !rules.zones.is_empty()
        || rules.attractors.iter().any(|attractor| attractor.radius > 0.0)
        || inputs.iter().any(changes_count);
    [
        (Plot::Orbit, bodies.len() <= LARGEST_GAS),
        (Plot::Position, true),
        (Plot::Velocity, is_small),
        (Plot::Acceleration, is_small && has_force),
        (Plot::Speeds, is_gas),
        (Plot::Temperature, is_gas),
        (Plot::Pressure, is_gas),
        (Plot::Energy, !is_gas),
        (Plot::Momentum, !is_gas && !is_life && rules.field.is_none()),
        (Plot::Counts, has_counts),
    ]
    .into_iter()
    .filter(|&(plot, suits)| suits && why_not(plot, rules, bodies.dimensions).is_none())
    .map(|(plot, _)| plot)
    .collect()
}
