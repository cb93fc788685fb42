use reprise_viewer::playback::source::Motion;
use reprise_viewer::scene::camera::Camera;
use reprise_viewer::state::ViewerState;

use super::state_at;

const BOX: &str = "run.duration = 12\nboundary.size = [8, 2, 2]\nbody = [{ radius = 0.5 }]";

fn camera_at(state: &mut ViewerState, time: f64) -> Camera {
    state.playback.timeline.seek(time);
    state.wait_for_frame(Motion::Paused);
    state.scene.camera
}

#[test]
fn a_key_frame_changes_only_what_it_names() {
    let path = "view.camera = { span = 8, pitch = 10 }
        view.camera_path = [{ time = 0, yaw = 0 }, { time = 10, yaw = 90, span = 2 }]";
    let (_folder, mut state) = state_at(&format!("{BOX}\n{path}"), 0.0);
    // It eases in and out, and zooms by equal factors.
    for (time, yaw, span) in
        [(0.0, 0.0, 8.0), (2.5, 14.0625, 6.442), (5.0, 45.0, 4.0), (12.0, 90.0, 2.0)]
    {
        let camera = camera_at(&mut state, time);
        assert!(
            (camera.yaw - yaw).abs() < 1e-9
                && (camera.span - span).abs() < 1e-3
                && camera.pitch == 10.0,
            "{camera:?}"
        );
    }
}

#[test]
fn the_camera_passes_a_key_frame_without_a_jerk_and_never_overshoots() {
    let path = "view.camera_path = [{ time = 0, yaw = 0 }, { time = 1, yaw = 80 }, { time = 9, yaw = 90 }, { time = 12, yaw = 90 }]";
    let (_folder, mut state) = state_at(&format!("{BOX}\n{path}"), 0.0);
    let mut yaw_at = |time| camera_at(&mut state, time).yaw;
    let yaws: Vec<f64> = (0..=48).map(|step| yaw_at(f64::from(step) / 4.0)).collect();
    assert!(yaws.is_sorted() && yaws[4] == 80.0 && yaws[48] == 90.0, "{yaws:?}");
    let [before, after] = [-1e-5, 1e-5].map(|by| (yaw_at(1.0 + by) - 80.0) / by);
    assert!(before > 1.0 && (after / before - 1.0).abs() < 0.01, "{before} {after}");
}

#[test]
fn key_frames_from_the_window_turn_the_short_way() {
    let (_folder, mut state) = state_at(BOX, 0.0);
    for (time, yaw) in [(2.0, 170.0), (6.0, -100.0), (6.0, -170.0)] {
        camera_at(&mut state, time);
        state.scene.camera.yaw = yaw;
        assert!(state.scene.add_key_frame());
    }
    assert_eq!((state.scene.view.camera_path.len(), camera_at(&mut state, 4.0).yaw), (2, 180.0));
}

#[test]
fn a_turntable_keeps_a_fitted_scene_in_the_picture() {
    let (_folder, state) = state_at(BOX, 0.0);
    let mut camera = state.scene.camera;
    camera.fit_for_a_turn();
    for yaw in (0..360).step_by(7) {
        camera.yaw = yaw.into();
        for corner in state.scene.initial_bounds().corners() {
            assert!(camera.viewport.contains(camera.project(corner).unwrap()), "{yaw}");
        }
    }
}
