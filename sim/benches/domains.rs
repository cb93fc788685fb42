//! One run of collisions on one thread and on all, and its critical path on 16 domains that take turns
//! on one. An argument picks the scenes whose names contain it.
//!
//!     cargo bench --bench domains -- fluid-1000000

use std::f64::consts::PI;
use std::time::{Duration, Instant};

use reprise_sim::{
    Error, Event, Machine, Observer, Scenario, Simulation, StateView, Subscription, Tuning,
};

/// Takes every event, as a log does.
struct Checksum(u64);

impl Observer for Checksum {
    fn subscription(&self) -> Subscription {
        Subscription::ALL
    }

    fn event(&mut self, event: &Event, _: Option<StateView>) {
        self.0 = self.0.rotate_left(5) ^ event.time.to_bits();
    }
}

fn cube(count: usize, packing: f64, rules: &str, walls: &str, radius: &str) -> String {
    let size = libm::cbrt(count as f64 * PI / 6.0 / packing);
    let spacing =
        size / libm::cbrt(count as f64).ceil() * if walls == "periodic" { 1.0 } else { 0.995 };
    format!(
        "collisions = {{ {rules} }}\nboundary = {{ size = {size}, walls = '{walls}' }}\n[[group]]
         layout = 'lattice'\nspacing = {spacing}\ncount = {count}\nradius = {radius}\ntemperature = 1"
    )
}

/// Each with its name, and the time for three collisions a body.
fn scenes() -> Vec<(String, String, f64)> {
    let fluid = |count| (format!("fluid-{count}-"), cube(count, 0.3, "", "periodic", "0.5"), 0.6);
    let mut scenes = Vec::from([32_000, 125_000, 256_000, 1_000_000].map(fluid));
    let grains = cube(1_000_000, 0.3, "restitution = 0.95", "reflect", "[0.35, 0.58]");
    scenes.push(("grains-in-a-box".into(), grains, 1.0));
    scenes.push(("dilute".into(), cube(1_000_000, 0.01, "", "periodic", "0.5"), 43.0));
    scenes
}

fn main() -> Result<(), Error> {
    let filters: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let sixteen = Tuning { domains: Some(16), ..Tuning::default() };
    let machines =
        [Machine::new(Some(1))?, Machine::new(None)?, Machine::new(Some(1))?.with_tuning(sixteen)];
    for (name, text, duration) in scenes() {
        if !filters.is_empty() && !filters.iter().any(|filter| name.contains(filter)) {
            continue;
        }
        let scenario = Scenario::parse(&format!("run.duration = {}\n{text}", 2.0 * duration))?;
        let mut runs = Vec::new();
        for machine in &machines {
            let (mut simulation, mut log) = (Simulation::new(&scenario, machine)?, Checksum(0));
            simulation.advance_with(0.7 * duration, &mut log)?;
            runs.push((simulation, log, Duration::ZERO));
        }
        let work = runs[0].0.work();
        let path_before = runs[2].0.domain_counts().critical_path;
        // In turns, since the machine's speed wanders.
        for turn in 1..=5 {
            for (simulation, log, spent) in &mut runs {
                let start = Instant::now();
                simulation.advance_with((0.7 + 0.2 * f64::from(turn)) * duration, log)?;
                *spent += start.elapsed();
            }
        }
        runs[2].2 = runs[2].0.domain_counts().critical_path - path_before;
        let results = |(simulation, log, _): &(Simulation, Checksum, _)| {
            (simulation.state_hash(), log.0, simulation.checkpoint().ledger)
        };
        for (run, label) in runs.iter().zip(["one thread", "all threads", "16 domains"]) {
            assert_eq!(results(run), results(&runs[0]), "{name} on {label}");
            let counts = run.0.domain_counts();
            println!(
                "{name:16} {label:12} {:9.0} events/s {:5.2} times   {} windows, {} undone",
                (run.0.work() - work) as f64 / run.2.as_secs_f64(),
                runs[0].2.div_duration_f64(run.2),
                counts.windows,
                counts.undone
            );
        }
    }
    Ok(())
}
