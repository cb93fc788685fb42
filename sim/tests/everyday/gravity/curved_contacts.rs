//! Contacts on curved paths, against closed forms. Each holds under `adaptive` and `hybrid`.

use std::f64::consts::PI;

use reprise_sim::{BodyId, Event, EventKind, Happening, RemovalCause, Scenario, Simulation};

use super::{distance, simulate};
use crate::support::{assert_near, events_until, ledger_total, start};

fn both(dt: f64, scene: &str) -> [Simulation; 2] {
    ["adaptive", "hybrid"]
        .map(|name| start(&format!("run = {{ integrator = '{name}', dt = {dt} }}\n{scene}")))
}

fn only_event(simulation: &mut Simulation, end: f64) -> Event {
    let events = events_until(simulation, end);
    assert_eq!(events.len(), 1, "{events:?}");
    events[0]
}

/// The time from the periapsis to a distance `r`, where `a` and `g M` are 1.
fn time_to(r: f64, e: f64) -> f64 {
    let anomaly = libm::acos((1.0 - r) / e);
    anomaly - e * libm::sin(anomaly)
}

#[test]
fn a_flyby_within_one_step_keeps_its_energy() {
    let scene = "gravity.g = 'au-year-sun'\ncollisions.mode = 'merge'
        body = [{ mass = 3e-6, radius = 4.26e-5 },
                { mass = 3e-6, radius = 4.26e-5, position = [-0.02, 0.0022, 0], velocity = [0.2, 0, 0] }]";
    for mut simulation in both(0.004, scene) {
        let energy = ledger_total(&mut simulation);
        assert_near(energy, 4.23e-8, 5e-11);
        for step in 1..=100 {
            assert_eq!(events_until(&mut simulation, 0.004 * f64::from(step)), []);
            assert_near(ledger_total(&mut simulation) / energy, 1.0, 1e-13);
        }
    }
}

#[test]
fn a_comet_hits_its_star_exactly_if_its_periapsis_is_inside() {
    let scene = |e: f64| {
        format!(
            "gravity = {{}}\ncollisions.mode = 'merge'
             body = [{{ mass = 1, radius = 0.005 }},
                     {{ mass = 0, orbit = {{ primary = 0, a = 1, e = {e}, anomaly = 180 }} }}]"
        )
    };
    for (dt, e) in [(0.001, 0.9951), (0.5, 0.9951), (4.0, 0.995_000_001)] {
        for mut simulation in both(dt, &scene(e)) {
            let Event { time, what: Happening::Merge { speed, .. } } =
                only_event(&mut simulation, 4.0)
            else {
                panic!("no merger")
            };
            assert_near(time, PI - time_to(0.005, e), 1e-11);
            assert_near(speed, 399f64.sqrt(), 1e-9);
        }
    }
    for mut simulation in both(0.5, &scene(0.994_999_999)) {
        assert_eq!(events_until(&mut simulation, 20.0), []);
    }
}

#[test]
fn a_fall_that_ends_faster_than_the_clock_resolves_still_ends_in_its_contact() {
    let scene = "gravity = {}\ncollisions.mode = 'merge'\nbody = [{ radius = 1e-6 }]
        input = [{ time = 1e9, action = 'spawn', mass = 0, position = [2, 0, 0] }]";
    for mut simulation in both(1e8, scene) {
        let events = events_until(&mut simulation, 1.1e9);
        let Event { time, what: Happening::Merge { speed, .. } } = events[2] else {
            panic!("{events:?}")
        };
        assert_near(time, 1e9 + PI, 1e-6);
        assert_near(speed / (2e6 - 1f64).sqrt(), 1.0, 1e-9);
    }
}

#[test]
fn a_centred_sun_stays_inside_its_wall() {
    let scene = "gravity = { g = 'au-year-sun', center = true }
        boundary = { shape = 'sphere', radius = 100, walls = 'remove' }
        body = [{ mass = 1 }, { mass = 1e-3, orbit = { primary = 0, a = 5.2 } }]";
    for mut simulation in both(0.1, scene) {
        assert_eq!(events_until(&mut simulation, 50_000.0), []);
    }
    for mut simulation in both(0.1, &scene.replace("true", "false")) {
        simulation.advance(50_000.0).unwrap();
        assert!(simulation.snapshot().is_empty());
        assert!(simulation.warnings()[0].to_string().contains("gravity.center"));
    }
}

#[test]
fn two_balls_fall_together_and_bounce_with_the_period_of_their_fall() {
    let scene = "gravity = {}\ncollisions = {}
        body = [{ mass = 0.5, radius = 0.1 }, { mass = 0.5, radius = 0.2, position = [1.2, 1.6, 0] }]";
    let fall = PI - time_to(0.3, 1.0);
    for mut simulation in both(0.3, scene) {
        let events = events_until(&mut simulation, 19.5 * fall);
        assert_eq!(events.len(), 10);
        for (number, event) in (0..).zip(events) {
            assert_eq!(event.what, Happening::Collision { a: BodyId(0), b: BodyId(1) });
            assert_near(event.time, f64::from(2 * number + 1) * fall, 1e-10);
        }
    }
}

