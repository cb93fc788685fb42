//! Text that goes with a picture: its legend, the bodies' names, and the time. The window and the
//! films share it.

pub mod labels;
pub mod legend;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, pos2, vec2};
use macroquad::math::DVec2;
use reprise_formats::units::Dimension;

use crate::render::layers::Layers;
use crate::scene::camera::Viewport;
use crate::scene::colors::looks_light;
use crate::scene::scene_view::SceneView;

const MARGIN: f32 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Annotation {
    /// What the colours and arrows stand for
    Legend,
    /// The bodies' names
    Labels,
    /// The time of the run
    Time,
}

/// Writes over the picture in `area`.
pub fn paint(
    painter: &Painter,
    area: Rect,
    scene: &SceneView,
    layers: &Layers,
    annotation: Annotation,
) {
    match annotation {
        Annotation::Labels => labels::paint(painter, scene),
        Annotation::Legend => {
            let (entries, width) = (legend::entries(scene, layers), 0.7 * area.width());
            let (mut shape, size) = legend::lay_out(painter, &entries, width, ink(scene));
            let rect = Rect::from_min_size(area.min + vec2(MARGIN, MARGIN), size);
            shape.translate(rect.min.to_vec2());
            painter
                .extend([backdrop(rect, scene), shape].into_iter().filter(|_| !entries.is_empty()));
        }
        Annotation::Time => {
            // The decimals are fixed, so that the digits hold still from frame to frame.
            let decimals = (2.0 - scene.base_speed().log10().floor()).max(0.0) as usize;
            let time = match scene.frame().time() {
                time if decimals <= 9 && time < 1e12 => format!("{time:.decimals$}"),
                time => format!("{time:.3e}"),
            };
            let text = format!("t = {}", scene.view.units.value(time, Dimension::TIME));
            let place = (area.right_top() + vec2(-MARGIN, MARGIN), Align2::RIGHT_TOP);
            write(painter, scene, place, text, FontId::monospace(13.0));
        }
    }
}

/// Writes on a backdrop.
pub fn write(
    painter: &Painter,
    scene: &SceneView,
    (at, align): (Pos2, Align2),
    text: String,
    font: FontId,
) {
    let text = painter.layout_no_wrap(text, font, ink(scene));
    let rect = align.anchor_size(at, text.size());
    painter.add(backdrop(rect, scene));
    painter.galley(rect.min, text, ink(scene));
}

/// A colour for text that shows against the sky.
pub fn ink(scene: &SceneView) -> Color32 {
    rgb(if looks_light(&scene.view) { [24, 28, 40] } else { [226, 231, 244] })
}

/// A colour for what lies behind text, to keep it readable over bodies.
fn paper(scene: &SceneView) -> Color32 {
    rgb(if looks_light(&scene.view) { [255; 3] } else { [8, 9, 16] })
}

fn backdrop(rect: Rect, scene: &SceneView) -> Shape {
    Shape::rect_filled(rect.expand2(vec2(8.0, 4.0)), 6.0, paper(scene).gamma_multiply(0.78))
}

pub fn rgb([red, green, blue]: [u8; 3]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn pos(point: DVec2) -> Pos2 {
    pos2(point.x as f32, point.y as f32)
}

pub fn rect_of(viewport: Viewport) -> Rect {
    Rect::from_min_max(pos(viewport.corner), pos(viewport.corner + viewport.size))
}
