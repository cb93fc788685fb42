//! The distance between two runs, as a table.

use std::io::{self, Write};

use reprise_formats::export::columns::{ColumnTypes, Columns};
use reprise_formats::export::report::PercentG;
use reprise_formats::export::table::{Cell, Sink, Table, columns};

use crate::replay::Distance;

pub fn write(distances: &[Distance], out: impl Write) -> io::Result<()> {
    write_rows(distances, Sink::Csv(out))
}

pub fn in_memory(distances: &[Distance]) -> io::Result<Columns> {
    let mut columns = Columns::default();
    write_rows(distances, Sink::<io::Sink>::Memory(&mut columns)).map(|()| columns)
}

fn write_rows(distances: &[Distance], sink: Sink<impl Write>) -> io::Result<()> {
    let types = ColumnTypes { counts: &[], texts: &[] };
    let mut table = Table::new(sink, &columns("time,distance"), types)?;
    distances.iter().try_for_each(|row| table.row([row.time, row.rms].map(Cell::Number)))?;
    table.flush()
}

/// The warning for rows that are not at the end of a step in both runs, if there are any.
pub fn shortened_steps(distances: &[Distance]) -> Option<String> {
    let row = distances.iter().find(|row| row.is_within_step)?;
    Some(format!(
        "the steps of the two runs do not always end together, as at t = {}; one run is brought to \
         such a time by a shortened step",
        PercentG(row.time)
    ))
}
