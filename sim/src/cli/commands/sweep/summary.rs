//! `summary.csv`: a row a run, made from the files alone.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::{RecordingError, Stats};
use reprise_formats::export::table::{Cell, Table, columns};
use reprise_formats::recording::Reader;

use super::plan::{Axis, Job};
use crate::cli::commands::Outcome;
use crate::cli::commands::arguments::ROUND_OFF;

const MEANS: &str = "bodies,kinetic,potential,dissipated,pressure,collision_rate,score";

pub fn write_if_all_ended(folder: &Path, axes: &[Axis], jobs: &[Job], discard: f64) -> Outcome {
    // Processes that end together take turns, so that the last to look is the last to write. On a
    // file system without locks they write the same bytes all the same.
    let turn = File::create(folder.join(".lock"))?;
    let _ = turn.lock();

    let mut header = columns("file");
    header.extend(axes.iter().map(|axis| axis.key.clone()));
    header.extend(columns(&format!("seed,hash,time,{MEANS},error")));
    let mut text = Vec::new();
    let mut table = Table::csv(&mut text, &header)?;
    for job in jobs {
        let ending = match fs::read_to_string(job.failure_path()) {
            Ok(message) => Err(message),
            Err(_) => match Reader::open(&job.path) {
                Ok(reader) if reader.is_complete() => {
                    results(&reader, discard).map_err(|error| error.to_string())
                }
                _ => return Ok(()),
            },
        };
        let name = job.path.file_name().unwrap_or_default().to_string_lossy();
        let mut cells = vec![Cell::Text(&name)];
        cells.extend(job.values(axes).map(value_cell));
        cells.push(Cell::Count(job.seed));
        if let Ok((hash, numbers)) = &ending {
            cells.push(Cell::Text(hash));
            cells.extend(numbers.iter().map(|&number| Cell::from(number)));
        }
        cells.resize(header.len() - 1, Cell::Empty);
        cells.push(ending.as_ref().err().map_or(Cell::Empty, |message| Cell::Text(message)));
        table.row(cells)?;
    }
    table.flush()?;
    drop(table);
    Ok(replace(&folder.join("summary.csv"), &text)?)
}

/// Writes a file so that no reader sees half of it.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
    draft.write_all(content)?;
    Ok(draft.persist(path).map(drop)?)
}

fn value_cell(value: &str) -> Cell<'_> {
    match (value.parse(), value.parse::<f64>()) {
        (Ok(count), _) => Cell::Count(count),
        (_, Ok(number)) if number.is_finite() => Cell::Number(number),
        _ => Cell::Text(value.trim_matches('"')),
    }
}

/// The last state's hash; the end time; and [`MEANS`] over the frames from `discard` on.
fn results(reader: &Reader, discard: f64) -> Result<(String, Vec<Option<f64>>), RecordingError> {
    let count = reader.frame_count();
    let first = reader.frames_before(discard * (1.0 - ROUND_OFF));
    let frames =
        (first..count).map(|frame| reader.stats(frame)).collect::<Result<Vec<Stats>, _>>()?;
    let span =
        frames.last().zip(frames.first()).map_or(0.0, |(last, first)| last.time - first.time);
    // The mean over time of a value that each interval has.
    let over_time = |of: &dyn Fn(&Stats, &Stats) -> Option<f64>| {
        let weighted =
            |pair: &[Stats]| Some(of(&pair[0], &pair[1])? * (pair[1].time - pair[0].time));
        Some(frames.windows(2).map(weighted).sum::<Option<f64>>()? / span).filter(|_| span > 0.0)
    };
    let mean = |of: &dyn Fn(&Stats) -> Option<f64>| match &frames[..] {
        [only] => of(only),
        _ => {
            // Counted from the first value, a constant has no round-off.
            let first = of(frames.first()?)?;
            Some(
                first
                    + over_time(&|earlier, later| Some((of(earlier)? + of(later)?) / 2.0 - first))?,
            )
        }
    };
    let numbers = vec![
        Some(reader.end_time()),
        mean(&|stats| Some(stats.bodies as f64)),
        mean(&|stats| Some(stats.kinetic)),
        mean(&|stats| stats.potential),
        mean(&|stats| stats.dissipated),
        over_time(&|earlier, later| later.pressure_since(earlier, reader.dimensions())),
        over_time(&|earlier, later| {
            Some(
                (later.collisions as f64 - earlier.collisions as f64) / (later.time - earlier.time),
            )
        }),
        mean(&|stats| Some(stats.score)),
    ];
    Ok((format!("{:016x}", reader.state_hash(count.saturating_sub(1))?), numbers))
}
