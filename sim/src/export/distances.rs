//! The distance between two runs, as CSV.

use std::io::{self, Write};

use reprise_formats::export::table::{Cell, Table, columns};

use crate::replay::Distance;

pub fn write(distances: &[Distance], out: impl Write) -> io::Result<()> {
    let mut table = Table::csv(out, &columns("time,distance"))?;
    distances.iter().try_for_each(|row| table.row([row.time, row.rms].map(Cell::Number)))?;
    table.flush()
}
