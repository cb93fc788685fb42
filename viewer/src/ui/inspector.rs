//! The selected body in numbers.

use egui_macroquad::egui::{Grid, RichText, Ui};
use reprise_formats::snapshot::{AXES, BodyId};
use reprise_sim::analysis::path_length::Distance;

use super::widgets::{rgb, short};
use crate::scene::frame::length;
use crate::scene::scene_view::SceneView;

pub fn show(ui: &mut Ui, scene: &mut SceneView, id: BodyId, distance: Option<Distance>) {
    let frame = scene.frame().clone();
    let (bodies, dimensions) = (&frame.bodies, frame.bodies.dimensions);
    let Some(row) = bodies.row_of(id) else {
        ui.weak(format!("{} does not exist at this time", frame.title_of(id)));
        return;
    };
    ui.horizontal_wrapped(|ui| {
        ui.strong(frame.title_of(id));
        if let Some(species) = frame.rules.species.get(bodies.species[row].index()) {
            ui.colored_label(rgb(species.color), &species.name);
        }
        let is_followed = scene.followed() == Some(id);
        if ui.selectable_label(is_followed, "Follow").clicked() {
            scene.follow((!is_followed).then_some(id));
        }
    });
    let [mass, radius] = [bodies.masses[row], bodies.radii[row]].map(short);
    ui.label(format!("id {id}, mass {mass}, radius {radius}, bounces {}", bodies.bounces[row]));
    let acceleration = frame
        .accelerations
        .as_ref()
        .and_then(|all| all.get(row))
        .map(|vector| &vector[..dimensions]);
    let by_axis = distance.map(|distance| distance.by_axis);
    let rows = [
        ("position", Some(bodies.position(row)), None),
        ("velocity", bodies.velocity(row), bodies.velocity(row).map(length)),
        ("accel.", acceleration, acceleration.map(length)),
        (
            "distance",
            by_axis.as_ref().map(|vector| &vector[..dimensions]),
            distance.map(|distance| distance.total),
        ),
    ];
    let small = |text: &str| RichText::new(text).size(if dimensions == 2 { 12.5 } else { 10.5 });
    let width = 270.0 / (dimensions + 2) as f32 - 2.0;
    Grid::new("vectors")
        .spacing([2.0, 1.0])
        .min_col_width(width)
        .max_col_width(width)
        .striped(true)
        .show(ui, |ui| {
            for heading in [""].iter().chain(&AXES[..dimensions]).chain(&["size"]) {
                ui.label(small(heading).weak());
            }
            ui.end_row();
            for (name, vector, size) in rows {
                ui.label(small(name).weak());
                for number in
                    (0..dimensions).map(|axis| vector.map(|vector| vector[axis])).chain([size])
                {
                    ui.add(
                        egui_macroquad::egui::Label::new(small(
                            &number.map(short).unwrap_or_default(),
                        ))
                        .truncate(),
                    );
                }
                ui.end_row();
            }
        });
}
