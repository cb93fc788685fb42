//! Small collision scenes with known answers.

use reprise_sim::{BodyId, Error, Event, Happening, RemovalCause, starters};

use crate::support::{assert_near, events_until, ledger_total, start, try_start};

/// Bodies on a line in 2D, each as (x, vx).
fn row(radius: f64, rules: &str, bodies: &[(f64, f64)]) -> String {
    let body = |(x, v): &(f64, f64)| {
        format!("[[body]]\nradius = {radius}\nposition = [{x:?}, 0]\nvelocity = [{v:?}, 0]\n")
    };
    format!("dimensions = 2\n{rules}\n{}", bodies.iter().map(body).collect::<String>())
}

fn times(events: &[Event]) -> Vec<f64> {
    events.iter().map(|event| event.time).collect()
}

const UNIT_BOX: &str = "boundary = { shape = 'box', size = 1 }";
const BOUNCING: &str = "collisions = {}";

#[test]
fn a_corner_is_two_wall_events() {
    let mut run = start(&format!(
        "dimensions = 2\n{UNIT_BOX}\nbody = [{{ radius = 0.1, position = [0, 0], velocity = [1, 1] }}]"
    ));
    assert_eq!(times(&events_until(&mut run, 0.5)), [0.4, 0.4]);
    assert_eq!(run.snapshot().velocities, [-1.0, -1.0]);
}

#[test]
fn a_body_that_starts_on_a_wall_bounces_at_once() {
    let mut run = start(&row(0.1, UNIT_BOX, &[(0.4, 1.0)]));
    assert_eq!(
        events_until(&mut run, 0.1),
        [Event { time: 0.0, what: Happening::Wall { body: BodyId(0) } }]
    );
    assert_near(run.snapshot().positions[0], 0.3, 1e-15);
}

