//! Bounces off faces, edges and corners.

use super::{assert_all_near, walls_hit};
use crate::support::random_scene::TestRng;
use crate::support::wall_scene::{cube, globe};
use crate::support::{assert_near, events_until, ledger_total, start};

#[test]
fn a_mesh_of_a_cube_gives_the_paths_of_a_box() {
    let rng = &mut TestRng::new(1);
    // At the middle of a side, along a seam, into an edge and into a corner, and then anywhere.
    let aims = [[1.0, 0.0, 0.0], [1.0, 0.25, 0.25], [1.0, -1.0, 0.0], [1.0, 1.0, -1.0]];
    let mut velocities = aims.map(Vec::from).to_vec();
    velocities.extend((0..6).map(|_| rng.vector(3, -2.0, 2.0)));
    for velocity in velocities {
        for (cuts, radius, field, restitution) in [
            (1, 0.25, 0.0, 1.0),
            (4, 0.25, 0.0, 0.9),
            (1, 0.0, 0.0, 1.0),
            (4, 0.0, 0.0, 1.0),
            (3, 0.25, -3.0, 1.0),
            (2, 0.25, -3.0, 0.5),
        ] {
            let body = format!(
                "field.acceleration = [0, {field}, 0]
                 body = [{{ position = [0, 0, 0], velocity = {velocity:?}, radius = {radius} }}]"
            );
            let material = format!("restitution = {restitution}");
            let mut walled = start(&format!(
                "{body}\n[[wall]]\n{material}\nscale = 2\ndata = '''{}'''",
                cube(cuts)
            ));
            let mut boxed = start(&format!("{body}\nboundary = {{ size = 2, {material} }}"));
            for time in [3.3, 20.1] {
                let [found, expected] = [&mut walled, &mut boxed].map(|run| {
                    run.advance(time).unwrap();
                    run.snapshot()
                });
                assert_all_near(&found.positions, &expected.positions, 1e-10);
                assert_all_near(&found.velocities, &expected.velocities, 1e-10);
                assert_eq!(found.bounces, expected.bounces, "{body} {cuts}");
            }
        }
    }
}

#[test]
fn a_ball_that_hits_an_end_an_edge_or_a_corner_leaves_as_from_a_point() {
    // Each passes 0.3 from it with a radius of 0.5, so the normal is (-0.8, 0.6).
    let scenes = [
        (2, "[[0, 0], [3, -4]]"),
        (3, "[[0, 0, -1], [0, 0, 2], [3, -4, 0]]"),
        (3, "[[0, 0, 0], [3, -4, 1], [3, -4, -1]]"),
    ];
    for (dimensions, points) in scenes {
        let mut run = start(&format!(
            "dimensions = {dimensions}\nwall = [{{ points = {points} }}]
             body = [{{ position = {:?}, velocity = {:?}, radius = 0.5 }}]",
            &[-2.4, 0.3, 0.0][..dimensions],
            &[1.0, 0.0, 0.0][..dimensions]
        ));
        let events = events_until(&mut run, 3.0);
        assert_eq!(walls_hit(&events), [0]);
        assert_near(events[0].time, 2.0, 1e-14);
        assert_all_near(&run.snapshot().velocities, &[-0.28, 0.96, 0.0][..dimensions], 1e-14);
    }
}

#[test]
fn restitution_and_friction_act_on_either_side() {
    for side in [1.0, -1.0] {
        let mut run = start(&format!(
            "dimensions = 2
             wall = [{{ points = [[-9, 0], [9, 0]], restitution = 0.5, friction = 0.2 }}]
             body = [{{ position = [0, {side}], velocity = [3, {}], radius = 0.1 }}]",
            -2.0 * side
        ));
        run.advance(1.0).unwrap();
        assert_all_near(&run.snapshot().velocities, &[3.0 - 0.2 * 1.5 * 2.0, side], 1e-15);
        assert_near(ledger_total(&mut run), 6.5, 1e-14);
    }
}

