use std::f64::consts::{PI, TAU};

use reprise_sim::Progress;
use reprise_sim::{Error, Scenario, Simulation};

use super::{StopsAtOnce, cluster, distance, largest_distance, machines, simulate};
use crate::support::{assert_near, ledger_total, start, try_start};

/// Two bodies of mass 1 in all with a period of 2 pi, starting at their apoapsis.
fn binary(e: f64, origin: f64, tolerance: f64) -> Simulation {
    start(&format!(
        "run = {{ integrator = 'adaptive', tolerance = {tolerance:e} }}
         gravity = {{}}
         body = [{{ mass = 0.75, position = [{origin}, 0, 0] }},
                 {{ mass = 0.25, orbit = {{ primary = 0, a = 1, e = {e}, anomaly = 180, inclination = 20 }} }}]"
    ))
}

fn separation(simulation: &Simulation) -> Vec<f64> {
    let bodies = simulation.snapshot();
    bodies.position(1).iter().zip(bodies.position(0)).map(|(b, a)| b - a).collect()
}

fn swarm(count: usize) -> Scenario {
    let mut scenario = cluster(3, count, "softening = 0.05");
    scenario.run = Scenario::parse("run.integrator = 'adaptive'").unwrap().run;
    scenario.bodies.iter_mut().step_by(4).for_each(|body| body.mass = Some(0.0));
    scenario.bodies[1].fixed = true;
    scenario
}

#[test]
fn an_eccentric_orbit_keeps_its_energy_and_phase_over_100_periods() {
    let mut simulation = binary(0.99, 0.0, 1e-9);
    let (energy, apoapsis) = (ledger_total(&mut simulation), separation(&simulation));
    for period in 1..=100 {
        simulation.advance(TAU * f64::from(period)).unwrap();
        assert_near(ledger_total(&mut simulation) / energy, 1.0, 1e-12);
    }
    assert_near(distance(&separation(&simulation), &apoapsis), 0.0, 1e-10);
}

#[test]
fn a_close_pass_far_from_the_origin_loses_nothing() {
    let mut simulation = binary(0.9999, 1e6, 1e-9);
    let energy = ledger_total(&mut simulation);
    simulation.advance(10.0 * TAU).unwrap();
    // Only the sample is rounded to the 1e-10 of its coordinates.
    assert_near(ledger_total(&mut simulation) / energy, 1.0, 1e-9);
}

#[test]
fn a_looser_tolerance_trades_accuracy_for_work() {
    let [tight, loose, absurd] = [1e-9, 1e-6, 1e3].map(|tolerance| {
        let mut simulation = binary(0.9, 0.0, tolerance);
        let energy = ledger_total(&mut simulation);
        simulation.advance(10.0 * TAU).unwrap();
        ((ledger_total(&mut simulation) / energy - 1.0).abs(), simulation.work())
    });
    assert!(
        tight.0 < loose.0 && loose.0 < 1e-6 && absurd.0 < 1e-4,
        "{tight:?} {loose:?} {absurd:?}"
    );
    assert!(2 * loose.1 < tight.1, "{tight:?} {loose:?}");
}

#[test]
fn it_agrees_with_fine_fixed_steps_under_a_field_with_fixed_and_massless_bodies() {
    let mut scenario = swarm(12);
    scenario.rules.field = Some([0.0, -0.3, 0.1, 0.0]);
    let mut adaptive = simulate(&scenario);
    scenario.run =
        Scenario::parse("run = { integrator = 'yoshida4', dt = 1e-3 }\n[gravity]").unwrap().run;
    let mut fixed = simulate(&scenario);
    adaptive.advance(2.0).unwrap();
    fixed.advance(2.0).unwrap();
    assert_near(largest_distance(&adaptive.snapshot(), &fixed.snapshot()), 0.0, 1e-8);
    assert_eq!(adaptive.snapshot().position(1), &scenario.bodies[1].position[..3]);
}

#[test]
fn a_field_alone_gives_the_parabola() {
    let mut simulation = start(
        "run.integrator = 'adaptive'
         field.acceleration = [0, -2, 0]
         body = [{ position = [0, 0, 0], velocity = [1, 5, 0] }]",
    );
    simulation.advance(3.0).unwrap();
    assert_eq!(simulation.snapshot().positions, [3.0, 6.0, 0.0]);
}