#[test]
fn inelastic_balls_come_to_rest_on_each_other_and_the_ledger_holds() {
    let scene = "gravity = {}\ncollisions.restitution = 0.5
        body = [{ mass = 0.5, radius = 0.25 }, { mass = 0.5, radius = 0.25, position = [2, 0, 0] }]";
    for mut simulation in both(0.25, scene) {
        let energy = ledger_total(&mut simulation);
        let events = events_until(&mut simulation, 12.0);
        assert!((3..10).contains(&events.len()), "{}", events.len());
        let bodies = simulation.snapshot();
        assert_near(distance(bodies.position(0), bodies.position(1)), 0.5005, 0.000_500_001);
        assert_near(ledger_total(&mut simulation), energy, 1e-12);
    }
}

#[test]
fn walls_and_zones_remove_a_body_where_its_orbit_meets_them() {
    let orbit = |mass: f64, e: f64| {
        format!(
            "gravity = {{}}\nspecies = [{{ name = 'any', points = 3 }}]
             body = [{{ fixed = true }}, {{ mass = {mass}, radius = 0.1, orbit = {{ primary = 0, a = 1, e = {e} }} }}]"
        )
    };
    let cases = [
        ("boundary = { shape = 'sphere', radius = 1.4, walls = 'remove' }", 0.5, time_to(1.3, 0.5)),
        ("boundary = { shape = 'box', size = [4, 1.2, 1], walls = 'remove' }", 0.0, PI / 6.0),
        ("zone = [{ position = [0, 1, 0], radius = 0.1 }]", 0.0, PI / 2.0 - 2.0 * libm::asin(0.1)),
    ];
    for (obstacle, e, time) in cases {
        let is_zone = obstacle.starts_with("zone");
        let cause = if is_zone { RemovalCause::Zone(0) } else { RemovalCause::Wall };
        // A mass this small moves as a tracer does, but hybrid removes it in another way.
        for mut simulation in [0.0, 1e-30]
            .into_iter()
            .flat_map(|mass| both(0.2, &format!("{obstacle}\n{}", orbit(mass, e))))
        {
            let event = only_event(&mut simulation, 8.0);
            assert_eq!(event.what, Happening::Remove { body: BodyId(1), cause });
            assert_near(event.time, time, 1e-12);
            assert_eq!(simulation.stats().score, if is_zone { 3.0 } else { 0.0 });
        }
    }
}

#[test]
fn an_attractor_captures_a_body_that_coasts_into_its_reach() {
    // From 2 on it falls as it would from infinity.
    let scene = "attractor = [{ position = [0, 0, 0], strength = 1, reach = 2, radius = 0.25 }]
        body = [{ position = [5, 0, 0], velocity = [-1, 0, 0] }]";
    for mut simulation in both(0.5, scene) {
        let energy = ledger_total(&mut simulation);
        let event = only_event(&mut simulation, 8.0);
        assert_eq!(
            event.what,
            Happening::Remove { body: BodyId(0), cause: RemovalCause::Attractor(0) }
        );
        assert_near(event.time, 3.0 + (8f64.sqrt() - 0.125) * 2f64.sqrt() / 3.0, 1e-11);
        assert_near(ledger_total(&mut simulation), energy, 1e-11);
    }
}

#[test]
fn a_body_keeps_its_energy_between_reflecting_walls_and_through_an_attractors_reach() {
    for shape in ["shape = 'box', size = 6", "shape = 'sphere', radius = 3"] {
        let scene = format!(
            "dimensions = 2\nboundary = {{ {shape} }}\nfield.acceleration = [0, -0.2]
             attractor = [{{ position = [0.3, 0], strength = -0.5, reach = 1.5 }}]
             body = [{{ radius = 0.2, position = [2, 0.5], velocity = [-2, 0.3] }}]"
        );
        for mut simulation in both(0.5, &scene) {
            let energy = ledger_total(&mut simulation);
            assert!(events_until(&mut simulation, 200.0).len() > 50);
            assert_near(ledger_total(&mut simulation), energy, 1e-10);
            assert!(simulation.snapshot().positions.iter().all(|x| x.abs() <= 2.8));
        }
    }
}

#[test]
fn bodies_that_start_overlapped_merge_at_rest() {
    let scene = "gravity = {}\ncollisions.mode = 'merge'
        body = [{ mass = 100, position = [50, 0, 0] }, { radius = 1 }, { radius = 1, position = [1e-3, 0, 0] },
                { radius = 1, position = [0, 2.1, 0] }]";
    for mut simulation in both(0.1, scene) {
        let energy = ledger_total(&mut simulation);
        let events = events_until(&mut simulation, 1.0);
        let is_at_rest = |it: &Event| matches!(it.what, Happening::Merge { speed, .. } if speed < 1e-3 && it.time == 0.0);
        assert!(events.len() == 2 && events.iter().all(is_at_rest), "{events:?}");
        assert_near(ledger_total(&mut simulation) / energy, 1.0, 1e-9);
    }
}