#[test]
fn a_ball_that_sticks_in_a_rough_wedge_does_not_stall_the_run() {
    let rough = "restitution = 0, friction = 0.3";
    let wedges = [
        format!("wall = [{{ points = [[-9, 0.5], [0, 0], [-9, -0.5]], {rough} }}]"),
        format!(
            "boundary = {{ size = 20, center = [0, 9.75], {rough} }}
             wall = [{{ points = [[-9, 0.65], [0, -0.25]], {rough} }}]"
        ),
    ];
    let forces = [
        "",
        "field.acceleration = [3, 0]",
        "run.integrator = 'adaptive'\nattractor = [{ position = [9, 0], strength = 1 }]",
    ];
    for (wedge, force) in wedges.iter().flat_map(|wedge| forces.map(|force| (wedge, force))) {
        let mut run = start(&format!(
            "dimensions = 2\n{wedge}\n{force}
             body = [{{ position = [-8, 0.01], velocity = [2, 0], radius = 0.2 }}]"
        ));
        run.advance(6.0).unwrap();
        let ball = run.snapshot();
        assert!(ball.positions[0] > -4.2 && ball.velocities[0].abs() < 0.05, "{ball:?} {force}");
    }
}

#[test]
fn walls_repeat_in_periodic_space() {
    let mut run = start(
        "dimensions = 2\nboundary = { size = 10, walls = 'periodic' }
         wall = [{ points = [[-4.9, -5], [-4.9, 5]] }]
         body = [{ position = [0, 0], velocity = [1, 0.7], radius = 0.5 }]",
    );
    let times: Vec<_> = events_until(&mut run, 30.0).iter().map(|event| event.time).collect();
    assert_all_near(&times, &[4.6, 13.6, 22.6], 1e-13);
}

#[test]
fn nothing_leaves_a_closed_mesh_under_any_integrator() {
    let gravity = "gravity = { g = 0.01, softening = 0.1 }\nrun = { dt = 0.01, integrator";
    let forces = [
        String::new(),
        "field.acceleration = [0.3, -2, 0]".to_owned(),
        "run.dt = 0.01\nlife = { radius = 0.5, strength = 2, matrix = [[0.7]] }".to_owned(),
        "run.dt = 0.01\nattractor = [{ position = [0, 2, 0], strength = 3 }]".to_owned(),
        format!("{gravity} = 'leapfrog' }}"),
        format!("{gravity} = 'adaptive' }}"),
    ];
    for (force, radius) in forces.iter().flat_map(|force| [(force, 0.0), (force, 0.05)]) {
        let mut run = start(&format!(
            "{force}
             group = [{{ count = 8, radius = {radius}, temperature = 9, region = {{ center = [0, 0, 0], radius = 0.7 }} }}]
             [[wall]]\ndata = '''{}'''",
            globe(3)
        ));
        let hits = walls_hit(&events_until(&mut run, 20.0)).len();
        let bodies = run.snapshot();
        for position in bodies.positions.chunks(3) {
            let distance = position.iter().map(|x| x * x).sum::<f64>().sqrt();
            assert!(distance + radius <= 1.0, "one of radius {radius} is out under {force}");
        }
        assert!(hits > 300, "{hits} under {force}");
    }
}

#[test]
fn an_orbit_bounces_off_a_wall_when_keplers_equation_says() {
    // A quarter of a circular orbit, and back.
    for (integrator, tolerance) in [("leapfrog", 1e-5), ("adaptive", 1e-11), ("hybrid", 1e-9)] {
        let mut run = start(&format!(
            "dimensions = 2\ngravity = {{}}\nrun = {{ dt = 0.001, integrator = '{integrator}' }}
             wall = [{{ points = [[-5, 5], [-5, 6]] }}, {{ points = [[0, 0.5], [0, 2]] }}]
             body = [{{ mass = 1 }}, {{ mass = 0, position = [1, 0], velocity = [0, 1] }}]"
        ));
        let (events, quarter) = (events_until(&mut run, 3.0), std::f64::consts::FRAC_PI_2);
        assert_eq!(walls_hit(&events), [1], "{integrator}");
        assert_near(events[0].time, quarter, tolerance);
        let (sin, cos) = libm::sincos(2.0 * quarter - 3.0);
        assert_all_near(run.snapshot().position(1), &[cos, sin], tolerance);
    }
}

#[test]
fn a_merged_body_is_moved_out_of_a_wall() {
    let mut run = start(
        "dimensions = 2\ncollisions.mode = 'merge'\nwall = [{ points = [[-9, 0], [9, 0]] }]
         body = [{ position = [-2, 1], velocity = [1, 0], radius = 1 },
                 { position = [2, 1], velocity = [-1, 0], radius = 1 }]",
    );
    run.advance(2.0).unwrap();
    assert_all_near(&run.snapshot().positions, &[0.0, libm::cbrt(2.0)], 1e-12);
}
