//! What the instruments and a comparison write over the scene.

use egui_macroquad::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, pos2, vec2};
use macroquad::math::{DVec2, DVec3};
use reprise_formats::units::Dimension;

use super::UiContext;
use super::widgets::{COMPARED_COLOR, PLAY_HEAD_COLOR, backdrop, rgb, short};
use crate::comparison::Layout;
use crate::playback::Playback;
use crate::scene::arrows::Vector;
use crate::scene::colors::{foreground, is_light};
use crate::scene::scene_view::SceneView;

const MARGIN: f32 = 12.0;
/// The sample of an arrow is halved until it is at most this many points long.
const LONGEST_SAMPLE: f64 = 110.0;

fn place(point: DVec2) -> Pos2 {
    pos2(point.x as f32, point.y as f32)
}

/// Returns the room that it takes.
fn write(
    painter: &Painter,
    scene: &SceneView,
    (at, align): (Pos2, Align2),
    text: String,
    color: Color32,
) -> Rect {
    let [red, green, blue, _] = foreground(scene.view.sky, 255);
    let color = if is_light(scene.view.sky) { rgb([red, green, blue]) } else { color };
    let text = painter.layout_no_wrap(text, FontId::proportional(13.0), color);
    let rect = align.anchor_size(at, text.size());
    painter.add(backdrop(rect, scene));
    painter.galley(rect.min, text, color);
    rect
}

/// The length of the ruler or of a new wall; in a plane also its sides and its slope.
pub fn measurement(painter: &Painter, scene: &SceneView, ends: Option<[DVec3; 2]>) {
    let Some([from, to]) = ends.filter(|[from, to]| from != to) else { return };
    let Some(middle) = scene.camera.project(from.lerp(to, 0.5)) else { return };
    let (line, length) = (to - from, |it| scene.view.units.value(short(it), Dimension::LENGTH));
    let mut text = length(line.length());
    if scene.camera.is_flat {
        let slope = (line.y / line.x).atan().abs().to_degrees();
        text += &format!(" at {slope:.1}°\nx {}, y {}", length(line.x.abs()), length(line.y.abs()));
    }
    // On the upper side, and clear of the line.
    let (side, gap) = if line.x * line.y > 0.0 {
        (Align2::RIGHT_BOTTOM, -12.0)
    } else {
        (Align2::LEFT_BOTTOM, 12.0)
    };
    write(painter, scene, (place(middle) + vec2(gap, -12.0), side), text, COMPARED_COLOR);
}

/// A sample of each kind of arrow, with the value that it stands for.
pub fn arrow_scales(painter: &Painter, scene: &SceneView, color: Color32) {
    let (camera, viewport) = (&scene.camera, scene.camera.viewport);
    let mut corner = place(viewport.corner + viewport.size) - vec2(MARGIN, MARGIN);
    for vector in Vector::ALL.into_iter().rev().filter(|it| it.is_among(scene.view.arrows)) {
        let Some(scale) = scene.arrow_scales().of(vector) else { continue };
        let whole = scene.arrow_length() / camera.units_per_point(camera.target);
        let share = 0.5f64.powf((whole / LONGEST_SAMPLE).log2().ceil().max(0.0));
        let value = scene.view.units.value(short(share * scale), vector.dimension());
        let is_missing = vector == Vector::Force && scene.frame().accelerations.is_none();
        let text =
            format!("{} {value}{}", vector.name(), if is_missing { ", when paused" } else { "" });
        let rect = write(painter, scene, (corner, Align2::RIGHT_BOTTOM), text, color);
        let shaft = vec2((share * whole) as f32, 0.0);
        let (tip, stroke) =
            (rect.left_center() - vec2(10.0, 0.0), Stroke::new(2.0, rgb(vector.color())));
        for from in [tip - shaft, tip - vec2(7.0, 3.5), tip - vec2(7.0, -3.5)] {
            painter.line_segment([from, tip], stroke);
        }
        corner.y = rect.top() - 11.0;
    }
}

/// Which take is which.
pub fn take_names(painter: &Painter, area: Rect, cx: &UiContext) {
    let Some(other) = &cx.comparison else { return };
    let title = |playback: &Playback| cx.takes.tree().title(playback.recording().path());
    let mut second = title(&other.playback);
    if other.has_ended() {
        let end = cx.scene.view.units.value(short(other.playback.end_time()), Dimension::TIME);
        second += &format!(", which ends at {end}");
    }
    let top =
        |share: f32, gap: f32| pos2(area.left() + share * area.width() + gap, area.top() + MARGIN);
    let (anchors, second) = match *cx.layout {
        Layout::Split => ([0.25, 0.75].map(|share| (top(share, 0.0), Align2::CENTER_TOP)), second),
        Layout::Ghost => (
            [(top(0.5, -8.0), Align2::RIGHT_TOP), (top(0.5, 8.0), Align2::LEFT_TOP)],
            format!("Ghost: {second}"),
        ),
    };
    write(painter, cx.scene, anchors[0], title(cx.playback), PLAY_HEAD_COLOR);
    write(painter, cx.scene, anchors[1], second, COMPARED_COLOR);
}
