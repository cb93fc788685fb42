//! What the colours, the arrows and the distances in a picture stand for.

use egui::{Color32, FontId, Mesh, Painter, Rect, Shape, Stroke, Vec2, pos2, vec2};
use reprise_formats::scenario::view::{Choice, ColorBy};
use reprise_formats::units::Dimension;

use super::rgb;
use crate::render::layers::Layers;
use crate::scene::arrows::Vector;
use crate::scene::colors::{Palette, after_effect, ramp};
use crate::scene::scene_view::SceneView;
use crate::text::{capitalised, short};

const ROW_HEIGHT: f32 = 18.0;
const MAX_ROWS: f32 = 3.0;
const GAP: f32 = 14.0;
const RAMP_STEPS: usize = 45;
/// The sample of an arrow is halved until it is at most this many points long.
const LONGEST_ARROW: f64 = 70.0;
/// The room for the count of the entries that do not fit.
const REST_WIDTH: f32 = 60.0;

/// Its colours are those on the screen, with the effect applied.
#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    None,
    Dot(Color32),
    Ramp(Vec<Color32>),
    /// With its length in points.
    Arrow(Color32, f32),
}

/// A symbol between two texts.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry(pub String, pub Symbol, pub String);

pub fn entries(scene: &SceneView, layers: &Layers) -> Vec<Entry> {
    let (view, mut entries) = (&scene.view, Vec::new());
    let shown = |color| rgb(after_effect(color, view.effect));
    for vector in Vector::ALL.into_iter().filter(|it| it.is_among(view.arrows)) {
        let Some(scale) = scene.arrow_scales().of(vector) else { continue };
        let whole = scene.arrow_length() / scene.camera.units_per_point(scene.camera.target);
        let share = 0.5f64.powf((whole / LONGEST_ARROW).log2().ceil().max(0.0));
        let value = view.units.value(short(share * scale), vector.dimension());
        let is_missing = vector == Vector::Force && scene.frame().accelerations.is_none();
        let text =
            format!("{} {value}{}", vector.name(), if is_missing { ", when paused" } else { "" });
        let arrow = Symbol::Arrow(shown(vector.color()), (share * whole) as f32);
        entries.push(Entry(String::new(), arrow, text));
    }
    if let Some(distance) = scene.projection().compress_beyond {
        let distance = view.units.value(short(distance), Dimension::LENGTH);
        entries.push(Entry(format!("Log scale beyond {distance}"), Symbol::None, String::new()));
    }
    match &layers.palette {
        Palette::Species(colors) if colors.len() > 1 => {
            // In particle life, a species is removed by removing its bodies.
            let counts = layers.species_counts.as_deref().unwrap_or_default();
            let species = scene.frame().rules.species.iter().enumerate();
            for (_, species) in species.filter(|(index, _)| counts.get(*index) != Some(&0)) {
                let text = match species.points {
                    0.0 => species.name.clone(),
                    points => format!("{} {points:+}", species.name),
                };
                entries.push(Entry(String::new(), Symbol::Dot(shown(species.color)), text));
            }
        }
        Palette::Scale(scale) => {
            let dimension = match scale.by {
                ColorBy::Speed => Dimension::VELOCITY,
                ColorBy::Mass => Dimension::MASS,
                _ => Dimension::NUMBER,
            };
            let heading = view.units.heading(&capitalised(scale.by.word()), dimension);
            let suffix = if scale.is_logarithmic { " (log)" } else { "" };
            let colors =
                (0..RAMP_STEPS).map(|step| shown(ramp(step as f32 / (RAMP_STEPS - 1) as f32)));
            let low = format!("{heading}{suffix}   {}", short(scale.low));
            entries.push(Entry(low, Symbol::Ramp(colors.collect()), short(scale.high)));
        }
        _ => {}
    }
    entries
}

/// In rows of up to `width` from the origin. Returns the room that they take, too.
pub fn lay_out(painter: &Painter, entries: &[Entry], width: f32, color: Color32) -> (Shape, Vec2) {
    let (mut shapes, mut at, mut widest) = (Vec::new(), Vec2::ZERO, 0f32);
    for (index, entry) in entries.iter().enumerate() {
        let (mut shape, mut length) = draw(painter, entry, color);
        let is_last_row = at.y >= (MAX_ROWS - 1.0) * ROW_HEIGHT;
        let is_cut = is_last_row && at.x + length + REST_WIDTH > width;
        if is_cut {
            let rest = format!("and {} more", entries.len() - index);
            (shape, length) = draw(painter, &Entry(rest, Symbol::None, String::new()), color);
        } else if at.x > 0.0 && at.x + length > width {
            at = vec2(0.0, at.y + ROW_HEIGHT);
        }
        shape.translate(at + vec2(0.0, ROW_HEIGHT / 2.0));
        shapes.push(shape);
        (widest, at.x) = (widest.max(at.x + length), at.x + length + GAP);
        if is_cut {
            break;
        }
    }
    (Shape::Vec(shapes), vec2(widest, at.y + ROW_HEIGHT))
}

/// Along the x axis from the origin. Returns its length, too.
fn draw(painter: &Painter, Entry(before, symbol, after): &Entry, color: Color32) -> (Shape, f32) {
    let [before, after] = [before, after]
        .map(|text| painter.layout_no_wrap(text.clone(), FontId::proportional(12.0), color));
    let left = before.size().x + if before.size().x > 0.0 { 6.0 } else { 0.0 };
    let (symbol, width) = match *symbol {
        Symbol::None => (Shape::Noop, -12.0),
        Symbol::Dot(color) => (Shape::circle_filled(pos2(left + 4.5, 0.0), 4.5, color), 9.0),
        Symbol::Ramp(ref colors) => {
            let mut mesh = Mesh::default();
            for (step, &color) in colors.iter().enumerate() {
                let corner = pos2(left + 2.0 * step as f32, -4.0);
                mesh.add_colored_rect(Rect::from_min_size(corner, vec2(2.0, 8.0)), color);
            }
            (Shape::mesh(mesh), 2.0 * colors.len() as f32)
        }
        Symbol::Arrow(color, length) => {
            let tip = pos2(left + length, 0.0);
            let line = |back| Shape::line_segment([tip - back, tip], Stroke::new(2.0, color));
            let lines = [vec2(length, 0.0), vec2(7.0, 3.5), vec2(7.0, -3.5)].map(line);
            (Shape::Vec(lines.into()), length)
        }
    };
    let (right, top) = (left + width + 6.0, -before.size().y / 2.0);
    let length = right + after.size().x;
    let [before, after] =
        [(0.0, before), (right, after)].map(|(x, text)| Shape::galley(pos2(x, top), text, color));
    (Shape::Vec(vec![before, symbol, after]), length)
}
