//! Sliders for the rules. Each change is a recorded input.

use std::ops::RangeInclusive;

use egui::Ui;
use reprise_formats::scenario::{Action, ByPair, CollisionMode, Rules, Shape};
use reprise_formats::snapshot::AXES;
use reprise_formats::units::Dimension;
use toml::Value;

use super::matrix_tools::{self, MatrixHistory};
use super::widgets::{PendingEdit, slider};
use super::{UiContext, matrix, species, walls};
use crate::scene::bounds::Bounds;
use crate::scene::frame::{length, round_up};
use crate::scene::scene_view::SceneView;
use crate::tools::life::{set, toggle_border};
use crate::tools::pointer_force::Mode;

const FIELD_KEYS: [&str; 4] = [
    "field.acceleration.x",
    "field.acceleration.y",
    "field.acceleration.z",
    "field.acceleration.w",
];

pub fn show(
    ui: &mut Ui,
    cx: &mut UiContext,
    pending: &mut PendingEdit,
    matrices: &mut MatrixHistory,
) {
    let (scene, inputs) = (&*cx.scene, &mut cx.live.inputs(cx.playback));
    if !inputs.is_live() {
        ui.weak("A change here starts a new take.");
    }
    let rules = scene.frame().rules.clone();
    let first = inputs
        .playback
        .recording()
        .scenario()
        .map_or((*rules).clone(), |scenario| scenario.rules.clone());
    // They are of the frame that was last drawn, which may have had other species.
    let mut counts = cx.layers.species_counts.clone().unwrap_or_default();
    counts.resize(rules.species.len(), 0);
    if let Some(life) = &rules.life {
        matrix::show(ui, inputs, pending, &rules.species, &counts, life);
        matrix_tools::show(ui, scene, inputs, cx.messages, matrices);
        ui.horizontal(|ui| {
            let hint = "In 3D it is the camera that repels, and while flying also attracts";
            ui.label("Pointer").on_hover_text(hint);
            let current = cx.tools.pointer_force.mode(scene, inputs);
            for (mode, label) in
                [(Mode::Off, "no force"), (Mode::Attract, "attracts"), (Mode::Repel, "repels")]
            {
                if ui.selectable_label(mode == current, label).clicked() && mode != current {
                    cx.tools.pointer_force.choose(mode, inputs);
                }
            }
        });
    }
    ui.horizontal_wrapped(|ui| {
        if ui.button("Scatter (P)").on_hover_text("Random positions").clicked() {
            inputs.act(Action::Scatter);
        }
        if ui.button("Border (B)").on_hover_text("Walls on or off").clicked() {
            toggle_border(scene, inputs);
        }
    });
    if rules.life.is_none() || rules.field.is_some() {
        for (axis, key) in FIELD_KEYS.into_iter().enumerate().take(scene.frame().bodies.dimensions)
        {
            let label =
                scene.view.units.heading(&format!("Field {}", AXES[axis]), Dimension::ACCELERATION);
            let widget =
                |value: &mut f64| ui.add(slider(value, field_range(scene, &first)).text(label));
            if let Some(edit) = pending.edit(key, rules.field.map_or(0.0, |it| it[axis]), widget) {
                inputs.adjust(key, set(key, edit.value), edit.is_last);
            }
        }
    }
    for setting in settings(&rules, &first, scene.initial_bounds(), scene.frame().bodies.dimensions)
    {
        let widget =
            |value: &mut f64| ui.add(slider(value, setting.range.clone()).text(setting.label));
        if let Some(edit) = pending.edit(setting.key, setting.value, widget) {
            inputs.adjust(
                setting.key,
                set(setting.key, (setting.to_toml)(edit.value)),
                edit.is_last,
            );
        }
    }
    walls::show_all(ui, &rules.walls, inputs, pending);
    if rules.life.is_some() {
        species::show(ui, scene, &counts, inputs, pending, cx.messages);
    }
}