#[test]
fn a_touching_chain_passes_an_impulse_on() {
    let mut run = start(&row(1.0, BOUNCING, &[(0.0, 1.0), (10.0, 0.0), (12.0, 0.0)]));
    assert_eq!(times(&events_until(&mut run, 20.0)), [8.0, 8.0]);
    assert_eq!(run.snapshot().velocities, [0.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn bodies_that_touch_in_decimals_are_accepted_and_collide_at_once() {
    let mut run = start(&row(0.05, BOUNCING, &[(0.2, 1.0), (0.3, 0.0)]));
    assert_eq!(times(&events_until(&mut run, 1.0)), [0.0]);
}

#[test]
fn an_overlapped_start_is_refused_by_name() {
    let text = "collisions = {}
        body = [{ name = 'ann', radius = 1, position = [0, 0, 0] }, { name = 'bob', radius = 1, position = [1.5, 0, 0] }]";
    let message = try_start(text).err().unwrap().to_string();
    assert!(message.contains("ann") && message.contains("bob"), "{message}");
}

#[test]
fn an_exact_tangent_is_no_collision() {
    let pass = |offset: f64| {
        let text = format!(
            "dimensions = 2\n{BOUNCING}
             body = [{{ radius = 1, position = [0, 0], velocity = [1, 0] }}, {{ radius = 1, position = [10, {offset}] }}]"
        );
        events_until(&mut start(&text), 20.0).len()
    };
    assert_eq!([pass(2.0), pass(2.0 - 1e-12)], [0, 1]);
}

#[test]
fn a_grazing_hit_from_far_away_is_found() {
    let text = "dimensions = 2\ncollisions = {}
        body = [{ radius = 0.5, position = [-1e8, 0], velocity = [1, 0] }, { radius = 0.5, position = [0, 0.6] }]";
    let hits = times(&events_until(&mut start(text), 2e8));
    assert_eq!(hits.len(), 1);
    assert_near(hits[0], 1e8 - 0.8, 1e-7);
}

#[test]
fn unequal_masses_and_restitution_follow_the_closed_form() {
    let text = "dimensions = 2\ncollisions = { restitution = 0.5 }
        body = [{ mass = 3, radius = 1, position = [0, 0], velocity = [2, 0] }, { mass = 1, radius = 2, position = [7, 0] }]";
    let mut run = start(text);
    assert_eq!(times(&events_until(&mut run, 3.0)), [2.0]);
    assert_eq!(run.snapshot().velocities, [1.25, 0.0, 2.25, 0.0]);
    // (1 - e^2) mu u^2 / 2
    assert_near(run.stats().dissipated.unwrap(), 0.75 * 0.75 * 4.0 / 2.0, 1e-15);
}

#[test]
fn a_slowing_ball_hits_with_an_error_of_second_order() {
    let exact = (1.0 - (1.0f64 - 2.0 * 0.1 * 0.48).sqrt()) / 0.1;
    assert_near(exact, 0.492_108_5, 1e-7);
    for dt in [0.02, 0.002, 0.0002] {
        let rules =
            format!("{BOUNCING}\nrun = {{ dt = {dt} }}\nfriction = {{ deceleration = 0.1 }}");
        let mut run = start(&row(0.01, &rules, &[(0.0, 1.0), (0.5, 0.0)]));
        // A chord of the parabola is at most a dt^2 / 8 behind it.
        assert_near(events_until(&mut run, 0.6)[0].time, exact, 0.1 * dt * dt / 8.0 / 0.95);
        assert_near(run.snapshot().velocities[2] + 0.1 * (0.6 - exact), 0.950_789_1, 0.1 * dt);
    }
}

#[test]
fn a_ball_that_stops_at_a_wall_stays_there() {
    let rules = format!("{UNIT_BOX}\nrun = {{ dt = 0.01 }}\nfriction = {{ deceleration = 0.1 }}");
    let mut run = start(&row(0.1, &rules, &[(0.2, 0.2)]));
    for time in [2.01, 10.0] {
        run.advance(time).unwrap();
        assert_near(run.snapshot().positions[0], 0.4, 1e-12);
        assert_eq!(run.snapshot().velocities, [0.0, 0.0]);
    }
    assert_near(run.stats().dissipated.unwrap(), 0.02, 1e-15);
}

#[test]
fn an_inelastic_collapse_ends_and_the_run_goes_on() {
    for (restitution, angle, drift) in
        [(0.05, 0.0, 0.0), (0.0, 0.0, 0.0), (0.05, 0.7, 0.0), (0.0, 0.7, 0.0), (0.05, 0.0, 1e6)]
    {
        let (cos, sin) = (libm::cos(angle), libm::sin(angle));
        let body = |(x, v): (f64, f64)| {
            format!(
                "[[body]]\nradius = 0.5\nposition = [{}, {}]\nvelocity = [{}, {}]\n",
                x * cos,
                x * sin,
                v * cos + drift,
                v * sin
            )
        };
        let bodies = [(0.0, 1.0), (2.0, 0.0), (5.0, -1.0)].map(body).concat();
        let mut run = start(&format!(
            "dimensions = 2\ncollisions = {{ restitution = {restitution} }}\n{bodies}"
        ));
        run.advance(2.0).unwrap();
        let state = run.snapshot();
        for (row, expected) in [4.0 / 3.0, 7.0 / 3.0, 10.0 / 3.0].into_iter().enumerate() {
            let (position, velocity) = (state.position(row), state.velocity(row).unwrap());
            assert_near((position[0] - 2.0 * drift) * cos + position[1] * sin, expected, 0.01);
            assert_near((velocity[0] - drift) * cos + velocity[1] * sin, 0.0, 0.01);
        }
        run.advance(100.0).unwrap();
        assert!(run.work() < 100, "{} events", run.work());
    }
}

#[test]
fn a_dropped_ball_loses_height_by_e_squared_and_comes_to_rest() {
    let mut run = start(
        "dimensions = 2
         boundary = { shape = 'box', size = 10, center = [0, 5], restitution = 0.7 }
         field = { acceleration = [0, -9.8] }
         body = [{ radius = 0.25, position = [0, 7.5] }]",
    );
    let energy = ledger_total(&mut run);
    let events = events_until(&mut run, 100.0);
    assert_near(events[0].time, 1.216_385, 1e-6);
    let mut apex = 7.25;
    for pair in events[..8].windows(2) {
        apex *= 0.49;
        let half_flight = (pair[1].time - pair[0].time) / 2.0;
        assert_near(0.5 * 9.8 * half_flight * half_flight, apex, 1e-12);
    }
    let last = events.last().unwrap();
    assert_eq!(last.what, Happening::Rest { body: BodyId(0) });
    assert!((6.8..6.892_847).contains(&last.time), "{last:?}");
    assert_near(run.snapshot().positions[1], 0.25, 1e-12);
    assert_eq!(run.snapshot().velocities, [0.0, 0.0]);
    assert_near(ledger_total(&mut run), energy, 1e-11);
}

#[test]
fn a_parabola_meets_a_fixed_ball_and_a_sphere_wall_on_time() {
    // From (0, 0) with velocity (3, 4) under (0, -2), a body is at (9, 3) at t = 3, moving along (3, -2).
    let thrown = "dimensions = 2\ncollisions = {}\nfield = { acceleration = [0, -2] }\n";
    let body = "[[body]]\nradius = 0.5\nposition = [0, 0]\nvelocity = [3, 4]\n";
    let peg = format!("{thrown}{body}[[body]]\nradius = 4.5\nposition = [12, -1]\nfixed = true");
    let sphere = format!(
        "{thrown}boundary = {{ shape = 'sphere', radius = 13.5, center = [-3, 8] }}\n{body}"
    );
    for text in [peg, sphere] {
        assert_near(events_until(&mut start(&text), 3.5)[0].time, 3.0, 1e-14);
    }
}

#[test]
fn wall_friction_takes_at_most_mu_times_the_normal_impulse() {
    for (along, expected) in [(3.0, 3.0 - 0.2 * 1.5), (0.1, 0.0)] {
        let mut run = start(&format!(
            "dimensions = 2\nboundary = {{ shape = 'box', size = [100, 2], restitution = 0.5, friction = 0.2 }}
             body = [{{ position = [0, 0], velocity = [{along}, -1] }}]"
        ));
        run.advance(1.5).unwrap();
        assert_near(run.snapshot().velocities[0], expected, 1e-15);
        assert_eq!(run.snapshot().velocities[1], 0.5);
    }
}

#[test]
fn galperins_blocks_count_the_digits_of_pi() {
    let mut run = start(
        "dimensions = 2\ncollisions = {}
         boundary = { shape = 'box', size = [1e6, 10], center = [5e5, 0] }
         body = [{ radius = 0.5, position = [2, 0] }, { mass = 1e10, radius = 0.5, position = [5, 0], velocity = [-1, 0] }]",
    );
    run.advance(1e5).unwrap();
    assert_eq!(run.snapshot().bounces[0], 314_159);
}

#[test]
fn the_pi_starter_runs_to_its_last_bounce() {
    let mut run = start(starters::find("pi").unwrap().text);
    run.advance(run.scenario().run.duration.unwrap()).unwrap();
    assert_eq!(run.snapshot().bounces[0], 3141);
}

#[test]
fn fast_bodies_do_not_tunnel_between_steps() {
    let rules = format!("{BOUNCING}\nrun = {{ dt = 0.01 }}\ngravity = {{}}");
    let mut run = start(&row(0.01, &rules, &[(-0.3, 100.0), (0.3, -100.0)]));
    assert_near(events_until(&mut run, 0.01)[0].time, 0.0029, 1e-6);
}

#[test]
fn bodies_in_a_tiny_periodic_box_meet_on_both_sides() {
    let rules = format!(
        "{BOUNCING}\nboundary = {{ shape = 'box', size = [2.5, 1.5], walls = 'periodic' }}"
    );
    let mut run = start(&row(0.5, &rules, &[(-0.625, 1.0), (0.625, 0.0)]));
    assert_eq!(times(&events_until(&mut run, 2.0)), [0.25, 0.75, 1.25, 1.75]);
}

#[test]
fn a_jammed_row_stops_the_run_by_name() {
    let rules = format!("{BOUNCING}\nboundary = {{ shape = 'box', size = [4, 10] }}");
    let error = start(&row(1.0, &rules, &[(-1.0, 1.0), (1.0, 0.0)])).advance(1.0).unwrap_err();
    assert!(
        matches!(&error, Error::Stopped { time: 0.0, reason } if reason.contains("body 0, body 1")),
        "{error}"
    );
}

#[test]
fn an_overflow_stops_the_run_by_name() {
    let error = start(&row(0.0, "", &[(0.0, 1.0), (0.0, 1e100)])).advance(1e300).unwrap_err();
    assert!(error.to_string().contains("body 1"), "{error}");
}

#[test]
fn a_zone_scores_and_a_respawn_takes_the_nearest_free_spot() {
    let mut run = start(
        "dimensions = 2\ncollisions = {}
         species = [{ name = 'white', points = -100, respawn = [0, 5], radius = 0.5 }, { name = 'red', points = 10, radius = 0.5 }]
         zone = [{ position = [4, 0], radius = 1.5 }]
         body = [{ name = 'cue', position = [0, 0], velocity = [1, 0] }, { species = 'red', position = [0, 5] },
                 { species = 'red', position = [4, -5], velocity = [0, 1] }]",
    );
    let energy = ledger_total(&mut run);
    let happenings: Vec<_> =
        events_until(&mut run, 10.0).iter().map(|event| (event.time, event.what)).collect();
    let potted = |body| Happening::Remove { body: BodyId(body), cause: RemovalCause::Zone(0) };
    assert_eq!(
        happenings,
        [(2.0, potted(0)), (2.0, Happening::Spawn { body: BodyId(3) }), (3.0, potted(2))]
    );
    assert_eq!((run.stats().score, ledger_total(&mut run)), (-90.0, energy));
    let cue = run.snapshot().position(1).to_vec();
    let distance = libm::hypot(cue[0], cue[1] - 5.0);
    assert!((1.0..1.6).contains(&distance), "{cue:?}");
    assert_eq!(run.names()[&BodyId(3)], "cue");
}

#[test]
fn an_attractor_pulls_only_within_reach_and_captures() {
    let mut run = start(
        "dimensions = 2\nrun = { dt = 1e-4 }
         attractor = [{ position = [0, 0], strength = 2, reach = 3, radius = 0.5 }]
         body = [{ position = [2, 0] }, { position = [0, 3.1] }]",
    );
    let energy = ledger_total(&mut run);
    assert_near(energy, -2.0 * (1.0 / 2.0 - 1.0 / 3.0), 1e-15);
    let events = events_until(&mut run, 3.0);
    // The time to fall from rest at R to r = x R is sqrt(R^3 / 2k) (sqrt(x (1 - x)) + acos(sqrt(x))).
    assert_near(events[0].time, 2f64.sqrt() * (0.1875f64.sqrt() + libm::acos(0.5)), 1e-6);
    assert_eq!(
        events[0].what,
        Happening::Remove { body: BodyId(0), cause: RemovalCause::Attractor(0) }
    );
    assert_eq!(run.snapshot().positions, [0.0, 3.1]);
    assert_near(ledger_total(&mut run), energy, 2e-3);
}

#[test]
fn drag_halves_the_speed_in_a_half_life() {
    for integrator in ["euler", "leapfrog"] {
        let rules = format!(
            "run = {{ dt = 0.01, integrator = '{integrator}' }}\nfriction = {{ half_life = 0.5 }}"
        );
        let mut run = start(&row(0.0, &rules, &[(0.0, 4.0)]));
        run.advance(1.0).unwrap();
        assert_near(run.snapshot().velocities[0], 1.0, 1e-13);
        assert_near(ledger_total(&mut run), 8.0, 1e-12);
    }
}
