//! One run of collisions on one thread and on all, and its critical path on 16 domains that take turns
//! on one. An argument picks the scenes whose names contain it.
//!
//!     cargo bench --bench domains -- fluid-1000000

use std::f64::consts::PI;
use std::time::Instant;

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
        let mut first = None;
        for (machine, label) in machines.iter().zip(["one thread", "all threads", "16 domains"]) {
            let (mut simulation, mut log) = (Simulation::new(&scenario, machine)?, Checksum(0));
            simulation.advance_with(0.7 * duration, &mut log)?;
            let (before, work, start) =
                (simulation.domain_counts(), simulation.work(), Instant::now());
            simulation.advance_with(1.7 * duration, &mut log)?;
            let (elapsed, counts) = (start.elapsed(), simulation.domain_counts());
            let is_forced = label == "16 domains";
            let seconds =
                if is_forced { counts.critical_path - before.critical_path } else { elapsed };
            let rate = (simulation.work() - work) as f64 / seconds.as_secs_f64();
            let results = (simulation.state_hash(), log.0, simulation.checkpoint().ledger);
            let (first_rate, first_results) = *first.get_or_insert((rate, results));
            assert_eq!(results, first_results, "{name} on {label}");
            println!(
                "{name:16} {label:12} {rate:9.0} events/s {:5.2} times   {} windows, {} undone",
                rate / first_rate,
                counts.windows,
                counts.undone
            );
        }
    }
    Ok(())
}
