//! The hybrid integrator's orbits: against closed forms, `adaptive`, IAS15 and its plain twin.

use std::f64::consts::{PI, TAU};

use reprise_sim::{Concern, Scenario, Simulation, Snapshot, Warning, starters};

use super::{distance, largest_distance, machines, simulate};
use crate::reference::hybrid::PlainHybrid;
use crate::support::{assert_near, ledger_total, start, try_start};

fn with(text: &str, settings: &[&str]) -> Simulation {
    let mut scenario = Scenario::parse(text).unwrap();
    scenario.set(settings).unwrap();
    simulate(&scenario)
}

fn state_at(text: &str, settings: &[&str], time: f64) -> Snapshot {
    let mut simulation = with(text, settings);
    simulation.advance(time).unwrap();
    assert_eq!(simulation.warnings(), []);
    simulation.snapshot()
}

/// The position and the velocity of a row, as seen from row 0.
fn relative(bodies: &Snapshot, row: usize) -> [[f64; 3]; 2] {
    [&bodies.positions, &bodies.velocities]
        .map(|column| std::array::from_fn(|axis| column[3 * row + axis] - column[axis]))
}

/// The largest relative change of the energy over this many samples.
fn energy_error(simulation: &mut Simulation, end: f64, samples: u32) -> f64 {
    let energy = ledger_total(simulation);
    let errors = (1..=samples).map(|sample| {
        simulation.advance(end * f64::from(sample) / f64::from(samples)).unwrap();
        (ledger_total(simulation) / energy - 1.0).abs()
    });
    errors.max_by(f64::total_cmp).unwrap()
}

#[test]
fn two_bodies_follow_keplers_equation_at_any_step() {
    for e in [0.0, 0.5, 0.95] {
        for (dt, steps) in [(0.01, 3000.0), (0.37, 100.0), (3.1, 30.0), (100.3, 3.0)] {
            let mut simulation = start(&format!(
                "run = {{ integrator = 'hybrid', dt = {dt} }}\ngravity = {{}}
                 body = [{{ mass = 0.75 }},
                         {{ mass = 0.25, orbit = {{ primary = 0, a = 1, e = {e}, anomaly = 180 }} }}]"
            ));
            let error = energy_error(&mut simulation, steps * dt, 3);
            let mean = (PI + simulation.time()) % TAU;
            let newton = |x: f64, _| x - (x - e * libm::sin(x) - mean) / (1.0 - e * libm::cos(x));
            let (sin, cos) = libm::sincos((0..50).fold(PI, newton));
            let expected = [cos - e, (1.0 - e * e).sqrt() * sin, 0.0];
            let miss = distance(&relative(&simulation.snapshot(), 1)[0], &expected);
            assert!(error < 3e-13 && miss < 2e-11, "e = {e}, dt = {dt}: {error:e}, {miss:e}");
        }
    }
}

#[test]
fn open_orbits_are_exact_at_any_step_too() {
    for (e, dt) in [(1.0, 0.05), (1.0, 20.0), (1.0001, 4.0), (3.0, 0.05), (3.0, 40.0), (300.0, 8.0)]
    {
        let text = |mean_anomaly: f64| {
            format!(
                "run = {{ integrator = 'hybrid', dt = {dt} }}\ngravity = {{}}
                 body = [{{ mass = 0.5 }}, {{ mass = 0.5, orbit = {{ primary = 0, q = 0.1, e = {e}, \
                 mean_anomaly = {mean_anomaly} }} }}]"
            )
        };
        // From 20 before the periapsis to 20 after it, the orbit is its own mirror image.
        let cube = if e == 1.0 { 2e-3 } else { libm::pow(0.1 / (e - 1.0), 3.0) };
        let text = text((-20.0 / cube.sqrt()).to_degrees());
        let [x, y, _] = relative(&start(&text).snapshot(), 1)[0];
        let end = relative(&state_at(&text, &[], 40.0), 1)[0];
        assert_near(distance(&end, &[x, -y, 0.0]) / libm::hypot(x, y), 0.0, 1e-8);
    }
}

/// A planet passes a Jupiter at a twentieth of its Hill radius.
const ENCOUNTER: &str = "run = { integrator = 'hybrid', dt = 0.01 }
    gravity.g = 'au-year-sun'
    body = [{ mass = 1 },
            { mass = 1e-3, orbit = { primary = 0, a = 1 } },
            { mass = 1e-4, orbit = { primary = 0, a = 1.15, anomaly = 40, inclination = 0.3 } },
            { mass = 3e-4, orbit = { primary = 0, a = 5, anomaly = 50 } }]";

