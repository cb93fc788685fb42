//! Moving through space and time with the mouse and the keys.

use reprise_formats::scenario::view::{Choice, Effect};

use crate::controls::KeyCode;
use crate::state::ViewerState;

const ZOOM_PER_NOTCH: f64 = 1.15;
/// In spans a second.
const FLYING_SPEED: f64 = 0.6;
/// In degrees a second.
const SUN_SPEED: f64 = 70.0;

/// What no tool has claimed moves the camera; held keys fly it and move the sun.
pub fn move_camera(state: &mut ViewerState) {
    let ViewerState { camera, controls, view, .. } = state;
    let notches = controls.take_wheel();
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
            if is_centered { camera.viewport.center() } else { controls.pointer },
        );
    }
    let is_dragging = |button: crate::controls::Button| {
        button.is_dragged && (button.is_down || button.was_released)
    };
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
}

/// Pauses at the next stored frame, or the one before.
pub fn step_frame(state: &mut ViewerState, is_back: bool) {
    let (recording, now) = (state.recording(), state.timeline.time());
    let time = match is_back {
        true => recording.frame_time(recording.frames_before(now).saturating_sub(1)),
        false => Some(recording.frame_time(recording.frame_at(now).map_or(0, |frame| frame + 1)))
            .filter(|&next| next > now)
            .unwrap_or(state.timeline.end()),
    };
    state.timeline.stop_at(time);
}

/// The keys that concern only the timeline and the look. Those that step may repeat.
pub fn press(state: &mut ViewerState, key: KeyCode, is_repeat: bool) {
    use KeyCode::{Key0, Key1, Key2, Key3, Key4, Key5};
    let ViewerState { timeline, view, .. } = state;
    match key {
        KeyCode::Comma | KeyCode::Period => step_frame(state, key == KeyCode::Comma),
        KeyCode::LeftBracket | KeyCode::RightBracket => {
            state.step_event(key == KeyCode::LeftBracket)
        }
        KeyCode::Minus | KeyCode::KpSubtract => {
            timeline.speed = (timeline.speed / 2.0).max(state.base_speed / 1024.0)
        }
        KeyCode::Equal | KeyCode::KpAdd => {
            timeline.speed = (timeline.speed * 2.0).min(state.base_speed * 1024.0)
        }
        _ if is_repeat => {}
        KeyCode::Space if state.camera.is_flying => {}
        KeyCode::Space | KeyCode::Enter | KeyCode::KpEnter => timeline.toggle(),
        KeyCode::Backspace => timeline.toggle_towards(true),
        KeyCode::Home => timeline.seek(0.0),
        KeyCode::End => timeline.seek(timeline.end()),
        KeyCode::M => view.mesh = view.mesh.next(),
        KeyCode::L => view.shading = view.shading.next(),
        KeyCode::T => view.trails = !view.trails,
        KeyCode::C => state.fit(),
        KeyCode::Escape if !state.camera.is_flying => state.selected = None,
        KeyCode::Tab | KeyCode::Escape => {
            state.camera.is_flying = !state.camera.is_flying && !state.camera.is_flat;
            view.follow.take_if(|_| state.camera.is_flying);
        }
        _ => {
            let digit = [Key0, Key1, Key2, Key3, Key4, Key5].iter().position(|&digit| digit == key);
            view.effect = digit.map_or(view.effect, |digit| Effect::WORDS[digit].1);
        }
    }
}
