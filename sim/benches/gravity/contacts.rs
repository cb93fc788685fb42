//! What contacts add to a step: the starters with more and smaller bodies, beside the same bodies
//! without `[collisions]`.

use reprise_formats::scenario::Body;
use reprise_sim::{Error, Machine, Scenario, Simulation, starters};

use crate::{best_step, seconds_to};

const STEPS: usize = 20;

/// The starter with `count` bodies of the same mass and volume (in 2D, area) in all.
fn enlarged(name: &str, count: usize) -> Result<Scenario, Error> {
    let mut scenario = Scenario::parse(starters::find(name).expect("a starter").text)?;
    // The tree and the swept boxes, which `hybrid` does not use.
    scenario.set((name == "planetesimals").then_some("run={ dt = 0.004 }"))?;
    let group = &mut scenario.groups[0];
    let share = group.count as f64 / count as f64;
    let shrink = libm::pow(share, 1.0 / scenario.dimensions as f64);
    group.count = count;
    group.mass = group.mass.map(|range| range.map(|mass| mass * share));
    group.radius = group.radius.map(|range| range.map(|radius| radius * shrink));
    Ok(scenario)
}

fn without_collisions(simulation: &Simulation) -> Result<Simulation, Error> {
    let (mut scenario, bodies) = (simulation.scenario().clone(), simulation.snapshot());
    let body = |row: usize| {
        let mut body = Body { mass: Some(bodies.masses[row]), ..Body::default() };
        body.position[..bodies.dimensions].copy_from_slice(bodies.position(row));
        body
    };
    scenario.bodies = (0..bodies.len()).map(body).collect();
    scenario.groups.clear();
    scenario.rules.collisions = None;
    Simulation::new(&scenario, simulation.machine())
}

fn report(name: &str, count: usize, times: &[f64]) -> Result<(), Error> {
    let scenario = enlarged(name, count)?;
    let dt = scenario.run.dt.expect("the starter has fixed steps");
    let mut simulation = Simulation::new(&scenario, &Machine::new(Some(1))?)?;
    for &time in times {
        simulation.advance(time)?;
        let forces = best_step(&mut without_collisions(&simulation)?, 5)?;
        let (before, mut whole) = (simulation.stats(), 0.0);
        for step in 1..=STEPS {
            whole += seconds_to(&mut simulation, time + step as f64 * dt)? / STEPS as f64;
        }
        let after = simulation.stats();
        println!(
            "{name:13} t = {time:<5} {:6} bodies {:6.0} mergers {:6.0} bounces a step   forces {:6.2} ms   whole {:7.2} ms   contacts/forces {:.2}",
            before.bodies,
            (before.bodies - after.bodies) as f64 / STEPS as f64,
            (after.collisions - before.collisions) as f64 / STEPS as f64,
            1e3 * forces,
            1e3 * whole,
            whole / forces - 1.0,
        );
    }
    Ok(())
}

pub fn run() -> Result<(), Error> {
    report("accretion", 100_000, &[0.01, 0.3])?;
    report("planetesimals", 100_000, &[0.02, 0.2])?;
    report("rubble-pile", 100_000, &[0.02, 0.5])
}
