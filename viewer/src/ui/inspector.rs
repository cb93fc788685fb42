//! The selected body in numbers. Typing over its mass, radius, position or velocity is an input.

use egui::{FontId, Grid, Label, RichText, TextStyle, Ui};
use reprise_formats::scenario::{Action, BodyRef};
use reprise_formats::snapshot::{AXES, BodyId, Point};
use reprise_formats::units::Dimension;
use reprise_sim::analysis::path_length::Distance;

use super::UiContext;
use super::widgets::{amount_field, number_field};
use crate::annotations::rgb;
use crate::scene::frame::length;
use crate::text::short;

pub fn show(ui: &mut Ui, cx: &mut UiContext, id: BodyId, distance: Option<Distance>) {
    let (frame, units) = (cx.scene.frame().clone(), cx.scene.view.units.clone());
    let (bodies, dimensions) = (&frame.bodies, frame.bodies.dimensions);
    let Some(row) = bodies.row_of(id) else {
        ui.weak(format!("{} does not exist at this time", frame.title_of(id)));
        return;
    };
    ui.horizontal_wrapped(|ui| {
        let species = frame.rules.species.get(bodies.species[row].index());
        let color = species.map_or(ui.visuals().strong_text_color(), |it| rgb(it.color));
        let about = format!("id {id}, species {}", species.map_or("", |it| &it.name));
        ui.colored_label(color, frame.title_of(id)).on_hover_text(about);
        ui.weak(format!("bounces {}", bodies.bounces[row]));
        let is_followed = cx.scene.followed() == Some(id);
        if ui.selectable_label(is_followed, "Follow").clicked() {
            cx.scene.follow((!is_followed).then_some(id));
        }
    });
    let (mut mass, mut radius, mut typed) = (None, None, [None::<Point>; 2]);
    ui.horizontal_wrapped(|ui| {
        ui.label(units.heading("mass", Dimension::MASS));
        mass = amount_field(ui, ("mass", id), bodies.masses[row], 54.0, cx.messages);
        ui.label(units.heading("radius", Dimension::LENGTH));
        radius = amount_field(ui, ("radius", id), bodies.radii[row], 54.0, cx.messages);
    });
    let acceleration =
        frame.accelerations.as_ref().and_then(|all| Some(&all.get(row)?[..dimensions]));
    let by_axis = distance.map(|distance| distance.by_axis);
    let travelled = by_axis.as_ref().map(|vector| &vector[..dimensions]);
    let rows = [
        ("position", Dimension::LENGTH, Some(bodies.position(row)), None),
        ("velocity", Dimension::VELOCITY, bodies.velocity(row), bodies.velocity(row).map(length)),
        ("accel.", Dimension::ACCELERATION, acceleration, acceleration.map(length)),
        ("distance", Dimension::LENGTH, travelled, distance.map(|distance| distance.total)),
    ];
    // The panel is too narrow for both a long name and three or four components.
    let is_roomy = dimensions == 2;
    let first_width = if is_roomy { 84.0 } else { 52.0 };
    let width = (270.0 - first_width) / (dimensions + 1) as f32 - 2.0;
    ui.style_mut()
        .text_styles
        .insert(TextStyle::Body, FontId::proportional(if is_roomy { 12.5 } else { 10.5 }));
    Grid::new("vectors").spacing([2.0, 2.0]).min_col_width(0.0).show(ui, |ui| {
        let cell = |ui: &mut Ui, width: f32, text: RichText| {
            ui.scope(|ui| {
                ui.set_width(width);
                ui.add(Label::new(text).truncate());
            });
        };
        cell(ui, first_width, "".into());
        AXES[..dimensions]
            .iter()
            .chain(&["size"])
            .for_each(|it| cell(ui, width, RichText::new(*it).weak()));
        ui.end_row();
        for (line, (name, dimension, vector, size)) in rows.into_iter().enumerate() {
            let name = match units.of(dimension) {
                Some(unit) if !is_roomy => format!("{} ({unit})", ["x", "v", "a", "s"][line]),
                _ => units.heading(name, dimension),
            };
            cell(ui, first_width, RichText::new(name).weak());
            for axis in 0..dimensions {
                let Some((vector, typed)) = vector.zip(typed.get_mut(line)) else {
                    cell(ui, width, vector.map_or(String::new(), |it| short(it[axis])).into());
                    continue;
                };
                if let Some(value) =
                    number_field(ui, (line, axis, id), vector[axis], width - 6.0, cx.messages)
                {
                    let whole = typed.insert(Point::default());
                    whole[..dimensions].copy_from_slice(vector);
                    whole[axis] = value;
                }
            }
            cell(ui, width, size.map(short).unwrap_or_default().into());
            ui.end_row();
        }
    });
    let [position, velocity] = typed;
    if position.or(velocity).is_some() || mass.or(radius).is_some() {
        let change = Action::SetBody { body: BodyRef::Id(id), position, velocity, mass, radius };
        cx.live.inputs(cx.playback).act(change);
    }
}
