//! Standard output, standard error and export files.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::RecordingError;
use crate::{Observer, StateView, Subscription};
use reprise_formats::recording::is_recording;
use reprise_formats::snapshot::{Event, EventKinds, Sample};

use crate::cli::commands::Outcome;

pub type Stream = BufWriter<Box<dyn Write + Send>>;

pub fn stdout() -> Stream {
    BufWriter::with_capacity(1 << 16, Box::new(io::stdout()))
}

/// A file, or else standard output.
pub fn create(path: Option<&Path>) -> Outcome<Stream> {
    let Some(path) = path.filter(|path| *path != Path::new("-")) else { return Ok(stdout()) };
    if is_recording(path) {
        return Err(format!("{} is a recording; export to another file", path.display()).into());
    }
    let file = File::create(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(BufWriter::with_capacity(1 << 16, Box::new(file)))
}

/// Unlike `eprintln!`, this survives a closed standard error.
pub fn complain(message: impl Display) {
    let _ = writeln!(io::stderr(), "sim: {message}");
}

pub fn warn(message: impl Display) {
    complain(format_args!("warning: {message}"));
}

/// Tells of damaged parts as they are met, so that the sound ones can still be written.
#[derive(Default)]
pub struct Damage {
    last_message: Option<String>,
}

impl Damage {
    pub fn pass<T>(&mut self, read: Result<T, RecordingError>) -> Option<T> {
        read.map_err(|error| {
            let message = Some(error.to_string());
            if self.last_message != message {
                complain(error);
            }
            self.last_message = message;
        })
        .ok()
    }

    pub fn finish(self) -> Outcome {
        self.last_message.map_or(Ok(()), |_| Err("the damaged parts are left out".into()))
    }
}

/// Writes each event with its state, and stops the run when writing fails.
pub struct EventWriter<F> {
    write: F,
    kinds: EventKinds,
    pub stop_when_settled: bool,
    outcome: io::Result<()>,
}

impl<F: FnMut(&Event, &dyn Sample) -> io::Result<()> + Send> EventWriter<F> {
    pub fn new(kinds: EventKinds, write: F) -> Self {
        Self { write, kinds, stop_when_settled: false, outcome: Ok(()) }
    }

    pub fn finish(self) -> io::Result<()> {
        self.outcome
    }
}

impl<F: FnMut(&Event, &dyn Sample) -> io::Result<()> + Send> Observer for EventWriter<F> {
    fn subscription(&self) -> Subscription {
        Subscription::of(self.kinds).with_state().until_settled(self.stop_when_settled)
    }

    fn event(&mut self, event: &Event, state: Option<StateView>) {
        if let (Ok(()), Some(state)) = (&self.outcome, state) {
            self.outcome = (self.write)(event, state.0);
        }
    }

    fn keep_going(&mut self, _: f64) -> bool {
        self.outcome.is_ok()
    }
}

/// The format that a file's extension names.
pub fn by_extension<F: clap::ValueEnum>(path: Option<&Path>) -> Option<F> {
    F::from_str(path?.extension()?.to_str()?, true).ok()
}
