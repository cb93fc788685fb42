//! Inputs for particle life: the matrix and the border.

use reprise_formats::import::matrix;
use reprise_formats::scenario::{Action, Matrix, Wall};
use toml::Value;

use crate::clipboard;
use crate::live::InputSender;
use crate::messages::Messages;
use crate::scene::scene_view::SceneView;

const NO_MATRIX: &str = "There is no matrix without [life]";

pub fn set(key: &str, value: impl Into<Value>) -> Action {
    Action::Set { key: key.into(), value: value.into() }
}

pub fn matrix_of(scene: &SceneView) -> Option<&Vec<Vec<f64>>> {
    match &scene.frame().rules.life.as_ref()?.matrix {
        Matrix::Rows(rows) => Some(rows),
        _ => None,
    }
}

/// `generator` is a word that `life.matrix` takes.
pub fn generate_matrix(
    generator: &str,
    scene: &SceneView,
    inputs: &mut InputSender,
    messages: &mut Messages,
) {
    match matrix_of(scene) {
        Some(_) => inputs.act(set("life.matrix", generator)),
        None => messages.info(NO_MATRIX),
    }
}

pub fn copy_matrix(scene: &SceneView, messages: &mut Messages) {
    let Some(rows) = matrix_of(scene) else { return messages.info(NO_MATRIX) };
    clipboard::copy(matrix::to_text(rows));
    messages.info("Copied the matrix");
}

pub fn paste_matrix(scene: &SceneView, inputs: &mut InputSender, messages: &mut Messages) {
    let Some(rows) = matrix_of(scene) else { return messages.info(NO_MATRIX) };
    match matrix::parse(&clipboard::text(), rows.len()) {
        Ok(rows) => inputs.act(set("life.matrix", rows)),
        Err(reason) => messages.warn(format!("cannot paste a matrix: {reason}")),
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
