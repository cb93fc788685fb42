//! A scenario that starts where a run is.

mod inputs;
mod timing;

use toml::Value;

use super::Scene;
use crate::import::ListedBody;
use crate::scenario::{Action, Body, Group, Input, Layout, Scenario, Segments};
use crate::snapshot::{BodyId, Point};
use timing::Clock;

/// More bodies than this are written as CSV, since parsed TOML takes far more memory.
const MAX_BODY_TABLES: usize = 100_000;

/// What the future of a run depends on, besides its scenario and a [`Scene`].
#[derive(Clone, Debug, Default)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct EngineState {
    /// Ascending. A snapshot does not tell them from fixed bodies.
    pub held: Vec<BodyId>,
    pub next_id: u32,
    pub inputs_applied: u64,
    /// Later than the present, once the inputs of this instant are applied.
    pub next_input_time: f64,
    /// As a share of the present radii, unless the growth has ended.
    pub growth_rate: Option<f64>,
}

pub struct Restart {
    pub scenario: Scenario,
    /// Later inputs that could never be applied, such as those for a body that is gone.
    pub inputs_left_out: usize,
}

/// Time and ids count from 0 again. The scripted inputs that are still to come are kept, and the
/// run lasts what is left of it, or as long again if nothing is.
pub fn restart(original: &Scenario, scene: Scene, engine: &EngineState) -> Restart {
    let new_id = |id: BodyId| match id.0.checked_sub(engine.next_id) {
        Some(spawns_before) => spawns_before.checked_add(scene.bodies.len() as u32).map(BodyId),
        None => scene.bodies.row_of(id).map(|row| BodyId(row as u32)),
    };
    let segments = Segments::of(original);
    let in_force = *segments.before(engine.next_input_time);
    let mut scenario = Scenario {
        run: in_force.run,
        record: in_force.record,
        name: original.name.clone(),
        rules: scene.rules.clone(),
        bodies: (0..scene.bodies.len()).map(|row| body(scene, row, engine)).collect(),
        groups: Vec::new(),
        inputs: Vec::new(),
        view: renumbered_view(&original.view, new_id),
        ..*original
    };
    scenario
        .rules
        .growth
        .iter_mut()
        .for_each(|growth| growth.rate = engine.growth_rate.unwrap_or(0.0));
    let clock =
        Clock::new(original, segments, &scenario, scene.bodies.time, engine.next_input_time);
    let scripted = original.inputs.iter().filter(|input| !input.interactive);
    scenario.run.duration = clock.duration(scripted.clone(), engine.next_input_time);
    scenario.inputs =
        scripted.flat_map(|input| clock.shifted(input, engine.next_input_time)).collect();
    let count = scenario.inputs.len();
    inputs::renumber(&mut scenario.inputs, new_id);
    inputs::keep_applicable(&mut scenario);
    let is_random = scenario.inputs.iter().any(may_draw_random_numbers);
    scenario.run.inputs_before = if is_random { engine.inputs_applied } else { 0 };
    if scenario.bodies.len() > MAX_BODY_TABLES {
        list_as_csv(&mut scenario);
    }
    Restart { inputs_left_out: count - scenario.inputs.len(), scenario }
}

fn body(scene: Scene, row: usize, engine: &EngineState) -> Body {
    let bodies = scene.bodies;
    let point = |vector: &[f64]| -> Point {
        std::array::from_fn(|axis| vector.get(axis).copied().unwrap_or(0.0))
    };
    let held = engine.held.binary_search(&bodies.ids[row]).is_ok();
    Body {
        name: scene.names.get(&bodies.ids[row]).cloned(),
        species: Some(scene.species(row).into()),
        mass: Some(bodies.masses[row]),
        radius: Some(bodies.radii[row]),
        position: point(bodies.position(row)),
        velocity: point(bodies.velocity(row).unwrap_or_default()),
        fixed: bodies.fixed[row] && !held,
        held,
        bounces: bodies.bounces[row],
        ..Body::default()
    }
}

/// Moves the bodies after the last held one into a group, which keeps their ids.
fn list_as_csv(scenario: &mut Scenario) {
    let first = scenario.bodies.iter().rposition(|body| body.held).map_or(0, |last| last + 1);
    let listed =
        |Body { name, species, mass, radius, position, velocity, fixed, bounces, .. }| ListedBody {
            name,
            species,
            mass,
            radius,
            position,
            velocity,
            fixed,
            bounces,
            ..ListedBody::default()
        };
    let bodies: Vec<ListedBody> = scenario.bodies.drain(first..).map(listed).collect();
    let (count, layout) = (bodies.len(), Layout::File { bodies: bodies.into() });
    scenario.groups.push(Group { count, layout, ..Group::default() });
}

fn may_draw_random_numbers(input: &Input) -> bool {
    matches!(
        input.action,
        Action::SpawnGroup(_)
            | Action::Scatter
            | Action::Perturb { .. }
            | Action::AddSpecies(_)
            | Action::Set { .. }
    )
}

/// The view, following and aiming at the same bodies if they are still there.
fn renumbered_view(view: &toml::Table, new_id: impl Fn(BodyId) -> Option<BodyId>) -> toml::Table {
    let renumbered = |(key, value): (&String, &Value)| match (key.as_str(), value) {
        ("follow" | "cue", &Value::Integer(id)) => {
            Some((key.clone(), new_id(BodyId(id.try_into().ok()?))?.0.into()))
        }
        _ => Some((key.clone(), value.clone())),
    };
    view.iter().filter_map(renumbered).collect()
}
