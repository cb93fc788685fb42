//! `summary.csv`: a row a run, made from the files alone.

use reprise_formats::export::table::{Cell, Table, columns};
use reprise_formats::platform::{self, File};
use reprise_formats::recording::{Problem, Reader, RecordingError};
use reprise_formats::snapshot::EventKind;

use super::plan::{Job, Sweep};
use crate::analysis::time_means;
use crate::error::Error;
use crate::self_check::LedgerCheck;

impl Sweep {
    /// Writes the summary, unless a job has yet to end.
    ///
    /// Without `force`, an earlier summary stays if a job that has a finished recording failed, as
    /// its results would give way to the error. That job is returned.
    pub fn summarize<'a>(&self, jobs: &'a [Job]) -> Result<Option<&'a Job>, Error> {
        let (folder, axes, discard) = (&self.folder, &self.axes, self.discard);
        // Processes that end together take turns, so that the last to read the files writes last. On a
        // file system without locks they still write the same bytes.
        let lock = File::create(folder.join(".lock"))?;
        let _ = lock.lock();

        let mut header = columns("file");
        header.extend(axes.iter().map(|axis| axis.key.clone()));
        header.extend(columns(&format!(
            "seed,hash,time,{},error,energy_error,stopped_by,final_bodies",
            time_means::COLUMNS.join(",")
        )));
        let mut text = Vec::new();
        let mut table = Table::csv(&mut text, &header)?;
        let path = self.summary_path();
        let keeps_earlier = !self.force && platform::is_file(&path);
        for job in jobs {
            let mut energy_error = None;
            let ending = match platform::read_to_string(job.failure_path()) {
                Ok(message) => Err(message),
                Err(_) => match Reader::open(&job.path) {
                    Ok(reader) if reader.is_complete() => {
                        energy_error = LedgerCheck::of(&reader).error;
                        results(&reader, discard).map_err(|error| error.to_string())
                    }
                    _ => return Ok(None),
                },
            };
            if ending.is_err() && keeps_earlier && may_have_results(job) {
                return Ok(Some(job));
            }
            let name = job.path.file_name().unwrap_or_default().to_string_lossy();
            let mut cells = vec![Cell::Text(&name)];
            cells.extend(job.values(axes).map(value_cell));
            cells.push(Cell::Count(job.seed));
            if let Ok(Results { hash, numbers, .. }) = &ending {
                cells.push(Cell::Text(hash));
                cells.extend(numbers.iter().map(|&number| Cell::from(number)));
            }
            cells.resize(header.len() - 4, Cell::Empty);
            cells.push(ending.as_ref().err().map_or(Cell::Empty, |message| Cell::Text(message)));
            cells.push(Cell::from(energy_error));
            let results = ending.as_ref().ok();
            let stopped_by = results.and_then(|results| results.stopped_by);
            cells.push(stopped_by.map_or(Cell::Empty, |kind| Cell::Text(kind.name())));
            cells.push(results.map_or(Cell::Empty, |results| Cell::Count(results.final_bodies)));
            table.row(cells)?;
        }
        table.flush()?;
        drop(table);
        platform::write_atomically(&path, &text).map_err(Error::in_file(&path))?;
        Ok(None)
    }
}

fn may_have_results(job: &Job) -> bool {
    match Reader::open(&job.path) {
        Ok(reader) => reader.is_complete(),
        Err(error) => platform::is_file(&job.path) && matches!(error.problem(), Problem::Io(_)),
    }
}

fn value_cell(value: &str) -> Cell<'_> {
    match (value.parse(), value.parse::<f64>()) {
        (Ok(count), _) => Cell::Count(count),
        (_, Ok(number)) if number.is_finite() => Cell::Number(number),
        _ => Cell::Text(value.trim_matches('"')),
    }
}

struct Results {
    /// Of the last state.
    hash: String,
    /// The end time and the means.
    numbers: Vec<Option<f64>>,
    stopped_by: Option<EventKind>,
    final_bodies: u64,
}

fn results(reader: &Reader, discard: f64) -> Result<Results, RecordingError> {
    let numbers = [Some(reader.end_time())].into_iter().chain(time_means::since(reader, discard)?);
    let last = reader.frame_count().saturating_sub(1);
    Ok(Results {
        hash: format!("{:016x}", reader.state_hash(last)?),
        numbers: numbers.collect(),
        stopped_by: reader.stopped_by()?,
        final_bodies: reader.stats(last)?.bodies,
    })
}
