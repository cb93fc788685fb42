//! `sim check`.

use std::io::Write;

use indicatif::{DecimalBytes, HumanCount};

use super::arguments::ScenarioFile;
use super::failure::Outcome;
use super::print;
use crate::Simulation;
use crate::analysis::recording_size::{self, BYTES_PER_EVENT};
use crate::cli::options::MachineOptions;
use crate::session::check_end;

/// Longer lists of bodies are counted, not shown.
const MAX_SHOWN_BODIES: usize = 20;
const HUGE_BYTES: f64 = 1e9;

/// Validate a scenario, and show its resolved settings
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sim check gas.toml --set group.0.count=500")]
pub struct Check {
    #[command(flatten)]
    scenario: ScenarioFile,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Check {
    pub fn execute(self) -> Outcome {
        let simulation = Simulation::new(&self.scenario.load()?, &self.machine.build()?)?;
        let mut shown = simulation.scenario().clone();
        let count = simulation.sample().body_count();
        let mut out = print::stdout();
        writeln!(
            out,
            "# The scenario is valid: {} bodies at the start.",
            HumanCount(count as u64)
        )?;
        let listed = shown.bodies.len()
            + shown.groups.iter().map(|group| group.listed().len()).sum::<usize>();
        if listed > MAX_SHOWN_BODIES {
            writeln!(out, "# The {listed} bodies that are listed one by one are not shown.")?;
            shown.bodies.clear();
            shown.groups.retain(|group| group.listed().is_empty());
        }
        if shown.rules.has_bounces() {
            writeln!(out, "# The rest speed at the start is {:?}.", simulation.rest_speed())?;
        }
        write!(out, "\n{}", shown.to_toml())?;
        out.flush()?;

        if let Err(endless) = check_end(simulation.scenario()) {
            print::warning(endless);
        }
        warn_of_size(simulation);
        Ok(())
    }
}

fn warn_of_size(simulation: Simulation) {
    let bytes = recording_size::frame_bytes(&simulation);
    if bytes > HUGE_BYTES {
        let size = DecimalBytes(bytes as u64);
        print::warning(format!(
            "the frames will take about {size}; a longer record.interval makes fewer"
        ));
    }
    match recording_size::event_count(simulation) {
        Err(error) => print::warning(error),
        Ok(Some(events)) if events as f64 * BYTES_PER_EVENT > HUGE_BYTES => {
            print::warning(format!(
                "at the starting rate, the event log will be huge: {} events, about {}; \
             record.events = false leaves them out, and `sim events --exact` still finds them",
                HumanCount(events),
                DecimalBytes((events as f64 * BYTES_PER_EVENT) as u64),
            ))
        }
        Ok(_) => {}
    }
}
