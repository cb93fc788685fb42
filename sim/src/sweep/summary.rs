//! `summary.csv`: a row a run, made from the files alone.

use std::io;

use reprise_formats::export::columns::{ColumnTypes, Columns};
use reprise_formats::export::table::{Cell, Sink, Table, columns};
use reprise_formats::platform::{self, File};
use reprise_formats::recording::{Problem, Reader, RecordingError};
use reprise_formats::snapshot::EventKind;

use super::plan::{Axis, Job, Sweep};
use super::task::failure_path;
use crate::analysis::time_means;
use crate::error::Error;
use crate::self_check::LedgerCheck;

pub struct Summary<'a> {
    /// Its rows, unless a job has yet to end.
    pub columns: Option<Columns>,
    /// A job that failed though it has a finished recording. Without `force` the earlier file then
    /// stays, as that job's results would give way to the error.
    pub kept_for: Option<&'a Job>,
}

impl Sweep {
    /// Writes the summary, unless a job has yet to end.
    pub fn summarize<'a>(&self, jobs: &'a [Job]) -> Result<Summary<'a>, Error> {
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
        let (mut text, mut in_memory, mut kept_for) = (Vec::new(), Columns::default(), None);
        let mut table = Table::csv(&mut text, &header)?;
        let mut copy = memory_table(&mut in_memory, &header, axes)?;
        let text_axes: Vec<bool> = axes.iter().map(has_text).collect();
        let path = self.summary_path();
        let keeps_earlier = !self.force && platform::is_file(&path);
        for job in jobs {
            let mut energy_error = None;
            let ending = match platform::read_to_string(failure_path(&job.path)) {
                Ok(message) => Err(message),
                Err(_) => match Reader::open(&job.path) {
                    Ok(reader) if reader.is_complete() => {
                        energy_error = LedgerCheck::of(&reader).error;
                        results(&reader, discard).map_err(|error| error.to_string())
                    }
                    _ => return Ok(Summary { columns: None, kept_for }),
                },
            };
            if ending.is_err() && keeps_earlier && may_have_results(job) {
                kept_for.get_or_insert(job);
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
            table.row(cells.iter().copied())?;
            // A column in memory has one type, so numbers among words stay as they were typed.
            let varied = cells[1..].iter_mut().zip(job.values(axes)).zip(&text_axes);
            varied.filter(|it| *it.1).for_each(|((cell, value), _)| *cell = text_cell(value));
            copy.row(cells)?;
        }
        table.flush()?;
        drop((table, copy));
        if kept_for.is_none() {
            platform::write_atomically(&path, &text).map_err(Error::in_file(&path))?;
        }
        Ok(Summary { columns: Some(in_memory), kept_for })
    }

    /// The warning for [`Summary::kept_for`].
    pub fn why_kept(&self, job: &Job) -> String {
        let (path, label) = (self.summary_path(), job.label(&self.axes));
        format!(
            "{} is left as it was, as an error would replace the results of {label}",
            path.display()
        )
    }
}

fn memory_table<'m>(
    columns: &'m mut Columns,
    header: &[String],
    axes: &[Axis],
) -> io::Result<Table<'m, io::Sink>> {
    let keys = |test: fn(&Axis) -> bool| axes.iter().filter(move |it| test(it)).map(|it| &*it.key);
    let counts: Vec<_> = keys(has_only_counts).chain(["seed", "final_bodies"]).collect();
    let texts: Vec<_> = keys(has_text).chain(["file", "hash", "error", "stopped_by"]).collect();
    Table::new(Sink::Memory(columns), header, ColumnTypes { counts: &counts, texts: &texts })
}

fn has_text(axis: &Axis) -> bool {
    axis.values.iter().any(|value| matches!(value_cell(value), Cell::Text(_)))
}

fn has_only_counts(axis: &Axis) -> bool {
    axis.values.iter().all(|value| matches!(value_cell(value), Cell::Count(_)))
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
        _ => text_cell(value),
    }
}

fn text_cell(value: &str) -> Cell<'_> {
    Cell::Text(value.trim_matches('"'))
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
