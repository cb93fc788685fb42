//! Published orbits, and the order of each integrator.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use reprise_sim::{Scenario, Simulation};

use super::{distance, largest_distance, simulate};
use crate::support::{assert_near, ledger_total, start};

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
