//! The Rest rules end a collapse, and leave other contacts alone.

use reprise_sim::{BodyId, Happening};

use crate::support::{assert_near, events_until, start};

/// Particles of a planet's ring, 2 m wide, that are 2 cm apart and move together at 1 mm/s each.
pub fn ring(physics: u32, restitution: f64, others: &str) -> String {
    format!(
        "physics = {physics}
         run.dt = 0.1
         gravity.g = 'si'
         collisions.restitution = {restitution}
         body = [
           {{ mass = 5.683e26, radius = 6e7 }},
           {{ mass = 3770, radius = 1, position = [1.3e8, 0, 1.01], velocity = [0, 17081.254, -0.001] }},
           {{ mass = 3770, radius = 1, position = [1.3e8, 0, -1.01], velocity = [0, 17081.254, 0.001] }},
           {others}
         ]"
    )
}

pub fn cooling_gas(rules: &str) -> String {
    format!(
        "boundary = {{ size = 8.27, walls = 'periodic' }}
         group = [{{ count = 108, radius = 0.5, temperature = 1 }}]
         {rules}"
    )
}

#[test]
fn a_gentle_bounce_under_a_strong_common_pull_obeys_its_restitution() {
    let mut run = start(&ring(2, 0.5, ""));
    let [event] = events_until(&mut run, 10.1)[..] else { panic!("not one event") };
    assert_eq!(event.what, Happening::Collision { a: BodyId(1), b: BodyId(2) });
    assert_near(event.time, 10.0, 0.01);
    let bodies = run.snapshot();
    assert_near(bodies.velocity(1).unwrap()[2] - bodies.velocity(2).unwrap()[2], 1e-3, 2e-6);
}

#[test]
fn ring_particles_that_collapse_stay_together() {
    let third = "{ mass = 3770, radius = 1, position = [1.3e8, 0, 3.05], velocity = [0, 17081.254, -0.002] }";
    let mut run = start(&ring(2, 0.0, third));
    run.advance(300.0).unwrap();
    let bodies = run.snapshot();
    assert_near(bodies.position(3)[2] - bodies.position(2)[2], 4.0, 0.01);
    assert_near(bodies.velocity(3).unwrap()[2], bodies.velocity(2).unwrap()[2], 1e-4);
}

#[test]
fn a_cooling_gas_goes_on_cooling_as_it_does_without_rest_rules() {
    let [default, without] = ["", ", rest_speed = 0"].map(|rest| {
        let mut run = start(&cooling_gas(&format!("collisions = {{ restitution = 0.9{rest} }}")));
        run.advance(1e5).unwrap();
        (run.stats().kinetic / 162.0, run.stats().collisions, run.state_hash())
    });
    assert_eq!(default, without);
    // Haff's law at this packing and restitution.
    let haff = 1.0 / ((1.0 + 1e5 / 17.88) * (1.0 + 1e5 / 17.88));
    assert_near(default.0 / haff, 1.0, 0.2);
}

#[test]
fn a_gas_that_collapses_into_clusters_never_gains_energy() {
    let mut run = start(
        "dimensions = 2
         boundary = { size = 15, walls = 'periodic' }
         collisions.restitution = 0.1
         group = [{ count = 100, radius = 0.5, temperature = 1 }]",
    );
    let mut kinetic = run.stats().kinetic;
    for decade in 0..=7 {
        run.advance(libm::pow(10.0, decade.into())).unwrap();
        let before = std::mem::replace(&mut kinetic, run.stats().kinetic);
        assert!(kinetic < before, "{before} became {kinetic} in decade {decade}");
    }
    assert!(kinetic / 100.0 < 1e-10, "{kinetic}");
    assert!(run.work() > run.stats().collisions + 1000, "hardly a contact was in a collapse");
}

#[test]
fn a_lone_slow_bounce_in_free_fall_or_off_a_wall_is_exact_and_logged() {
    let mut run = start(
        "dimensions = 2
         boundary = { size = [4.004, 1e4], restitution = 0.5 }
         field.acceleration = [0, -9.8]
         collisions.restitution = 0
         body = [{ radius = 1, position = [-1, 0] }, { radius = 1, position = [1.001, 0], velocity = [-1e-3, 0] }]",
    );
    let events = events_until(&mut run, 5.1);
    assert_eq!(events[0].what, Happening::Collision { a: BodyId(0), b: BodyId(1) });
    assert_eq!(events[1].what, Happening::Wall { body: BodyId(0) });
    assert_near(events[0].time, 1.0, 1e-9);
    assert_near(events[1].time, 5.0, 1e-9);
    // The two then collapse against the wall, which the field does not press them on.
    assert!(run.snapshot().velocities.iter().step_by(2).all(|vx| vx.abs() < 5e-4));
}

#[test]
fn a_given_rest_speed_acts_on_every_contact() {
    let mut run = start(
        "dimensions = 2
         collisions = { restitution = 0.5, rest_speed = 0.25 }
         body = [{ radius = 1, velocity = [0.125, 0] }, { radius = 1, position = [3, 0] }]",
    );
    assert_eq!(events_until(&mut run, 9.0), []);
    assert_eq!(run.snapshot().velocities, [-0.0625, 0.0, 0.1875, 0.0]);
}

#[test]
fn a_ball_set_down_on_another_counts_no_bounces() {
    let mut run = start(
        "dimensions = 2
         field.acceleration = [0, -9.8]
         collisions = { restitution = 0, max_bounces = 1 }
         body = [{ radius = 1, fixed = true }, { radius = 1, position = [0, 2] }]",
    );
    assert_eq!(events_until(&mut run, 5.0), []);
    assert_near(run.snapshot().position(1)[1], 2.0, 0.005);
}
