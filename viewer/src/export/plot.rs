//! A plot's numbers, as CSV.

use std::io;
use std::path::Path;

use reprise_formats::scenario::view::{Plot, Units};
use reprise_formats::snapshot::BodyId;
use reprise_sim::Machine;
use reprise_sim::analysis::plots::{self, Chart};

use crate::error::Result;
use crate::playback::revision::RecordingRevision;

pub fn write_chart(path: &Path, chart: &Chart, units: &Units) -> Result<()> {
    super::write_file(path, |out| chart.write_csv(units, out))
}

/// `choice` is the selected body, and the range of time unless that is all.
pub fn write_history(
    path: &Path,
    recording: &RecordingRevision,
    plot: Plot,
    choice: (Option<BodyId>, Option<[f64; 2]>),
    units: &Units,
    machine: &Machine,
) -> Result<()> {
    super::write_file(path, |out| {
        plots::write_history(recording.reader(), plot, choice, units, machine, out)
            .map_err(io::Error::other)
    })
}