/// To well past the scene's own field, or without one past what pulls a body across in a second.
fn field_range(scene: &SceneView, first: &Rules) -> RangeInclusive<f64> {
    let own = first.field.map(|field| 2.0 * length(&field)).filter(|&size| size > 0.0);
    let reach = round_up(own.unwrap_or(scene.initial_bounds().size() / scene.base_speed().powi(2)));
    -reach..=reach
}

struct Setting<'a> {
    label: &'static str,
    key: &'static str,
    value: f64,
    range: RangeInclusive<f64>,
    to_toml: Box<dyn Fn(f64) -> Value + 'a>,
}

/// The ranges lie around the values in `first`, so that they do not move with the slider.
fn settings<'a>(
    rules: &'a Rules,
    first: &Rules,
    initial_bounds: Bounds,
    dimensions: usize,
) -> Vec<Setting<'a>> {
    let plain = |label, key, value, range| Setting {
        label,
        key,
        value,
        range,
        to_toml: Box::new(Value::from),
    };
    let around = |usual: f64, factor: f64| {
        if usual > 0.0 { usual / factor..=usual * factor } else { 0.0..=1.0 }
    };
    // A matrix keeps its proportions.
    let by_pair = |label, key, pairs: &'a ByPair, range| Setting {
        to_toml: Box::new(move |largest| match pairs {
            ByPair::Same(_) => largest.into(),
            ByPair::Rows(rows) => {
                let scaled = |row: &Vec<f64>| {
                    row.iter().map(|value| value * largest / pairs.largest()).collect()
                };
                rows.iter().map(scaled).collect::<Vec<Vec<f64>>>().into()
            }
        }),
        ..plain(label, key, pairs.largest(), range)
    };
    let mut settings = Vec::new();
    if let Some(life) = &rules.life {
        let usual = first.life.as_ref().unwrap_or(life);
        settings.extend([
            by_pair("Radius", "life.radius", &life.radius, around(usual.radius.largest(), 4.0)),
            by_pair("Beta", "life.beta", &life.beta, 0.05..=0.95),
            plain("Strength", "life.strength", life.strength, around(usual.strength, 10.0)),
        ]);
    }
    if let Some(half_life) = rules.friction.half_life {
        let range = around(first.friction.half_life.unwrap_or(half_life), 10.0);
        settings.push(plain("Drag half-life", "friction.half_life", half_life, range));
    }
    if first.friction.deceleration > 0.0 {
        let range = 0.0..=5.0 * first.friction.deceleration;
        settings.push(plain(
            "Friction",
            "friction.deceleration",
            rules.friction.deceleration,
            range,
        ));
    }
    if let Some(gravity) = rules.gravity {
        settings.push(plain(
            "Gravity",
            "gravity.g",
            gravity.g,
            around(first.gravity.unwrap_or(gravity).g, 10.0),
        ));
    }
    if let Some(collisions) =
        rules.collisions.filter(|collisions| collisions.mode == CollisionMode::Bounce)
    {
        settings.push(plain(
            "Restitution",
            "collisions.restitution",
            collisions.restitution,
            0.0..=1.0,
        ));
    }
    if let Some(boundary) = rules.boundary {
        if rules.life.is_none() {
            settings.push(plain(
                "Edge bounce",
                "boundary.restitution",
                boundary.restitution,
                0.0..=1.0,
            ));
        }
        settings.push(match boundary.region.shape {
            Shape::Sphere { radius } => plain(
                "Radius of space",
                "boundary.radius",
                radius,
                around(initial_bounds.size() / 2.0, 4.0),
            ),
            Shape::Box { size } => {
                let longest = size.into_iter().fold(0.0, f64::max);
                let scaled = move |new: f64| {
                    size[..dimensions]
                        .iter()
                        .map(|side| side * new / longest)
                        .collect::<Vec<_>>()
                        .into()
                };
                Setting {
                    to_toml: Box::new(scaled),
                    ..plain(
                        "Box size",
                        "boundary.size",
                        longest,
                        around(initial_bounds.size(), 4.0),
                    )
                }
            }
        });
    }
    settings
}
