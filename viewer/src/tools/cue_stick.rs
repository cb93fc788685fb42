//! Drawing the cue.

use macroquad::math::DVec3;

use crate::scene::projection::Ball;
use crate::scene::scene_view::SceneView;

const MAPLE: [u8; 3] = [226, 192, 138];
const EBONY: [u8; 3] = [52, 30, 22];
const IVORY: [u8; 3] = [240, 236, 222];

/// From the tip: the share of the length at which each part ends, and its colour.
const PARTS: [(f64, [u8; 3]); 8] = [
    (0.008, [90, 150, 210]),
    (0.03, IVORY),
    (0.55, MAPLE),
    (0.56, IVORY),
    (0.72, [112, 52, 30]),
    (0.93, EBONY),
    (0.94, IVORY),
    (1.0, EBONY),
];
/// The lines that it is drawn with have one width each, so it tapers in steps of this share.
const STEP: f64 = 0.04;
/// In radii of the ball.
const TIP_WIDTH: f64 = 0.45;
const BUTT_WIDTH: f64 = 1.0;
const LENGTH: f64 = 36.0;
const FULL_DRAW: f64 = 5.0;

/// It points along `aim`, and is drawn back by `power`, from 0 to 1.
pub fn draw(scene: &mut SceneView, ball: Ball, aim: DVec3, power: f64) {
    let point = scene.camera.units_per_point(ball.center);
    let radius = ball.radius.max(5.0 * point);
    let tip = ball.center - aim * radius * (1.5 + FULL_DRAW * power);
    let mut pieces = Vec::new();
    for (end, color) in PARTS {
        let mut from = pieces.last().map_or(0.0, |&(_, to, _)| to);
        while from < end {
            pieces.push((from, end.min(from + STEP), color));
            from = end.min(from + STEP);
        }
    }
    // A shadow, the wood, and a highlight: each with its offset and width, in widths of the cue.
    let down = -scene.camera.world_from_view().y_axis;
    for (offset, share, tint) in [
        (0.7, 1.0, Some([0, 0, 0, 70])),
        (0.0, 1.0, None),
        (-0.15, 0.25, Some([255, 255, 255, 60])),
    ] {
        for &(from, to, [red, green, blue]) in &pieces {
            let width = |along: f64| radius * (TIP_WIDTH + (BUTT_WIDTH - TIP_WIDTH) * along);
            let at =
                |along: f64| tip - aim * along * LENGTH * radius + down * offset * width(along);
            let color = tint.unwrap_or([red, green, blue, 255]);
            scene.overlay.line(at(from), at(to), color, (share * width(from) / point) as f32);
        }
    }
}