#[test]
fn a_merged_body_is_moved_out_of_a_wall() {
    let scene =
        "gravity.g = 1e-6\ncollisions.mode = 'merge'\nboundary = { shape = 'box', size = 10 }
        body = [{ radius = 1, position = [-2, -4, 0], velocity = [1, 0, 0] },
                { radius = 1, position = [2, -3.99, 0], velocity = [-1, 0, 0] }]";
    for mut simulation in both(0.5, scene) {
        simulation.advance(2.0).unwrap();
        assert_near(simulation.snapshot().positions[1], libm::cbrt(2.0) - 5.0, 1e-9);
    }
}

#[test]
fn a_removed_body_respawns_and_the_bounce_limit_removes() {
    let scene = "gravity = {}\nzone = [{ position = [0, 0, 0], radius = 0.3 }]
        species = [{ name = 'dust', respawn = [2, 0, 0] }]
        body = [{ fixed = true }, { mass = 0, position = [2, 0, 0] }]";
    for mut simulation in both(0.25, scene) {
        let events = events_until(&mut simulation, 10.0);
        assert_eq!(events[5].what, Happening::Spawn { body: BodyId(4) });
        assert_near(events[5].time, 3.0 * (PI - time_to(0.3, 1.0)), 1e-11);
    }
    let scene = "gravity = {}\ncollisions.max_bounces = 2
        body = [{ mass = 9, position = [500, 0, 0] }, { mass = 0.5, radius = 0.1 },
                { mass = 0.5, radius = 0.1, position = [0, 2, 0] }]";
    for mut simulation in both(0.25, scene) {
        let kinds: Vec<_> =
            events_until(&mut simulation, 20.0).iter().map(|it| it.what.kind()).collect();
        assert_eq!(
            kinds,
            [EventKind::Collision, EventKind::Collision, EventKind::Remove, EventKind::Remove]
        );
    }
}

#[test]
fn tracers_meet_unless_the_scenario_says_that_they_pass() {
    let text = "run.dt = 0.002\ngravity = {}\ncollisions.mode = 'merge'
        body = [{}, { mass = 0, radius = 0.05, orbit = { primary = 0, a = 1 } },
                { mass = 0, radius = 0.05, orbit = { primary = 0, a = 1, inclination = 180, anomaly = 180 } }]";
    for (name, bound) in [("leapfrog", 1e-5), ("adaptive", 1e-13), ("hybrid", 1e-13)] {
        let mut scenario = Scenario::parse(text).unwrap();
        scenario.set([format!("run.integrator={name}")]).unwrap();
        assert_near(
            only_event(&mut simulate(&scenario), 1.6).time,
            PI / 2.0 - libm::asin(0.05),
            bound,
        );

        scenario.set(["collisions.between_tracers=false"]).unwrap();
        assert_eq!(events_until(&mut simulate(&scenario), 1.6), []);
        scenario.set(["body.2.mass=1e-30"]).unwrap();
        only_event(&mut simulate(&scenario), 1.6);
    }
}

#[test]
fn without_forces_adaptive_is_the_exact_flight() {
    let scene = "boundary = { shape = 'box', size = 6 }\nfield.acceleration = [0, -1, 0]
        collisions.restitution = 0.8\ngroup = [{ count = 20, radius = 0.4, temperature = 1 }]";
    let [flight, adaptive] = ["", "run.integrator = 'adaptive'\n"]
        .map(|run| events_until(&mut start(&format!("{run}{scene}")), 5.0));
    assert!(flight.len() > 20 && flight == adaptive);
}

#[test]
fn a_checkpoint_after_gravity_has_gone_continues_the_same_run() {
    let mut straight = start(
        "run.integrator = 'adaptive'\ngravity = {}\ncollisions.restitution = 0.2
         boundary = { shape = 'box', size = 4, restitution = 0.2 }\nfield.acceleration = [0, -1, 0]
         group = [{ count = 6, radius = 0.5 }]
         input = [{ time = 2, action = 'set', key = 'gravity', value = 'none' }]",
    );
    assert!(events_until(&mut straight, 2.1).len() > 6);
    let (mut bodies, machine) =
        ([Ok(straight.stored_bodies(0..6))].into_iter(), straight.machine());
    let mut restored =
        Simulation::restore(straight.scenario(), straight.checkpoint(), &mut bodies, machine)
            .unwrap();
    assert_eq!(events_until(&mut restored, 8.0), events_until(&mut straight, 8.0));
    assert_eq!(restored.state_hash(), straight.state_hash());
}

#[test]
fn under_physics_1_an_input_still_cannot_give_adaptive_contacts() {
    let scene = "run.integrator = 'adaptive'\ngravity = {}
        input = [{ time = 1, action = 'set', key = 'collisions.mode', value = 'merge' }]";
    Scenario::parse(scene).unwrap();
    let error = Scenario::parse(&format!("physics = 1\n{scene}")).unwrap_err();
    assert!(error.to_string().contains("only from the start"), "{error}");
}
