//! The camera between the key frames of `view.camera_path`.

use macroquad::math::DVec3;
use reprise_formats::limits::MAX_KEY_FRAMES;
use reprise_formats::scenario::view::{KeyFrame, Viewpoint};

use super::camera::Camera;

/// The target, the logarithm of the span, yaw and pitch. Each moves on a curve of its own.
type Pose = [f64; 6];

/// `start` is the camera that the first key frame changes.
pub fn camera_at(path: &[KeyFrame], start: Camera, time: f64) -> Camera {
    let poses = poses(path, &start);
    let next = path.partition_point(|key| key.time <= time);
    let [x, y, z, log_span, yaw, pitch] = match next {
        _ if path.is_empty() => return start,
        0 => poses[0],
        _ if next == path.len() => poses[next - 1],
        _ => std::array::from_fn(|part| {
            monotone_cubic(|key| Some([path.get(key)?.time, poses[key][part]]), next, time)
        }),
    };
    let mut camera = start;
    camera.move_to(DVec3::new(x, y, z));
    camera.span = log_span.exp();
    if !camera.is_flat {
        (camera.yaw, camera.pitch) = (yaw, pitch);
    }
    camera
}

/// Makes `camera` the key frame at a time. Returns false if the path has no room for another.
pub fn set_key_frame(path: &mut Vec<KeyFrame>, start: Camera, camera: &Camera, time: f64) -> bool {
    // A camera's yaw wraps round, and the path should turn the short way.
    let near = camera_at(path, start, time).yaw;
    let yaw = camera.yaw + 360.0 * ((near - camera.yaw) / 360.0).round();
    let camera = Viewpoint {
        target: Some(camera.target.into()),
        span: Some(camera.span),
        yaw: (!camera.is_flat).then_some(yaw),
        pitch: (!camera.is_flat).then_some(camera.pitch),
    };
    match path.binary_search_by(|key| key.time.total_cmp(&time)) {
        Ok(index) => path[index].camera = camera,
        Err(_) if path.len() == MAX_KEY_FRAMES => return false,
        Err(index) => path.insert(index, KeyFrame { time, camera }),
    }
    true
}

fn poses(path: &[KeyFrame], start: &Camera) -> Vec<Pose> {
    let DVec3 { x, y, z } = start.target;
    let mut pose = [x, y, z, start.span.ln(), start.yaw, start.pitch];
    let next = |&KeyFrame { camera, .. }: &KeyFrame| {
        let [x, y, z] = camera.target.map_or([None; 3], |target| target.map(Some));
        let given = [x, y, z, camera.span.map(f64::ln), camera.yaw, camera.pitch];
        pose = std::array::from_fn(|part| given[part].unwrap_or(pose[part]));
        pose
    };
    path.iter().map(next).collect()
}

/// The value at `time`, between the knots `next - 1` and `next`. The curve starts and ends at rest,
/// and never overshoots: its slope at a knot is the harmonic mean of those on either side.
fn monotone_cubic(knot: impl Fn(usize) -> Option<[f64; 2]>, next: usize, time: f64) -> f64 {
    let secant = |to: usize| {
        let ([t0, v0], [t1, v1]) = knot(to.checked_sub(1)?).zip(knot(to))?;
        Some((v1 - v0) / (t1 - t0))
    };
    let slope = |at: usize| match secant(at).zip(secant(at + 1)) {
        Some((before, after)) if before * after > 0.0 => 2.0 / (before.recip() + after.recip()),
        _ => 0.0,
    };
    let [[t0, v0], [t1, v1]] = [next - 1, next].map(|key| knot(key).unwrap_or_default());
    let (length, s) = (t1 - t0, (time - t0) / (t1 - t0));
    v0 + (v1 - v0) * s * s * (3.0 - 2.0 * s)
        + length * s * (1.0 - s) * (slope(next - 1) * (1.0 - s) - slope(next) * s)
}
