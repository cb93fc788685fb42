//! The bodies' names, each where it covers no other name and no named body.

use std::f32::consts::FRAC_PI_4;

use egui::{FontId, Painter, Pos2, Rect, Stroke, Vec2, emath::Rot2, vec2};

use super::{ink, paper, pos, rect_of};
use crate::scene::scene_view::SceneView;

const MAX_LABELS: usize = 200;
/// From a body's rim to its name, in points. Past the first, a line joins the two.
const GAPS: [f32; 4] = [5.0, 18.0, 34.0, 52.0];
/// Round a body, so that it is not taken for the owner of another's name.
const CLEARANCE: f32 = 8.0;
/// From the direction that is tried first, in eighths of a turn.
const TURNS: [f32; 8] = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0];

/// A body as it appears, and the size of its name.
pub struct Anchor {
    pub center: Pos2,
    pub radius: f32,
    pub size: Vec2,
}

pub fn paint(painter: &Painter, scene: &SceneView) {
    let (camera, color) = (&scene.camera, ink(scene));
    let area = rect_of(camera.viewport);
    let named = scene.frame().names.iter().filter_map(|(&id, name)| {
        let ball = scene.ball_of(id)?;
        let center = camera.project(ball.center).map(pos).filter(|&it| area.contains(it))?;
        let radius = (ball.radius / camera.units_per_point(ball.center)).max(3.0) as f32;
        let text = painter.layout_no_wrap(name.clone(), FontId::proportional(12.0), color);
        Some((Anchor { center, radius, size: text.size() }, text))
    });
    let (anchors, texts): (Vec<_>, Vec<_>) = named.take(MAX_LABELS).unzip();
    for ((anchor, text), rect) in anchors.iter().zip(texts).zip(place(&anchors, area)) {
        let Some(rect) = rect else { continue };
        let line = rect.expand(1.0).clamp(anchor.center) - anchor.center;
        if line.length() > anchor.radius + 0.8 * GAPS[1] {
            let ends =
                [anchor.center + line.normalized() * (anchor.radius + 2.0), anchor.center + line];
            painter.line_segment(ends, Stroke::new(1.0, color.gamma_multiply(0.4)));
        }
        painter.rect_filled(rect.expand2(vec2(2.0, 0.0)), 3.0, paper(scene).gamma_multiply(0.55));
        painter.galley(rect.min, text, color);
    }
}

/// Where each name goes within `area`, unless there is no room for it. Names point away from the
/// middle, which keeps them clear of a crowd there and lets them glide round with an orbit.
pub fn place(anchors: &[Anchor], area: Rect) -> Vec<Option<Rect>> {
    let body =
        |it: &Anchor| Rect::from_center_size(it.center, Vec2::splat(1.5 * it.radius + CLEARANCE));
    let mut taken: Vec<Rect> = anchors.iter().map(body).collect();
    let place = |(own, &Anchor { center, radius, size }): (usize, &Anchor)| {
        let outward = center - area.center();
        let outward = if outward.length() > radius { outward.normalized() } else { Vec2::DOWN };
        let candidate = |gap: f32, turn: f32| {
            let way = Rot2::from_angle(turn * FRAC_PI_4) * outward;
            let to_middle = way / way.abs().max_elem() * size / 2.0;
            Rect::from_center_size(center + way * (radius + gap) + to_middle, size)
        };
        let mut candidates = GAPS.iter().flat_map(|&gap| TURNS.map(|turn| candidate(gap, turn)));
        let is_free = |rect: &Rect| {
            taken
                .iter()
                .enumerate()
                .all(|(index, other)| index == own || !other.intersects(rect.expand(2.0)))
        };
        let found = candidates.find(|rect| area.contains_rect(*rect) && is_free(rect));
        taken.extend(found);
        found
    };
    anchors.iter().enumerate().map(place).collect()
}
