//! Published orbits, the order of each integrator, and orbits by their elements.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use reprise_sim::{Scenario, Simulation};

use super::{distance, largest_distance, simulate};
use crate::support::{assert_near, ledger_total, start, try_start};

fn fixture(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/orbits").join(file)
}

fn load(name: &str, overrides: &[&str]) -> Simulation {
    let overrides: Vec<String> = overrides.iter().map(|&setting| setting.into()).collect();
    simulate(&Scenario::load(&fixture(&format!("{name}.toml")), &overrides).unwrap())
}

/// Runs a fixture to its end, where it must be within `tolerance` of its reference state.
#[track_caller]
fn run_to_reference(name: &str, tolerance: f64) -> Simulation {
    let mut simulation = load(name, &[]);
    simulation.advance(simulation.scenario().run.duration.unwrap()).unwrap();
    let bodies = simulation.snapshot();
    let mut reader = csv::Reader::from_path(fixture(&format!("{name}.csv"))).unwrap();
    let reference: Vec<[f64; 6]> = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(reference.len(), bodies.len());
    for (row, state) in reference.iter().enumerate() {
        assert_near(distance(bodies.position(row), &state[..3]), 0.0, tolerance);
        assert_near(distance(bodies.velocity(row).unwrap(), &state[3..]), 0.0, tolerance);
    }
    simulation
}

#[test]
fn the_figure_eight_closes() {
    let end = run_to_reference("figure-eight", 1e-12).snapshot();
    assert_near(largest_distance(&end, &load("figure-eight", &[]).snapshot()), 0.0, 1e-7);
}

#[test]
fn the_lightest_body_escapes_from_the_pythagorean_problem() {
    let mut simulation = run_to_reference("pythagorean", 1e-9);
    simulation.advance(100.0).unwrap();
    let bodies = simulation.snapshot();
    assert!(distance(bodies.position(0), bodies.position(1)) > 90.0);
    assert!(distance(bodies.position(1), bodies.position(2)) < 1.2);
    let velocity = bodies.velocity(0).unwrap();
    // The direction in which IAS15 has it leave.
    assert_near(libm::atan2(velocity[1], velocity[0]).to_degrees(), 71.401, 0.01);
    assert_near(ledger_total(&mut simulation), -769.0 / 60.0, 1e-10);
}

#[test]
fn the_giant_planets_end_where_ias15_has_them() {
    run_to_reference("giant-planets", 1e-12);
}

#[test]
fn euler_gives_the_energies_of_the_benchmarks_game() {
    let mut simulation = load("giant-planets", &["run.integrator='euler'", "run.dt=0.01"]);
    assert_near(ledger_total(&mut simulation), -0.169_075_164, 5e-10);
    simulation.advance(10.0).unwrap();
    assert_near(ledger_total(&mut simulation), -0.169_087_605, 5e-10);
}

#[test]
fn each_fixed_step_integrator_shows_its_order() {
    // Half a period after its periapsis, the planet is at its apoapsis.
    let error = |integrator: &str, steps: f64| {
        let mut simulation = start(&format!(
            "run = {{ integrator = '{integrator}', dt = {} }}
             gravity = {{}}
             body = [{{ position = [0, 0, 0], fixed = true }},
                     {{ orbit = {{ primary = 0, a = 1, e = 0.3 }} }}]",
            TAU / steps
        ));
        simulation.advance(TAU / 2.0).unwrap();
        distance(simulation.snapshot().position(1), &[-1.3, 0.0, 0.0])
    };
    for (integrator, order) in [("euler", 1.0), ("leapfrog", 2.0), ("yoshida4", 4.0)] {
        assert_near(libm::log2(error(integrator, 400.0) / error(integrator, 800.0)), order, 0.05);
    }
}

#[test]
fn named_units_give_the_earth_its_year() {
    let systems = [
        ("au-year-sun", 1.0, 1.0, 1.0),
        ("au-day-sun", 1.0, 1.0, 365.257),
        ("si", 1.988_41e30, 1.495_978_707e11, 365.257 * 86400.0),
    ];
    for (units, sun, au, year) in systems {
        let mut simulation = start(&format!(
            "run.integrator = 'adaptive'
             gravity.g = '{units}'
             body = [{{ name = 'sun', mass = {sun:e}, position = [0, 0, 0] }},
                     {{ mass = 0, orbit = {{ primary = 'sun', a = {au:e} }} }}]"
        ));
        simulation.advance(year / 4.0).unwrap();
        assert_near(distance(simulation.snapshot().position(1), &[0.0, au, 0.0]) / au, 0.0, 1e-4);
    }
}

