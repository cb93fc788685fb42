//! Writing an export to a file or to standard output.

use std::io;
use std::path::Path;

use super::failure::Outcome;
use super::print::Warnings;
use super::progress::Interrupt;
use crate::{Export, Machine, Observer, Progress, Recording, Subscription, Warning};

/// Without a path, or with `-`, it goes to standard output.
pub fn write_export(
    recording: &Recording,
    export: &Export,
    path: Option<&Path>,
    machine: &Machine,
) -> Outcome {
    let Some(path) = path.filter(|path| *path != Path::new("-")) else {
        return Ok(recording.export_to(export, io::stdout(), machine, &mut Warnings).map(drop)?);
    };
    // Where drafts have names, a signal that killed the process would leave one behind.
    let mut observer = UntilSignal(Interrupt::on_signals()?);
    match recording.export(export, path, machine, &mut observer)? {
        Progress::Interrupted => Err(format!("{}: interrupted", path.display()).into()),
        _ => Ok(()),
    }
}

struct UntilSignal(Interrupt);

impl Observer for UntilSignal {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, warning: &Warning) {
        Warnings.warning(warning);
    }

    fn keep_going(&mut self, _: f64) -> bool {
        !self.0.is_set()
    }
}
