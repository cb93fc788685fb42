//! Gravity at full size and over long times.

use std::f64::consts::TAU;

use reprise_sim::{Machine, Scenario, Simulation, Snapshot};

use crate::support::{assert_near, events_until, ledger_total, start};

fn plummer(count: usize, gravity: &str) -> String {
    format!(
        "run.dt = 0.02
         gravity = {{ {gravity} }}
         group = [{{ layout = 'plummer', scale = 1, count = {count}, mass = {} }}]",
        1.0 / count as f64
    )
}

fn norm(vector: impl Iterator<Item = f64>) -> f64 {
    vector.map(|component| component * component).sum::<f64>().sqrt()
}

/// The distance from the origin within which half of some equal bodies lie.
fn half_mass_radius(bodies: &Snapshot) -> f64 {
    let mut radii: Vec<f64> =
        (0..bodies.len()).map(|row| norm(bodies.position(row).iter().copied())).collect();
    *radii.select_nth_unstable_by(bodies.len() / 2, f64::total_cmp).1
}

#[test]
fn the_tree_is_within_2e_3_on_a_large_plummer_sphere() {
    let [tree, direct] = ["method = 'tree'", "method = 'direct'"]
        .map(|method| start(&plummer(50_000, method)).accelerations().unwrap());
    let errors = tree.iter().zip(&direct).map(|(tree, direct)| {
        norm(tree.iter().zip(direct).map(|(a, b)| a - b)) / norm(direct.iter().copied())
    });
    assert_near(norm(errors) / 50_000_f64.sqrt(), 0.0, 2e-3);
}

#[test]
fn a_plummer_sphere_stays_in_equilibrium() {
    let mut simulation = start(&plummer(20_000, "softening = 0.02"));
    let energy = ledger_total(&mut simulation);
    for time in [0.0, 2.0, 6.0] {
        simulation.advance(time).unwrap();
        let stats = simulation.stats();
        assert_near(-2.0 * stats.kinetic / stats.potential.unwrap(), 1.0, 0.02);
        assert_near(half_mass_radius(&simulation.snapshot()), 1.305, 0.04);
        assert_near(ledger_total(&mut simulation) / energy, 1.0, 2e-4);
    }
}

#[test]
fn a_cold_sphere_collapses_in_its_free_fall_time() {
    let mut simulation = start(
        "run.dt = 0.005
         gravity.softening = 0.01
         group = [{ count = 20000, mass = 5e-5, region = { radius = 1 } }]",
    );
    let sizes = (200..=240).map(|step| {
        simulation.advance(f64::from(step) * 0.005).unwrap();
        (half_mass_radius(&simulation.snapshot()), simulation.time())
    });
    let (radius, time) = sizes.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    assert!(radius < 0.1, "{radius}");
    assert_near(time, 1.1107, 0.025);
}

#[test]
fn many_mergers_under_a_tree_are_the_same_on_one_thread_and_four() {
    let scenario = Scenario::parse(
        "run.dt = 0.01
         gravity.softening = 0.005
         collisions.mode = 'merge'
         group = [{ count = 30000, mass = 3e-5, radius = 0.002, region = { radius = 1 } }]",
    )
    .unwrap();
    let [one, four] = [1, 4].map(|threads| {
        let mut simulation =
            Simulation::new(&scenario, &Machine::new(Some(threads)).unwrap()).unwrap();
        (events_until(&mut simulation, 1.0), simulation.state_hash(), simulation.stats())
    });
    assert!(one.0.len() > 1000, "{}", one.0.len());
    assert!(one == four);
}

#[test]
fn the_adaptive_integrators_energy_does_not_drift() {
    for e in [0.05, 0.9] {
        let mut simulation = start(&format!(
            "run.integrator = 'adaptive'
             gravity = {{}}
             body = [{{ position = [0, 0, 0], fixed = true }},
                     {{ orbit = {{ primary = 0, a = 1, e = {e}, anomaly = 180 }} }}]"
        ));
        let energy = ledger_total(&mut simulation);
        // Round-off adds up as the root of the time, where a bias would give ten times the error.
        for (periods, bound) in [(50_000.0, 1e-12), (500_000.0, 1e-12 * 10f64.sqrt())] {
            simulation.advance(TAU * periods).unwrap();
            assert_near(ledger_total(&mut simulation) / energy, 1.0, bound);
        }
    }
}