#[test]
fn a_fast_flyby_from_far_away_is_not_stepped_over() {
    let mut simulation = start(
        "run.integrator = 'adaptive'
         gravity = {}
         body = [{ mass = 1e-9, position = [0, 0, 0], fixed = true },
                 { mass = 0, position = [-1e6, 1e-3, 0], velocity = [10, 0, 0] }]",
    );
    simulation.advance(2e5).unwrap();
    // The impulse is 2 g m / (b v).
    assert_near(simulation.snapshot().velocity(1).unwrap()[1], -2e-7, 1e-13);
}

#[test]
fn a_body_whose_forces_cancel_does_not_stall_the_steps() {
    let mut simulation = start(
        "run.integrator = 'adaptive'
         gravity = {}
         body = [{ position = [0.1, 0.2, 0.3] },
                 { position = [1.1, 0.2, 0.3], velocity = [0, 1.1, 0] },
                 { position = [-0.9, 0.2, 0.3], velocity = [0, -1.1, 0] }]",
    );
    simulation.advance(3.0).unwrap();
    assert!(simulation.work() < 2000, "{}", simulation.work());
}

#[test]
fn a_head_on_collision_stops_the_run_at_its_time() {
    for far_end in ["[1, 0, 0]", "[0.36, 0.48, 0.8]"] {
        let mut simulation = start(&format!(
            "run.integrator = 'adaptive'
             gravity = {{}}
             body = [{{ name = 'a', position = [0, 0, 0] }}, {{ name = 'b', position = {far_end} }}]"
        ));
        let Err(Error::Stopped { time, reason }) = simulation.advance(2.0) else {
            panic!("went on")
        };
        assert_near(time, PI / 4.0, 1e-12);
        assert!(reason.starts_with(r#"body 0 ("a") and body 1 ("b") collide"#), "{reason}");
        assert!(simulation.snapshot().positions.iter().all(|x| x.is_finite()));
    }
}

#[test]
fn samples_interruptions_and_checkpoints_change_no_bit() {
    let scenario = swarm(9);
    let mut straight = simulate(&scenario);
    straight.advance(3.0).unwrap();

    let mut simulation = simulate(&scenario);
    for sample in 1..=30 {
        let time = f64::from(sample) / 10.0;
        while simulation.advance_with(time, &mut StopsAtOnce).unwrap() == Progress::Interrupted {}
        let mut bodies = [Ok(simulation.stored_bodies(0..9))].into_iter();
        let (checkpoint, machine) = (simulation.checkpoint(), simulation.machine());
        simulation =
            Simulation::restore(simulation.scenario(), checkpoint, &mut bodies, machine).unwrap();
    }
    assert_eq!(simulation.checkpoint(), straight.checkpoint());
    assert_eq!(simulation.state_hash(), straight.state_hash());
}

#[test]
fn an_input_takes_effect_at_its_exact_time() {
    let mut simulation = start(
        "run.integrator = 'adaptive'
         gravity = {}
         body = [{ position = [0, 0, 0] }, { mass = 0, orbit = { primary = 0, a = 1 } }]
         input = [{ time = 1, action = 'remove', body = 0 }]",
    );
    simulation.advance(3.0).unwrap();
    let (sin, cos) = libm::sincos(1.0);
    let expected = [cos - 2.0 * sin, sin + 2.0 * cos, 0.0];
    assert_near(distance(simulation.snapshot().position(0), &expected), 0.0, 1e-14);
}

#[test]
fn it_gives_the_same_bits_on_every_machine() {
    let scenario = swarm(150);
    let hashes = machines().into_iter().map(|machine| {
        let mut simulation = Simulation::new(&scenario, &machine).unwrap();
        simulation.advance(0.3).unwrap();
        (simulation.state_hash(), simulation.work())
    });
    let hashes: Vec<_> = hashes.collect();
    assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{hashes:?}");
}

#[test]
fn a_tree_is_refused() {
    let error = try_start("run.integrator = 'adaptive'\ngravity.method = 'tree'").err().unwrap();
    assert!(error.to_string().contains("needs smooth forces"), "{error}");
}