/// A tracer about a fixed unit mass.
fn tracer(orbit: &str) -> Simulation {
    start(&format!(
        "run.integrator = 'adaptive'
         gravity = {{}}
         body = [{{ fixed = true }},
                 {{ mass = 0, orbit = {{ primary = 0, inclination = 20, node = 50, {orbit} }} }}]"
    ))
}

#[test]
fn the_mean_anomaly_is_the_time_since_periapsis_on_every_conic() {
    let q: f64 = 0.6;
    for e in [0.0, 0.3, 0.97, 1.0 - 1e-9, 1.0, 1.0 + 1e-9, 1.5, 20.0] {
        let a = q / (1.0f64 - e).abs();
        let mean_motion = 1.0 / if e == 1.0 { 2.0 * q * q * q } else { a * a * a }.sqrt();
        let at = |time: f64| {
            tracer(&format!(
                "q = {q}, e = {e:?}, mean_anomaly = {:?}",
                (mean_motion * time).to_degrees()
            ))
        };
        let (mut flown, placed) = (at(-2.0), at(7.0).snapshot());
        flown.advance(2.0).unwrap();
        assert_near(distance(flown.snapshot().position(1), &[0.0; 3]), q, 1e-12);
        flown.advance(9.0).unwrap();
        let flown = flown.snapshot();
        assert_near(distance(flown.position(1), placed.position(1)), 0.0, 1e-11);
        assert_near(distance(flown.velocity(1).unwrap(), placed.velocity(1).unwrap()), 0.0, 1e-11);
    }
}

#[test]
fn q_and_the_mean_anomaly_agree_with_a_and_the_true_one() {
    // E = 220.512074767522 degrees solves Kepler's equation for M = 235.4 degrees and e = 0.4.
    let half = libm::tan(220.512_074_767_522_f64.to_radians() / 2.0);
    let anomaly = 2.0 * libm::atan((1.4f64 / 0.6).sqrt() * half).to_degrees();
    let by_true = tracer(&format!("a = 2, e = 0.4, anomaly = {anomaly:?}")).snapshot();
    let by_mean = tracer("q = 1.2, e = 0.4, mean_anomaly = 235.4").snapshot();
    assert_near(largest_distance(&by_true, &by_mean), 0.0, 1e-12);
    let parabola = tracer("q = 2, e = 1, anomaly = 90").snapshot();
    assert_near(distance(parabola.position(1), &[0.0; 3]), 4.0, 1e-14);
    assert_near(distance(parabola.velocity(1).unwrap(), &[0.0; 3]), 0.5f64.sqrt(), 1e-14);
}

#[test]
fn an_orbit_about_a_barycentre_has_its_place_speed_and_mass() {
    let bodies = start(
        "run.integrator = 'adaptive'
         gravity = {}
         body = [{ name = 'alpha', mass = 6, position = [1, 0, 0], velocity = [0, 0, 1] },
                 { name = 'beta', mass = 2, position = [5, 0, 0], velocity = [0, 0, 5] },
                 { orbit = { primary = ['alpha', 'beta'], a = 100 } }]",
    )
    .snapshot();
    assert_near(distance(bodies.position(2), &[102.0, 0.0, 0.0]), 0.0, 1e-13);
    assert_near(distance(bodies.velocity(2).unwrap(), &[0.0, 0.3, 2.0]), 0.0, 1e-15);
}

#[test]
fn orbits_without_meaning_are_refused() {
    for (orbit, message) in [
        ("primary = 0", "or q in its place"),
        ("primary = 0, a = 1, q = 1", "together with a"),
        ("primary = 0, a = 1, e = 1", "a parabola takes q"),
        ("primary = 0, q = -1", "above 0"),
        ("primary = 0, q = 1, e = 1, anomaly = 180", "at infinity"),
        ("primary = 0, a = 1, anomaly = 1, mean_anomaly = 1", "together with mean_anomaly"),
        ("primary = [], a = 1", "at least one body"),
        ("primary = [0, 'sun'], a = 1", "twice"),
        ("primary = [0, 1], a = 1", "list a primary before"),
        ("primary = [0, 'moon'], a = 1", "moon"),
    ] {
        let text = format!(
            "run.dt = 1\ngravity = {{}}\nbody = [{{ name = 'sun' }}, {{ orbit = {{ {orbit} }} }}]"
        );
        let error = try_start(&text).err().unwrap().to_string();
        assert!(error.contains(message), "{orbit}: {error}");
    }
}
