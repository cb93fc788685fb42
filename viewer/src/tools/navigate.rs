//! Moving through space and time with the mouse and the keys.

use macroquad::math::DVec2;
use reprise_formats::scenario::view::{Choice, Effect};

use super::controls::{Button, Controls, Key, KeyCode};
use crate::playback::Playback;
use crate::scene::scene_view::SceneView;

const ZOOM_PER_NOTCH: f64 = 1.15;
/// In spans a second.
const FLYING_SPEED: f64 = 0.6;
/// In degrees a second.
const SUN_SPEED: f64 = 70.0;

/// Mouse input that no tool has claimed moves the camera; held keys fly it and move the sun.
/// `pointer` is the place in its viewport to zoom at.
pub fn move_camera(scene: &mut SceneView, controls: &mut Controls, pointer: DVec2) {
    let SceneView { camera, view, is_on_path, .. } = scene;
    let (notches, before) = (controls.take_wheel(), *camera);
    let axis = |plus, minus| {
        (f64::from(controls.is_held(plus)) - f64::from(controls.is_held(minus))) * controls.seconds
    };
    view.sun[0] = (view.sun[0] + SUN_SPEED * axis(KeyCode::Right, KeyCode::Left) + 180.0)
        .rem_euclid(360.0)
        - 180.0;
    view.sun[1] = (view.sun[1] + SUN_SPEED * axis(KeyCode::Up, KeyCode::Down)).clamp(-90.0, 90.0);
    if notches != 0.0 {
        let is_centered = camera.is_flying || view.follow.is_some();
        camera.zoom(
            ZOOM_PER_NOTCH.powf(notches),
            if is_centered { camera.viewport.center() } else { pointer },
        );
    }
    let is_dragging = |button: Button| button.is_dragged && (button.is_down || button.was_released);
    if camera.is_flying {
        let up = (f64::from(controls.is_held(KeyCode::Space)) - f64::from(controls.shift))
            * controls.seconds;
        let [right, up, ahead] = [axis(KeyCode::D, KeyCode::A), up, axis(KeyCode::W, KeyCode::S)]
            .map(|way| way * FLYING_SPEED);
        camera.look(controls.motion);
        camera.fly(right, up, ahead);
    } else if is_dragging(controls.middle)
        || (is_dragging(controls.right) && !controls.is_claimed())
    {
        view.follow = None;
        camera.pan(controls.motion);
    } else if is_dragging(controls.left) && !controls.is_claimed() {
        view.follow.take_if(|_| camera.is_flat);
        camera.orbit(controls.motion);
    }
    *is_on_path &= *camera == before && !camera.is_flying;
}

/// The keys that concern only the timeline and the look. Those that step may repeat.
pub fn press(scene: &mut SceneView, playback: &mut Playback, key: Key, is_repeat: bool) {
    use Key::{Char, Named};
    let (base_speed, timeline, view) =
        (scene.base_speed(), &mut playback.timeline, &mut scene.view);
    match key {
        Char(',' | '.') => playback.step_frame(key == Char(',')),
        Char('[' | ']') => playback.step_event(key == Char('[')),
        Char('-') => timeline.speed = (timeline.speed / 2.0).max(base_speed / 1024.0),
        Char('+' | '=') => timeline.speed = (timeline.speed * 2.0).min(base_speed * 1024.0),
        _ if is_repeat => {}
        Named(KeyCode::Space) if scene.camera.is_flying => {}
        Named(KeyCode::Space | KeyCode::Enter | KeyCode::KpEnter) => timeline.toggle(),
        Named(KeyCode::Backspace) => timeline.toggle_towards(true),
        Named(KeyCode::Home) => timeline.seek(0.0),
        Named(KeyCode::End) => timeline.seek(timeline.end()),
        Char('m') => view.mesh = view.mesh.next(),
        Char('l') => view.shading = view.shading.next(),
        Char('v') => view.arrows = view.arrows.next(),
        Char('t') => view.trails = !view.trails,
        Char('c') => scene.fit(),
        Char(digit @ '0'..='5') => view.effect = Effect::WORDS[usize::from(digit as u8 - b'0')].1,
        Named(KeyCode::Escape) if !scene.camera.is_flying => scene.selected = None,
        Named(KeyCode::Tab | KeyCode::Escape) => {
            scene.camera.is_flying = !scene.camera.is_flying && !scene.camera.is_flat;
            scene.is_on_path &= !scene.camera.is_flying;
            view.follow.take_if(|_| scene.camera.is_flying);
        }
        _ => {}
    }
}