#[test]
fn a_deep_encounter_agrees_with_ias15() {
    // REBOUND 5.2.5, at t = 3.
    let ias15 = [-1.0206182537261204, -0.5614384527436828, 0.004447419859379053];
    let miss = |settings: &[&str]| distance(state_at(ENCOUNTER, settings, 3.0).position(2), &ias15);
    assert_near(miss(&["run.integrator=adaptive"]), 0.0, 1e-12);
    let [coarse, fine] = [miss(&[]), miss(&["run.dt=0.001"])];
    assert!(coarse < 2e-5 && fine < coarse / 50.0, "{coarse:e} {fine:e}");
    let mut leapfrog = with(ENCOUNTER, &["run.integrator=leapfrog"]);
    leapfrog.advance(3.0).unwrap();
    assert!(distance(leapfrog.snapshot().position(2), &ias15) > 0.1);
    assert_near(energy_error(&mut start(ENCOUNTER), 3.0, 300), 0.0, 1e-8);
}

#[test]
fn kozais_cycle_reaches_its_largest_eccentricity() {
    let mut simulation = start(
        "run = { integrator = 'hybrid', dt = 0.25 }
         gravity = {}
         body = [{ mass = 1 },
                 { mass = 0, orbit = { primary = 0, a = 1, e = 0.01, inclination = 65 } },
                 { mass = 0.02, orbit = { primary = 0, a = 20 } }]",
    );
    let eccentricities = (1..=400).map(|sample| {
        simulation.advance(4000.0 * f64::from(sample)).unwrap();
        let [q, u] = relative(&simulation.snapshot(), 1);
        let (r, v) = (distance(&q, &[0.0; 3]), distance(&u, &[0.0; 3]));
        let along = (0..3).fold(0.0, |sum, axis| sum + q[axis] * u[axis]);
        (1.0 + (v * v - 2.0 / r) * (r * r * v * v - along * along)).sqrt()
    });
    let cos = libm::cos(65f64.to_radians());
    let largest = eccentricities.max_by(f64::total_cmp).unwrap();
    assert_near(largest, (1.0 - 5.0 / 3.0 * cos * cos).sqrt(), 0.003);
}

#[test]
fn the_solar_system_keeps_its_energy_and_follows_adaptive() {
    let text = starters::find("solar-system").unwrap().text;
    let settings = ["run.integrator=hybrid", "run.dt=0.0125"];
    assert_near(energy_error(&mut with(text, &settings), 1000.0, 997), 0.0, 1e-9);
    let miss = largest_distance(&state_at(text, &settings, 100.0), &state_at(text, &[], 100.0));
    assert_near(miss, 0.0, 1e-6);
}

#[test]
fn a_planet_that_dives_past_the_star_keeps_the_energy() {
    let text = "run = { integrator = 'hybrid', dt = 0.1 }
        gravity = {}
        body = [{ mass = 1 }, { mass = 1e-3, orbit = { primary = 0, a = 1, e = 0.99, anomaly = 180 } },
                { mass = 1e-3, orbit = { primary = 0, a = 6, inclination = 30 } }]";
    assert_near(energy_error(&mut start(text), 200.0, 200), 0.0, 1e-6);
}

#[test]
fn a_step_longer_than_an_orbit_is_slow_but_right() {
    let text = "run = { integrator = 'hybrid', dt = 10 }
        gravity = {}
        body = [{ mass = 1 }, { mass = 0, orbit = { primary = 0, a = 1, e = 0.3 } },
                { mass = 1e-3, orbit = { primary = 0, a = 30 } }]";
    for mass in ["body.1.mass=0", "body.1.mass=1e-5"] {
        let exact = state_at(text, &[mass, "run.integrator=adaptive"], 100.0);
        assert_near(largest_distance(&state_at(text, &[mass], 100.0), &exact), 0.0, 1e-10);
    }
}

#[test]
fn scenes_beyond_a_free_star_and_its_planets_follow_adaptive() {
    let scenes: [(&[&str], f64); 6] = [
        (&["field.acceleration=[0.3, -1, 0.2]"], 2e-5),
        (&["body.0.fixed=true"], 2e-5),
        // These have no map, so adaptive takes every step.
        (&["body.0.fixed=true", "field.acceleration=[0, 0.1, 0]"], 1e-10),
        (
            &[
                "body.3.mass=1e-9",
                "body.3.orbit=none",
                "body.3.position=[5, 0, 0]",
                "body.3.fixed=true",
            ],
            1e-10,
        ),
        (&["gravity.softening=0.01"], 1e-10),
        (&["attractor=[{ position = [0, 0, 2], strength = 1 }]"], 1e-10),
    ];
    for (settings, bound) in scenes {
        let exact = state_at(ENCOUNTER, &[settings, &["run.integrator=adaptive"]].concat(), 2.0);
        let miss = largest_distance(&state_at(ENCOUNTER, settings, 2.0), &exact);
        assert!(miss < bound, "{settings:?}: {miss:e}");
    }
}

