use reprise_viewer::history::journey::Journey;
use reprise_viewer::playback::source::Motion;
use reprise_viewer::render::instances;
use reprise_viewer::render::picture::Picture;

use super::{eventually, stage_at};

/// It hits the wall at t = 0.4, between two frames.
const BOUNCE: &str = "
    dimensions = 2
    run.duration = 2
    record.interval = 1
    boundary.size = 1
    body = [{ radius = 0.1, velocity = [1, 0] }]";

#[test]
fn a_bounce_between_frames_is_not_cut_short() {
    let (_folder, mut stage) = stage_at(BOUNCE, 0.4);
    assert_eq!(stage.frame.bodies.positions, [0.4, 0.0]);
    stage.timeline.seek(1.5);
    stage.selected = Some(stage.frame.bodies.ids[0]);
    stage.settle(Motion::Paused);
    let mut journey = Journey::new(&stage.machine);
    let distance = eventually(|| journey.distance(&stage));
    assert!((distance.total - 1.5).abs() < 1e-9 && distance.by_axis.y == 0.0, "{distance:?}");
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
    let (_folder, mut stage) = stage_at(scenario, 1.05);
    let exact = stage.frame.bodies.clone();
    stage.settle(Motion::Filming(1.0));
    assert!(!stage.frame.is_exact);
    let apart =
        stage.frame.bodies.positions.iter().zip(&exact.positions).map(|(a, b)| (a - b).abs());
    assert!(apart.into_iter().all(|apart| apart.min(1.0 - apart) < 1e-4));

    stage.view.boundary = false;
    let mut picture = Picture::new(&stage);
    eventually(|| {
        picture.update(&stage);
        picture.is_current().then_some(())
    });
    assert!(
        picture.lines().count() > 1000
            && picture.lines().all(|line| line.from.distance(line.to) < 0.11)
    );
}

#[test]
fn a_scene_far_from_the_origin_is_drawn_as_one_at_it() {
    let [near, far] = [0.0, 1e7].map(|x: f64| {
        let scenario = BOUNCE.replace("velocity", &format!("position = [{x:?}, 0], velocity"))
            + &format!("\nboundary.center = [{x:?}, 0]");
        let ((_folder, stage), mut balls) = (stage_at(&scenario, 0.123), Vec::new());
        instances::bodies(&stage, &Picture::new(&stage).palette, &mut balls);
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
    let (_folder, stage) = stage_at(scenario, 0.0);
    let radii = [0, 1].map(|row| {
        stage.lens.ball(&stage.frame.bodies, row).map(|ball| (ball.radius * 1e6).round())
    });
    assert_eq!(radii, [Some(800_000.0), None]);
}
