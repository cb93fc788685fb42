use reprise_viewer::history::path_length::PathLengthTracker;
use reprise_viewer::playback::source::Motion;
use reprise_viewer::render::instances;
use reprise_viewer::render::layers::Layers;

use super::{eventually, state_at};

/// It hits the wall at t = 0.4, between two frames.
const BOUNCE: &str = "
    dimensions = 2
    run.duration = 2
    record.interval = 1
    boundary.size = 1
    body = [{ radius = 0.1, velocity = [1, 0] }]";

#[test]
fn a_bounce_between_frames_is_not_cut_short() {
    let (_folder, mut state) = state_at(BOUNCE, 0.4);
    assert_eq!(state.scene.frame().bodies.positions, [0.4, 0.0]);
    state.playback.timeline.seek(1.5);
    state.scene.selected = Some(state.scene.frame().bodies.ids[0]);
    state.wait_for_frame(Motion::Paused);
    let mut path_length = PathLengthTracker::new(state.playback.machine());
    let distance = eventually(|| {
        path_length.distance(state.playback.recording(), state.scene.frame(), state.scene.selected)
    });
    assert!((distance.total - 1.5).abs() < 1e-9 && distance.by_axis[1] == 0.0, "{distance:?}");
}

#[test]
fn frames_that_are_orbits_apart_are_not_blended_through_the_star() {
    for (interval, shown) in [(0.5, 0.25), (3.0, 0.0)] {
        let scenario = format!(
            "run = {{ duration = 6, integrator = 'hybrid', dt = 0.25 }}\nrecord.interval = {interval}
             gravity = {{}}\nbody = [{{}}]
             group = [{{ layout = 'disc', primary = 0, count = 3000, mass = 0, inner = 1, outer = 1.1 }}]"
        );
        let (_folder, mut state) = state_at(&scenario, 0.25);
        state.wait_for_frame(Motion::Filming(1.0));
        let bodies = &state.scene.frame().bodies;
        assert_eq!(bodies.time, shown);
        assert!(
            (1..=3000).all(|row| bodies.position(row).iter().map(|x| x * x).sum::<f64>() > 0.95)
        );
    }
}

#[test]
fn nothing_streaks_across_a_periodic_box() {
    // So many bodies that stored frames are blended.
    let scenario = "
        dimensions = 2
        run.duration = 2
        record.interval = 0.1
        boundary = { size = 1, walls = 'periodic' }
        group = [{ count = 3000, velocity = [1, 0] }]
        view = { trails = true, trail_length = 1 }";
    let (_folder, mut state) = state_at(scenario, 1.05);
    let exact = state.scene.frame().bodies.clone();
    state.wait_for_frame(Motion::Filming(1.0));
    assert!(!state.scene.frame().is_exact);
    let apart = state
        .scene
        .frame()
        .bodies
        .positions
        .iter()
        .zip(&exact.positions)
        .map(|(a, b)| (a - b).abs());
    assert!(apart.into_iter().all(|apart| apart.min(1.0 - apart) < 1e-4));

    state.scene.view.boundary = false;
    let mut layers = Layers::new(&state.scene, state.playback.machine());
    eventually(|| {
        layers.update(&state.scene, &state.playback);
        layers.is_current().then_some(())
    });
    assert!(
        layers.lines().count() > 1000
            && layers.lines().all(|line| line.from.distance(line.to) < 0.11)
    );
}

#[test]
fn a_scene_far_from_the_origin_is_drawn_as_one_at_it() {
    let [near, far] = [0.0, 1e7].map(|x: f64| {
        let scenario = BOUNCE.replace("velocity", &format!("position = [{x:?}, 0], velocity"))
            + &format!("\nboundary.center = [{x:?}, 0]");
        let ((_folder, state), mut balls) = (state_at(&scenario, 0.123), Vec::new());
        instances::bodies(
            &state.scene,
            &Layers::new(&state.scene, state.playback.machine()).palette,
            &mut balls,
        );
        balls[0].center[0]
    });
    assert!(near > 0.1 && (near - far).abs() < 1e-7, "{near} {far}");
}

#[test]
fn a_slice_shows_the_bodies_near_its_w() {
    let scenario = "
        dimensions = 4
        run.duration = 1
        body = [{ radius = 1, position = [0, 0, 0, 0.6] }, { radius = 1, position = [5, 0, 0, 3] }]
        view = { slice = 0, slice_width = 1e-9 }";
    let (_folder, state) = state_at(scenario, 0.0);
    let radii = [0, 1].map(|row| {
        state
            .scene
            .projection()
            .ball(&state.scene.frame().bodies, row)
            .map(|ball| (ball.radius * 1e6).round())
    });
    assert_eq!(radii, [Some(800_000.0), None]);
}

#[test]
fn frames_are_not_blended_across_a_resize_of_a_periodic_box() {
    let scenario = "
        dimensions = 2
        run.duration = 4
        record.interval = 0.1
        boundary = { size = 1, walls = 'periodic' }
        body = [{ velocity = [1, 0] }]
        group = [{ count = 3000 }]
        input = [{ time = 3.07, action = 'set', key = 'boundary.size', value = 1.01 }]";
    let (_folder, mut state) = state_at(scenario, 3.05);
    state.wait_for_frame(Motion::Filming(1.0));
    let frame = state.scene.frame();
    assert!(!frame.is_exact && frame.bodies.positions[0].abs() < 0.06, "{}", frame.time());
}
