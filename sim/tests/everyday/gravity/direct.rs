use reprise_formats::scenario::GravityMethod;
use reprise_sim::{Error, Simulation};

use super::{accelerations, body, cluster, machines, simulate, with_method};
use crate::reference;
use crate::support::{assert_near, start, try_start};

#[test]
fn the_direct_sum_equals_the_reference_on_every_machine() {
    for (dimensions, count, softening) in [(2, 3, 0.0), (3, 17, 0.1), (3, 403, 0.0), (4, 250, 0.02)]
    {
        let gravity = format!("g = 0.7, softening = {softening}, method = 'direct'");
        let mut scenario = cluster(dimensions, count, &gravity);
        scenario.bodies.iter_mut().step_by(5).for_each(|body| body.mass = Some(0.0));
        scenario.bodies.iter_mut().skip(1).step_by(7).for_each(|body| body.fixed = true);
        let mut first = simulate(&scenario);
        let plain = reference::gravity::accelerations(first.rules(), &first.snapshot());
        for machine in machines() {
            let mut simulation = Simulation::new(&scenario, &machine).unwrap();
            assert_eq!(simulation.accelerations().unwrap(), plain);
            assert_eq!(simulation.stats(), first.stats());
        }
    }
}

#[test]
fn softening_enters_the_force_and_the_potential_alike() {
    for method in ["direct", "tree"] {
        let mut pair = start(&format!(
            "run.dt = 0.1
             gravity = {{ softening = 1, method = '{method}' }}
             body = [{{ position = [0, 0, 0] }}, {{ position = [1, 0, 0] }}]"
        ));
        assert_near(pair.stats().potential.unwrap(), -(0.5_f64.sqrt()), 1e-6);
        assert_near(pair.accelerations().unwrap()[0][0], 0.125_f64.sqrt(), 1e-5);
    }
}

#[test]
fn the_potential_is_the_sum_over_pairs() {
    let mut scenario = cluster(3, 301, "g = 2, softening = 0.05");
    scenario.bodies[7].mass = Some(0.0);
    let mut expected = 0.0;
    for (row, a) in scenario.bodies.iter().enumerate() {
        for b in &scenario.bodies[..row] {
            let distance = libm::hypot(super::distance(&a.position, &b.position), 0.05);
            expected -= 2.0 * a.mass.unwrap() * b.mass.unwrap() / distance;
        }
    }
    assert_near(simulate(&scenario).stats().potential.unwrap(), expected, 1e-13);
}

#[test]
fn coincident_unsoftened_points_are_an_error_that_names_them() {
    for run in ["dt = 0.1", "integrator = 'adaptive'"] {
        let text = format!(
            "run = {{ {run} }}
             gravity = {{}}
             body = [{{ name = 'a', position = [1, 2, 3] }}, {{ position = [0, 0, 0] }},
                     {{ name = 'b', position = [1, 2, 3] }}]"
        );
        let Err(Error::Stopped { reason, .. }) = try_start(&text) else { panic!("accepted") };
        assert!(reason.starts_with(r#"body 0 ("a") and body 2 ("b") are at the same"#), "{reason}");
    }
}

#[test]
fn points_that_step_onto_each_other_stop_the_run_with_a_finite_state() {
    let mut simulation = start(
        "run = { dt = 1, integrator = 'euler' }
         gravity = {}
         body = [{ position = [0, 0, 0], fixed = true }, { position = [1, 0, 0], mass = 0 }]",
    );
    let error = simulation.advance(5.0).unwrap_err().to_string();
    assert!(error.starts_with("stopped at t = 1: body 0 and body 1 are at the same"), "{error}");
    assert!(simulation.snapshot().velocities.iter().all(|speed| speed.is_finite()));
}

#[test]
fn bodies_that_cannot_move_each_other_may_coincide() {
    for method in [GravityMethod::Direct, GravityMethod::Tree] {
        let mut scenario = with_method(&cluster(3, 2, ""), method);
        scenario.bodies = [1.0, 3.0].map(|mass| body(mass, &[0.0])).into();
        scenario.bodies.iter_mut().for_each(|body| body.fixed = true);
        scenario.bodies.extend([body(0.0, &[2.0]), body(0.0, &[2.0])]);
        let along_x: Vec<f64> = accelerations(&scenario).iter().map(|a| a[0]).collect();
        assert_eq!(along_x, [0.0, 0.0, -1.0, -1.0]);
        assert_eq!(simulate(&scenario).stats().potential, Some(0.0));
    }
}

#[test]
fn auto_follows_the_count_of_bodies_with_mass() {
    let mut scenario = cluster(3, 1025, "");
    let by = |scenario: &_, method| accelerations(&with_method(scenario, method));
    assert_eq!(accelerations(&scenario), by(&scenario, GravityMethod::Tree));
    assert_ne!(accelerations(&scenario), by(&scenario, GravityMethod::Direct));
    scenario.bodies[0].mass = Some(0.0);
    assert_eq!(accelerations(&scenario), by(&scenario, GravityMethod::Direct));
}
