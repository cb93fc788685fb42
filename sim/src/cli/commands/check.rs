//! `sim check`.

use std::io::Write;

use crate::session::check_end;
use crate::{Observer, Progress, StateView, Subscription};
use crate::{Scenario, Simulation};
use indicatif::{DecimalBytes, HumanCount};
use reprise_formats::snapshot::{Event, EventKinds};

use crate::cli::commands::arguments::{MachineOptions, ScenarioFile};
use crate::cli::commands::{Outcome, stream};

/// Longer lists of bodies are counted, not shown.
const MAX_SHOWN_BODIES: usize = 20;
const HUGE_BYTES: f64 = 1e9;
const BYTES_PER_EVENT: f64 = 10.0;
const BYTES_PER_COORDINATE: f64 = 1.5;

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
        let mut simulation = Simulation::new(&self.scenario.load()?, &self.machine.build()?)?;
        let mut shown = simulation.scenario().clone();
        let count = simulation.sample().body_count();
        let mut out = stream::stdout();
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
            stream::warn(endless);
        }
        warn_of_size(&shown, count, &mut simulation);
        Ok(())
    }
}

fn warn_of_size(scenario: &Scenario, bodies: usize, simulation: &mut Simulation) {
    let Some(duration) = scenario.run.duration else { return };
    let frames = scenario.record.interval.map_or(0.0, |interval| duration / interval);
    let vectors = 1 + usize::from(scenario.record.velocities);
    let bytes = frames * (bodies * vectors * scenario.dimensions) as f64 * BYTES_PER_COORDINATE;
    if bytes > HUGE_BYTES {
        let size = DecimalBytes(bytes as u64);
        stream::warn(format!(
            "the frames will take about {size}; a longer record.interval makes fewer"
        ));
    }
    if !scenario.rules.has_bounces() {
        return;
    }
    let mut probe = Probe { kinds: scenario.record.events, events: 0, turns_left: 100 };
    match simulation.advance_with(duration, &mut probe) {
        Err(error) => stream::warn(error),
        Ok(Progress::Interrupted) if simulation.time() > 0.0 => {
            let events = probe.events as f64 * duration / simulation.time();
            let limit = scenario.rules.collisions.and_then(|collisions| collisions.max_bounces);
            let most = limit.map_or(u64::MAX, |limit| limit.saturating_mul(bodies as u64));
            let events = (events as u64).min(most);
            if events as f64 * BYTES_PER_EVENT > HUGE_BYTES {
                stream::warn(format!(
                    "at the starting rate, the event log will be huge: {} events, about {}; \
                     record.events = false leaves them out, and `sim events --exact` still finds them",
                    HumanCount(events),
                    DecimalBytes((events as f64 * BYTES_PER_EVENT) as u64),
                ));
            }
        }
        Ok(_) => {}
    }
}

/// Counts the events of a run's first moments.
struct Probe {
    kinds: EventKinds,
    events: u64,
    turns_left: u32,
}

impl Observer for Probe {
    fn subscription(&self) -> Subscription {
        Subscription::of(self.kinds)
    }

    fn event(&mut self, _: &Event, _: Option<StateView>) {
        self.events += 1;
    }

    fn keep_going(&mut self, _: f64) -> bool {
        self.turns_left = self.turns_left.saturating_sub(1);
        self.turns_left > 0
    }
}
