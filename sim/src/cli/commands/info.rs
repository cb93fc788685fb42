//! `sim info`.

use std::io::Write;
use std::path::PathBuf;

use reprise_formats::recording::Reader;
use serde_json::{Value, json};

use crate::cli::commands::{Outcome, stream};

/// Describe a recording
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sim info run.bin --json")]
pub struct Info {
    /// The recording
    recording: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the scenario, with all its inputs
    #[arg(long, conflicts_with = "json")]
    scenario: bool,
}

impl Info {
    pub fn execute(self) -> Outcome {
        let reader = Reader::open(&self.recording)?;
        let mut out = stream::stdout();
        if self.scenario {
            write!(out, "{}", reader.scenario()?.to_toml())?;
            return Ok(out.flush()?);
        }
        let mut damage = stream::Damage::default();
        let facts = facts(&reader, &mut damage)?;
        if self.json {
            writeln!(out, "{facts:#}")?;
        } else {
            for (key, value) in facts.as_object().into_iter().flatten() {
                let text = match value {
                    Value::Null => continue,
                    Value::String(text) if !text.contains(char::is_control) => text.clone(),
                    other => other.to_string(),
                };
                writeln!(out, "{:16} {text}", key.replace('_', " "))?;
            }
        }
        out.flush()?;
        damage.finish()
    }
}

/// `bodies` and `state_hash` are those of the last frame.
fn facts(reader: &Reader, damage: &mut stream::Damage) -> Outcome<Value> {
    let scenario = reader.scenario()?;
    let last = reader.frame_count().checked_sub(1);
    let stats = last.and_then(|frame| damage.pass(reader.stats(frame)));
    let hash = last.and_then(|frame| damage.pass(reader.state_hash(frame)));
    Ok(json!({
        "name": scenario.name,
        "format_version": reader.format_version(),
        "physics_version": reader.physics().number(),
        "complete": reader.is_complete(),
        "events_only": reader.is_event_log(),
        "dimensions": reader.dimensions(),
        "seed": scenario.seed,
        "time": reader.end_time(),
        "duration": scenario.run.duration,
        "bodies": stats.map(|stats| stats.bodies),
        "species": scenario.rules.species.len(),
        "frames": reader.frame_count(),
        "events": reader.event_count(),
        "inputs": scenario.inputs.len(),
        "checkpoints": reader.checkpoint_count(),
        "precision": reader.precision(),
        "bytes": reader.byte_count(),
        "state_hash": hash.map(|hash| format!("{hash:016x}")),
    }))
}
