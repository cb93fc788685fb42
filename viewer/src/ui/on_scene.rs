//! The little that is written on the scene itself.

use egui::{Align2, Context, FontId, LayerId, Painter, Rect, vec2};
use macroquad::math::DVec3;
use reprise_formats::units::Dimension;

use super::UiContext;
use crate::annotations::{self, Annotation, pos, write};
use crate::scene::scene_view::SceneView;
use crate::text::short;

/// Without panels, the legend and the last message have nowhere else to go.
pub fn show(context: &Context, area: Rect, cx: &UiContext, has_panels: bool) {
    let (scene, painter) =
        (&*cx.scene, context.layer_painter(LayerId::background()).with_clip_rect(area));
    for (annotation, is_shown) in
        [(Annotation::Labels, scene.view.labels), (Annotation::Legend, !has_panels)]
    {
        if is_shown {
            annotations::paint(&painter, area, scene, cx.layers, annotation);
        }
    }
    cx.tools.measured.into_iter().for_each(|ends| measurement(&painter, scene, ends));
    if let Some(message) = cx.messages.current().filter(|it| !has_panels && !it.is_warning).last() {
        let place = (area.center_bottom() - vec2(0.0, 16.0), Align2::CENTER_BOTTOM);
        write(&painter, scene, place, message.text.clone(), FontId::proportional(13.0));
    }
}

/// The length of the ruler or of a new wall; in a plane also its sides and its slope.
fn measurement(painter: &Painter, scene: &SceneView, [from, to]: [DVec3; 2]) {
    let middle = scene.projection().place(from).lerp(scene.projection().place(to), 0.5);
    let Some(middle) = scene.camera.project(middle).filter(|_| from != to) else { return };
    let (line, length) = (to - from, |it| scene.view.units.value(short(it), Dimension::LENGTH));
    let mut text = length(line.length());
    if scene.camera.is_flat {
        let slope = (line.y / line.x).atan().abs().to_degrees();
        text += &format!(" at {slope:.1}°\nx {}, y {}", length(line.x.abs()), length(line.y.abs()));
    }
    // On the upper side, and clear of the line.
    let (side, gap) = if line.x * line.y > 0.0 {
        (Align2::RIGHT_BOTTOM, -14.0)
    } else {
        (Align2::LEFT_BOTTOM, 14.0)
    };
    write(painter, scene, (pos(middle) + vec2(gap, -12.0), side), text, FontId::proportional(13.0));
}