/// Masses and then tracers, in a ring in which some meet in every step.
fn ring(dimensions: usize, masses: usize, tracers: usize, star: &str) -> String {
    let group = |count, mass| {
        format!(
            "{{ layout = 'disc', primary = 0, count = {count}, mass = {mass}, inner = 1, outer = 1.6, \
             e_rms = 0.06, i_rms = {} }},",
            if dimensions > 2 { 1 } else { 0 }
        )
    };
    let tracers = if tracers > 0 { group(tracers, "0") } else { String::new() };
    format!(
        "dimensions = {dimensions}\nrun = {{ integrator = 'hybrid', dt = 0.15 }}\ngravity.g = 1.3
         body = [{{ mass = 0.9{star} }}]\ngroup = [{}{tracers}]",
        group(masses, "[1e-6, 3e-5]")
    )
}

#[test]
fn it_equals_its_plain_twin_to_the_bit() {
    fn compare<const D: usize>(masses: usize, tracers: usize, star: &str, steps: u32) {
        let mut simulation = start(&ring(D, masses, tracers, star));
        let mut plain = PlainHybrid::<D>::new(&simulation);
        for step in 1..=steps {
            plain.step();
            if step % 20 == 0 {
                simulation.advance(0.15 * f64::from(step)).unwrap();
                let Snapshot { positions, velocities, .. } = simulation.snapshot();
                assert!(
                    [positions, velocities] == plain.sample(),
                    "{D}D, {masses} masses, step {step}"
                );
            }
        }
        assert!(plain.switches >= 4, "{D}D, {masses} masses: {}", plain.switches);
    }
    // Up to eight planets alone take the inner loop.
    compare::<3>(3, 0, "", 4000);
    compare::<3>(8, 0, "", 300);
    compare::<2>(5, 11, ", fixed = true", 100);
    compare::<3>(21, 30, "", 60);
    compare::<4>(9, 3, "", 200);
}

#[test]
fn it_gives_the_same_bits_on_every_machine() {
    let merging = ["collisions.mode=merge", "group.0.radius=0.004", "body.0.radius=0.1"];
    // Each is large enough for some loop to be shared between threads.
    for (masses, tracers, steps) in [(8, 0, 6000), (12, 3000, 20), (300, 0, 10)] {
        let mut scenario = Scenario::parse(&ring(3, masses, tracers, "")).unwrap();
        scenario.set(merging).unwrap();
        scenario.set((masses == 300).then_some("group.0.mass=[1e-8, 1e-7]")).unwrap();
        scenario.set((tracers > 0).then_some("group.1.radius=0.001")).unwrap();
        let results = machines().into_iter().map(|machine| {
            let (mut simulation, mut events) =
                (Simulation::new(&scenario, &machine).unwrap(), Vec::new());
            simulation.advance_with(0.15 * f64::from(steps), &mut events).unwrap();
            (simulation.state_hash(), simulation.checkpoint(), events)
        });
        let results: Vec<_> = results.collect();
        assert!(!results[0].2.is_empty(), "{masses}");
        assert!(results.iter().all(|it| *it == results[0]), "{masses}");
    }
}

#[test]
fn tracers_do_not_move_a_lone_planet() {
    let [alone, crowded] = [0, 500].map(|tracers| state_at(&ring(3, 1, tracers, ""), &[], 15.0));
    assert_eq!(alone.positions, crowded.positions[..6]);
}

#[test]
fn it_warns_when_adaptive_takes_most_steps_for_many_bodies() {
    let text = ring(3, 40, 0, "");
    let causes = [("gravity.softening=0.01", "gravity.softening is set"), ("run.dt=2", "too fast")];
    for (setting, cause) in causes {
        let mut simulation = with(&text, &[setting]);
        simulation.advance(25.0 * simulation.scenario().run.dt.unwrap()).unwrap();
        let [Warning::Suspect { concern: Concern::SlowHybrid, reason, .. }] = simulation.warnings()
        else {
            panic!("{:?}", simulation.warnings())
        };
        assert!(reason.contains(cause), "{reason}");
    }
}

#[test]
fn one_encounter_of_most_bodies_is_a_step_for_all() {
    let [hybrid, exact] = ["run.integrator=hybrid", "run.integrator=adaptive"]
        .map(|name| state_at(&ring(3, 130, 4, ""), &["group.0.mass=2e-3", name], 0.15));
    assert_eq!(hybrid, exact);
}

#[test]
fn what_it_cannot_integrate_is_refused() {
    let refused = [
        ("gravity = {}", "needs run.dt"),
        ("run.dt = 1\ngravity.method = 'tree'", "needs smooth forces"),
        ("run.dt = 1\nfriction.half_life = 1", "does not take [friction]"),
        ("run.dt = 1\nlife = {}", "does not take [life]"),
        ("boundary = { size = 1, shape = 'box', walls = 'periodic' }", "periodic walls"),
    ];
    for (rules, reason) in refused {
        let error = try_start(&format!("run.integrator = 'hybrid'\n{rules}")).err().unwrap();
        assert!(error.to_string().contains(reason), "{error}");
    }
}
