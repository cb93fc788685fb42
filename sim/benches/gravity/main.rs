//! Gravity. Arguments pick from `accuracy`, `scaling` and `contacts`; a `.toml` file is measured
//! for the comparison with other programs.
//!
//!     cargo bench --bench gravity -- scaling

mod accuracy;
mod contacts;
#[path = "../support/memory.rs"]
mod memory;
mod scaling;

use std::path::Path;
use std::time::Instant;

use reprise_sim::{Error, Machine, Scenario, Simulation};

type Bench = fn() -> Result<(), Error>;

// Scaling comes first, because it reads the peak memory of the process.
const BENCHES: [(&str, Bench); 3] =
    [("scaling", scaling::run), ("accuracy", accuracy::run), ("contacts", contacts::run)];

fn start(text: &str, threads: usize) -> Result<Simulation, Error> {
    Simulation::new(&Scenario::parse(text)?, &Machine::new(Some(threads))?)
}

/// A group of mass 1 in all.
fn plummer(count: usize) -> String {
    let mass = 1.0 / count as f64;
    format!("[[group]]\nlayout = 'plummer'\ncount = {count}\nmass = {mass:e}\n")
}

fn seconds_to(simulation: &mut Simulation, time: f64) -> Result<f64, Error> {
    let start = Instant::now();
    simulation.advance(time)?;
    Ok(start.elapsed().as_secs_f64())
}

/// The seconds of the fastest of some whole steps.
fn best_step(simulation: &mut Simulation, steps: usize) -> Result<f64, Error> {
    let dt = simulation.scenario().run.dt.expect("the scene has fixed steps");
    (0..steps).try_fold(f64::INFINITY, |best, _| {
        let seconds = seconds_to(simulation, simulation.time() + dt)?;
        Ok(if seconds < best { seconds } else { best })
    })
}

/// Prints JSON: with a duration, the run's seconds and end state; without, a step's seconds and the
/// accelerations at the start.
fn measure_file(path: &Path) -> Result<(), Error> {
    let scenario = Scenario::load(path, &[])?;
    let mut simulation = Simulation::new(&scenario, &Machine::new(Some(1))?)?;
    let result = if let Some(duration) = scenario.run.duration {
        let seconds = seconds_to(&mut simulation, duration)?;
        let end = simulation.snapshot();
        serde_json::json!({
            "seconds": seconds, "positions": end.positions, "velocities": end.velocities
        })
    } else {
        let accelerations = simulation.accelerations()?;
        let seconds = best_step(&mut simulation, 10)?;
        serde_json::json!({ "seconds": seconds, "accelerations": accelerations })
    };
    println!("{result}");
    Ok(())
}

fn main() -> Result<(), Error> {
    let names: Vec<_> = std::env::args().skip(1).filter(|name| !name.starts_with('-')).collect();
    for (name, bench) in BENCHES {
        if names.is_empty() || names.iter().any(|picked| picked == name) {
            bench()?;
        }
    }
    names.iter().filter(|name| name.ends_with(".toml")).map(Path::new).try_for_each(measure_file)
}
