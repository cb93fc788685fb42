//! Sliders for the rules. Each change is a recorded input.

use std::ops::RangeInclusive;

use egui_macroquad::egui::{RichText, Slider, Ui};
use reprise_formats::limits::MAX_SPECIES;
use reprise_formats::scenario::{
    Action, ByPair, CollisionMode, Group, Region, Rules, Shape, Species,
};
use toml::Value;

use super::widgets::{PendingEdit, rgb, slider};
use super::{UiContext, matrix};
use crate::live::InputSender;
use crate::scene::bounds::Bounds;
use crate::scene::scene_view::SceneView;
use crate::tools::life::{random_matrix, set, toggle_border};

/// Longer lists of species get no count sliders.
const MAX_COUNTS: usize = 32;

pub fn show(ui: &mut Ui, cx: &mut UiContext, pending: &mut PendingEdit) {
    let (scene, inputs) = (&*cx.scene, &mut cx.live.inputs(cx.playback));
    if !inputs.is_live() {
        ui.weak("A change here starts a fork in a new file.");
    }
    let rules = scene.frame().rules.clone();
    let first = inputs
        .playback
        .recording()
        .scenario()
        .map_or((*rules).clone(), |scenario| scenario.rules.clone());
    if let Some(life) = &rules.life {
        matrix::show(ui, inputs, pending, &rules.species, life);
    }
    ui.horizontal_wrapped(|ui| {
        if rules.life.is_some()
            && ui.button("Random (R)").on_hover_text("A random matrix").clicked()
        {
            random_matrix(scene, inputs, cx.messages);
        }
        if ui.button("Scatter (P)").on_hover_text("Random positions").clicked() {
            inputs.act(Action::Scatter);
        }
        if ui.button("Border (B)").on_hover_text("Walls on or off").clicked() {
            toggle_border(scene, inputs);
        }
    });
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
    if rules.life.is_some() {
        counts(ui, scene, inputs, pending, &rules);
        let label = if scene.camera.is_flat {
            "The pointer repels"
        } else {
            "The camera repels (fly in with Tab)"
        };
        if ui.checkbox(&mut cx.tools.repeller.is_on, label).changed() {
            inputs.go_live();
        }
    }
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
                "Wall bounce",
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

fn counts(
    ui: &mut Ui,
    scene: &SceneView,
    inputs: &mut InputSender,
    pending: &mut PendingEdit,
    rules: &Rules,
) {
    let (counts, initial_bounds) = (scene.frame().species_counts(), scene.initial_bounds());
    let center = ((initial_bounds.low + initial_bounds.high) / 2.0).into();
    let region = rules
        .boundary
        .is_none()
        .then_some(Region { center, shape: Shape::Sphere { radius: initial_bounds.radius() } });
    let spawn = |species: &Species, count| {
        Action::SpawnGroup(Group {
            count,
            species: vec![species.name.clone()],
            region,
            ..Group::default()
        })
    };
    let usual = scene.initial_count().max(1000) / rules.species.len().max(1);
    for (species, &count) in rules.species.iter().zip(&counts).take(MAX_COUNTS) {
        let label = RichText::new(&species.name).color(rgb(species.color));
        let widget = |value: &mut f64| {
            ui.add(Slider::new(value, 0.0..=(4 * usual).max(count) as f64).integer().text(label))
        };
        // A count takes effect when the slider is let go, since each change adds to the last.
        let Some(edit) = pending
            .edit(&format!("count {}", species.name), count as f64, widget)
            .filter(|edit| edit.is_last)
        else {
            continue;
        };
        match edit.value as usize {
            wanted if wanted > count => inputs.act(spawn(species, wanted - count)),
            wanted if wanted < count => {
                inputs.act(Action::RemoveSpecies {
                    species: species.name.clone(),
                    count: Some(count - wanted),
                });
            }
            _ => {}
        }
    }
    if rules.species.len() < MAX_SPECIES && ui.button("Add a species").clicked() {
        let names = (rules.species.len() + 1..).map(|number| format!("species {number}"));
        let name =
            names.into_iter().find(|name| rules.species_id(name).is_none()).unwrap_or_default();
        let unlike = |index| Species::named(name.clone(), index);
        let is_new = |new: &Species| rules.species.iter().all(|old| old.color != new.color);
        let species =
            (rules.species.len()..2 * MAX_SPECIES).map(unlike).find(is_new).unwrap_or(unlike(0));
        inputs.act(Action::AddSpecies(species.clone()));
        inputs.act(spawn(&species, usual));
    }
}
