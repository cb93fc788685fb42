//! Arrows for the bodies' velocities and forces.

use crate::scene::arrows::Vector;
use crate::scene::frame::is_sampled;
use crate::scene::geometry::Line;
use crate::scene::scene_view::SceneView;

/// In a larger scene, up to this many bodies have arrows, and the selected one.
const MAX_BODIES: usize = 2048;
/// In points.
const HEAD_LENGTH: f64 = 9.0;

pub fn lines(scene: &SceneView) -> Vec<Line> {
    let (frame, camera, mut lines) = (scene.frame(), &scene.camera, Vec::new());
    let bodies = &*frame.bodies;
    let stride = bodies.len().div_ceil(MAX_BODIES).next_power_of_two() as u32;
    let (back, width) =
        (camera.world_from_view().z_axis, if bodies.len() > 200 { 1.1 } else { 2.2 });
    // The force is broader and lies under the velocity, so that both show where they are parallel.
    for (vector, width) in [(Vector::Force, 1.8 * width), (Vector::Velocity, width)] {
        let Some(scale) = scene.arrow_scales().of(vector) else { continue };
        let (per_unit, [red, green, blue]) = (scene.arrow_length() / scale, vector.color());
        let is_shown = |&row: &usize| {
            let id = bodies.ids[row];
            !bodies.fixed[row] && (is_sampled(id, stride) || Some(id) == scene.selected)
        };
        for row in (0..bodies.len()).filter(is_shown) {
            let ball = scene.projection().ball(bodies, row);
            let Some((ball, value)) = ball.zip(vector.of(frame, row)) else { continue };
            let (shaft, tip) = (value * per_unit, ball.center + value * per_unit);
            let point = camera.units_per_point(tip);
            if shaft.length() > point {
                let head = (HEAD_LENGTH * point).min(0.35 * shaft.length());
                let base = tip - shaft.normalize() * head;
                let side = shaft.cross(back).normalize_or_zero() * 0.45 * head;
                let line = |from| Line { from, to: tip, color: [red, green, blue, 255], width };
                lines.extend([ball.center, base + side, base - side].map(line));
            }
        }
    }
    lines
}
