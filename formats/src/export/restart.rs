//! A scenario that starts where a run is.

use super::Scene;
use crate::scenario::{Action, Body, BodyRef, Input, Layout, Scenario};
use crate::snapshot::{BodyId, Point};

pub struct Restart {
    pub scenario: Scenario,
    /// Later inputs that name by id a body that does not exist at the new start.
    pub inputs_left_out: usize,
}

/// Time and ids count from 0 again. The scripted inputs that are still to come are kept, and the
/// run lasts what is left of it, or as long again if nothing is.
pub fn restart(original: &Scenario, scene: Scene) -> Restart {
    let now = scene.bodies.time;
    let half_step = original.run.dt.unwrap_or(0.0) / 2.0;
    let mut scenario = Scenario {
        rules: scene.rules.clone(),
        bodies: (0..scene.bodies.len()).map(|row| body(scene, row)).collect(),
        groups: Vec::new(),
        inputs: Vec::new(),
        ..original.clone()
    };
    scenario.run.duration =
        original.run.duration.map(|end| if end - now > half_step { end - now } else { end });
    let scripted = original.inputs.iter().filter(|input| !input.interactive);
    scenario.inputs = scripted.filter_map(|input| shifted_input(input, now, half_step)).collect();
    let count = scenario.inputs.len();
    scenario.inputs.retain_mut(|input| match named_body(&mut input.action) {
        Some(BodyRef::Id(id)) => {
            scene.bodies.row_of(*id).map(|row| *id = BodyId(row as u32)).is_some()
        }
        _ => true,
    });
    Restart { inputs_left_out: count - scenario.inputs.len(), scenario }
}

fn body(scene: Scene, row: usize) -> Body {
    let bodies = scene.bodies;
    let point = |vector: &[f64]| -> Point {
        std::array::from_fn(|axis| vector.get(axis).copied().unwrap_or(0.0))
    };
    Body {
        name: scene.names.get(&bodies.ids[row]).cloned(),
        species: Some(scene.species(row).into()),
        mass: Some(bodies.masses[row]),
        radius: Some(bodies.radii[row]),
        position: point(bodies.position(row)),
        velocity: point(bodies.velocity(row).unwrap_or_default()),
        fixed: bodies.fixed[row],
        bounces: bodies.bounces[row],
        ..Body::default()
    }
}

/// An input with its times counted from `now`, unless it is all in the past.
fn shifted_input(input: &Input, now: f64, half_step: f64) -> Option<Input> {
    let mut time = input.time - now;
    if time < -half_step {
        let every = input.every?;
        time += ((-half_step - time) / every).ceil() * every;
    }
    let time = if time < 0.0 { 0.0 } else { time };
    let until = input.until.map(|until| until - now);
    until.is_none_or(|until| until >= time).then(|| Input { time, until, ..input.clone() })
}

fn named_body(action: &mut Action) -> Option<&mut BodyRef> {
    match action {
        Action::RemoveBody(body)
        | Action::SetBody { body, .. }
        | Action::Hold(body)
        | Action::Release(body) => Some(body),
        Action::SpawnBody(body) => body.orbit.as_mut().map(|orbit| &mut orbit.primary),
        Action::SpawnGroup(group) => match &mut group.layout {
            Layout::Disc { primary, .. } => Some(primary),
            _ => None,
        },
        _ => None,
    }
}
