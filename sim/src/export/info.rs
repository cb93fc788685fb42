//! The description of a recording.

use std::io::Write;

use reprise_formats::printable;
use reprise_formats::recording::Reader;
use reprise_formats::snapshot::EventKind;
use serde_json::{Value, json};

use crate::damage::DamageReport;
use crate::error::Error;
use crate::observer::Observer;
use crate::self_check::LedgerCheck;

/// Writes it as JSON, or as a line for each fact that is known.
pub fn write(
    reader: &Reader,
    as_json: bool,
    mut out: impl Write,
    observer: &mut dyn Observer,
) -> Result<(), Error> {
    let mut damage = DamageReport::default();
    let facts = facts(reader, &mut damage, observer)?;
    if as_json {
        writeln!(out, "{}", printable::json(&format!("{facts:#}")))?;
    } else {
        for (key, value) in facts.as_object().into_iter().flatten() {
            let text = match value {
                Value::Null => continue,
                Value::String(text) if printable::line(text) == **text => text.clone(),
                other => printable::json(&other.to_string()).into_owned(),
            };
            writeln!(out, "{:16} {text}", key.replace('_', " "))?;
        }
    }
    out.flush()?;
    damage.finish(reader)
}

/// The facts as a JSON object. One that damage hides is null, with a warning.
pub fn object(reader: &Reader, observer: &mut dyn Observer) -> Result<Value, Error> {
    facts(reader, &mut DamageReport::default(), observer)
}

/// `bodies` and `state_hash` are those of the last frame.
fn facts(
    reader: &Reader,
    damage: &mut DamageReport,
    observer: &mut dyn Observer,
) -> Result<Value, Error> {
    let scenario = reader.scenario()?;
    let last = reader.frame_count().checked_sub(1);
    let stats = last.and_then(|frame| damage.check(reader.stats(frame), observer));
    let hash = last.and_then(|frame| damage.check(reader.state_hash(frame), observer));
    let stopped_by = damage.check(reader.stopped_by(), observer).flatten();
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
        "energy_error": LedgerCheck::of(reader).error,
        "stopped_by": stopped_by.map(EventKind::name),
    }))
}
