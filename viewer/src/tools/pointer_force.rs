//! A force that goes with the pointer, or with the camera. It is one or two attractors,
//! which inputs move.

use std::sync::Arc;

use reprise_formats::scenario::{Attractor, Rules, Scenario};
use reprise_formats::snapshot::Point;
use toml::{Table, Value};

use super::controls::Controls;
use super::life::set;
use crate::live::InputSender;
use crate::scene::frame::Frame;
use crate::scene::scene_view::SceneView;

/// In units of the scene's size and of a second on the clock.
const STRENGTH: f64 = 0.08;
const REACH: f64 = 0.2;
/// Within this, an opposite force cancels the attraction, which would fling particles through its
/// centre.
const CORE: f64 = 0.06;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Off,
    Attract,
    Repel,
}

#[derive(Default)]
pub struct PointerForce {
    /// While playing live, what the user wants. Anywhere else, the frame says what there is.
    chosen: Option<Mode>,
    /// The choice has started a fork, and goes on in that.
    is_forking: bool,
    /// The choice has made no input yet.
    is_new: bool,
    /// What was last sent; empty once it has been taken away.
    placed: Option<Vec<Attractor>>,
}

impl PointerForce {
    pub fn mode(&self, scene: &SceneView, inputs: &InputSender) -> Mode {
        self.chosen.unwrap_or_else(|| match parts(scene, inputs).1.first() {
            None => Mode::Off,
            Some(attractor) if attractor.strength > 0.0 => Mode::Attract,
            Some(_) => Mode::Repel,
        })
    }

    pub fn choose(&mut self, mode: Mode, inputs: &mut InputSender) {
        self.is_forking = !inputs.is_live();
        inputs.go_live();
        (self.chosen, self.is_new) = (Some(mode), true);
    }

    pub fn switch_recording(&mut self) {
        if !std::mem::take(&mut self.is_forking) {
            *self = Self::default();
        }
    }

    pub fn update(&mut self, scene: &SceneView, controls: &Controls, inputs: &mut InputSender) {
        if !inputs.is_live() {
            return *self = Self::default();
        }
        // While a take opens, the frame is still that of the one before.
        if inputs.live().is_opening() || scene.frame().rules.life.is_none() {
            return;
        }
        let (mode, (own, present)) = (self.mode(scene, inputs), parts(scene, inputs));
        self.chosen = Some(mode);
        let wanted =
            position(mode, scene, controls).map_or(Vec::new(), |at| attractors(mode, at, scene));
        let placed = self.placed.get_or_insert(present);
        if *placed != wanted && (self.is_new || inputs.playback.timeline.is_playing) {
            let dimensions = scene.frame().bodies.dimensions;
            let all: Vec<Value> =
                own.iter().chain(&wanted).map(|it| to_toml(it, dimensions)).collect();
            match std::mem::take(&mut self.is_new) {
                true => inputs.act(set("attractor", all)),
                false => inputs.follow(set("attractor", all)),
            }
            *placed = wanted;
        }
    }
}

/// The frame without the pointer's force, which is no part of the scene to save.
pub fn without_force(scene: &SceneView, scenario: Option<&Scenario>) -> Frame {
    let (mut frame, size) = (scene.frame().clone(), scene.initial_bounds().size());
    Arc::make_mut(&mut frame.rules).attractors.retain(|it| !is_of_pointer(it, size, scenario));
    frame
}

/// Whether an attractor is the pointer's, in a scene of this size, and not the scenario's own.
fn is_of_pointer(attractor: &Attractor, size: f64, scenario: Option<&Scenario>) -> bool {
    attractor.radius == 0.0
        && [REACH * size, CORE * size].contains(&attractor.reach)
        && !scenario.is_some_and(|scenario| scenario.rules.attractors.contains(attractor))
}

/// The frame's other attractors, and those of the pointer.
fn parts(scene: &SceneView, inputs: &InputSender) -> (Vec<Attractor>, Vec<Attractor>) {
    let (size, scenario) = (scene.initial_bounds().size(), inputs.playback.recording().scenario());
    scene.frame().rules.attractors.iter().partition(|it| !is_of_pointer(it, size, scenario))
}

/// None over a panel, or outside a periodic box: the force would act at an image inside it.
fn position(mode: Mode, scene: &SceneView, controls: &Controls) -> Option<Point> {
    let (camera, rules) = (&scene.camera, &scene.frame().rules);
    let at = match camera.is_flying || (mode == Mode::Repel && !camera.is_flat) {
        true => camera.eye(),
        false => {
            controls.is_over_scene.then(|| camera.unproject(controls.pointer, camera.target))?
        }
    };
    Some(scene.projection().point(at)).filter(|at| !is_wrapped(at, rules))
}

fn is_wrapped(point: &Point, rules: &Rules) -> bool {
    let (periods, center) =
        (rules.periods(), rules.boundary.map_or([0.0; 4], |it| it.region.center));
    (0..3)
        .any(|axis| periods[axis] > 0.0 && (point[axis] - center[axis]).abs() > periods[axis] / 2.0)
}

fn attractors(mode: Mode, position: Point, scene: &SceneView) -> Vec<Attractor> {
    let size = scene.initial_bounds().size();
    let strength = STRENGTH * size.powi(3) / scene.base_speed().powi(2);
    let attractor =
        |strength, reach: f64| Attractor { position, strength, reach: reach * size, radius: 0.0 };
    match mode {
        Mode::Off => Vec::new(),
        Mode::Attract => vec![attractor(strength, REACH), attractor(-strength, CORE)],
        Mode::Repel => vec![attractor(-strength, REACH)],
    }
}

fn to_toml(attractor: &Attractor, dimensions: usize) -> Value {
    let &Attractor { position, strength, reach, radius } = attractor;
    let numbers = [("strength", strength), ("reach", reach), ("radius", radius)];
    let given = numbers.into_iter().filter(|(_, number)| number.is_finite());
    let mut table: Table = given.map(|(key, number)| (key.into(), number.into())).collect();
    table.insert("position".into(), position[..dimensions].to_vec().into());
    table.into()
}
