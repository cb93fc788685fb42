//! Inputs for particle life: a random matrix, the border, and the camera as a repelling force.

use macroquad::math::DVec2;
use reprise_formats::scenario::{Action, Wall};
use toml::Value;

use crate::live::InputSender;
use crate::messages::Messages;
use crate::scene::scene_view::SceneView;

/// The camera's push, and its reach, in units of the scene's size and of a second on the clock.
const REPELLER_STRENGTH: f64 = 0.08;
const REPELLER_REACH: f64 = 0.2;

pub fn set(key: &str, value: impl Into<Value>) -> Action {
    Action::Set { key: key.into(), value: value.into() }
}

pub fn random_matrix(scene: &SceneView, inputs: &mut InputSender, messages: &mut Messages) {
    match scene.frame().rules.life {
        Some(_) => inputs.act(set("life.matrix", "random")),
        None => messages.info("There is no matrix without [life]"),
    }
}

/// Opens every wall, or brings back those of the scenario.
pub fn toggle_border(scene: &SceneView, inputs: &mut InputSender) {
    let dimensions = scene.frame().bodies.dimensions;
    let is_closed = |walls: &[Wall]| walls[..dimensions].iter().any(|&wall| wall != Wall::Open);
    let first = inputs.playback.recording().scenario().and_then(|scenario| scenario.rules.boundary);
    let action = match (&scene.frame().rules.boundary, first) {
        (Some(boundary), _) if is_closed(&boundary.walls) => set("boundary.walls", "open"),
        (Some(_), Some(first))
            if first.walls[..dimensions].iter().any(|&wall| wall != first.walls[0]) =>
        {
            set(
                "boundary.walls",
                first.walls[..dimensions].iter().map(|wall| wall.word()).collect::<Vec<_>>(),
            )
        }
        (Some(_), Some(first)) if is_closed(&first.walls) => {
            set("boundary.walls", first.walls[0].word())
        }
        (Some(_), _) => set("boundary.walls", "reflect"),
        (None, _) => {
            let center = ((scene.initial_bounds().low + scene.initial_bounds().high) / 2.0)
                .to_array()[..dimensions]
                .to_vec();
            let keys = [
                ("size".into(), scene.initial_bounds().size().into()),
                ("center".into(), center.into()),
            ];
            set("boundary", toml::Table::from_iter(keys))
        }
    };
    inputs.act(action);
}

/// An attractor of negative strength that goes with the eye, or in a plane with the pointer.
#[derive(Default)]
pub struct Repeller {
    pub is_on: bool,
    /// The scene's own attractors, and where the repeller was last put.
    placed: Option<(Vec<Value>, Vec<f64>)>,
}

impl Repeller {
    pub fn update(&mut self, scene: &SceneView, pointer: DVec2, inputs: &mut InputSender) {
        if !inputs.is_live() {
            (self.is_on, self.placed) = (false, None);
        }
        if !self.is_on {
            if let Some((own, _)) = self.placed.take() {
                inputs.adjust("repeller", set("attractor", own), true);
            }
            return;
        }
        let (dimensions, size) = (scene.frame().bodies.dimensions, scene.initial_bounds().size());
        let at = if scene.camera.is_flat {
            scene.camera.unproject(pointer, scene.camera.target)
        } else {
            scene.camera.eye()
        };
        let position = scene.projection().point(at)[..dimensions].to_vec();
        let (own, last) = self.placed.get_or_insert_with(|| {
            let rules =
                scene.frame().rules.to_toml(dimensions).parse::<toml::Table>().unwrap_or_default();
            (
                rules.get("attractor").and_then(Value::as_array).cloned().unwrap_or_default(),
                Vec::new(),
            )
        });
        if *last != position && inputs.playback.timeline.is_playing {
            last.clone_from(&position);
            let repeller = toml::Table::from_iter([
                ("position".into(), position.into()),
                (
                    "strength".into(),
                    (-REPELLER_STRENGTH * size.powi(3) / scene.base_speed().powi(2)).into(),
                ),
                ("reach".into(), (REPELLER_REACH * size).into()),
            ]);
            let all = [own.clone(), vec![repeller.into()]].concat();
            inputs.adjust("repeller", set("attractor", all), false);
        }
    }
}
