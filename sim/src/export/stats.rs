//! The export of each frame's totals.

use reprise_formats::export::columns::Columns;
use reprise_formats::export::stats;
use reprise_formats::export::table::{Cell, Sink, Table};
use reprise_formats::snapshot::Stats;

use super::Exporter;
use super::destination::Destination;
use crate::analysis::WallPressure;
use crate::error::Error;
use crate::observer::Progress;
use crate::warning::Warning;

/// The totals of one instant as a table of one row. Its pressure is the mean since `earlier`.
pub fn stats_row(now: &Stats, earlier: &Stats, dimensions: usize) -> Result<Columns, Error> {
    let mut columns = Columns::default();
    let sink = Sink::<std::io::Sink>::Memory(&mut columns);
    Table::new(sink, &stats::header(dimensions), stats::TYPES)?
        .row(stats::row(now, earlier, dimensions))?;
    Ok(columns)
}

impl Exporter<'_> {
    pub fn stats(&mut self, destination: Destination) -> Result<Progress, Error> {
        let dimensions = self.reader.dimensions();
        let walls = self.export.has_walls.then(|| WallPressure::new(self.reader, self.machine));
        let (mut walls, mut header) = (walls.transpose()?, stats::header(dimensions));
        header.extend(walls.iter().flat_map(WallPressure::labels).map(stats::wall_column));
        if walls.as_ref().is_some_and(|walls| walls.has_sleep) {
            self.observer.warning(&Warning::SleepersNotWeighed);
        }
        let mut table = Table::new(self.sink(destination)?, &header, stats::TYPES)?;
        let (mut progress, mut earlier) = (Progress::Reached, None);
        for frame in 0..self.reader.frame_count() {
            let Some(now) = self.damage.check(self.reader.stats(frame), self.observer) else {
                continue;
            };
            let means = match &mut walls {
                Some(walls) => walls.mean_until(now.time, self.observer)?,
                None => Some(Vec::new()),
            };
            let Some(means) = means.filter(|_| self.observer.keep_going(now.time)) else {
                progress = Progress::Interrupted;
                break;
            };
            let totals = stats::row(&now, &earlier.replace(now).unwrap_or(now), dimensions);
            table.row(totals.into_iter().chain(means.into_iter().map(Cell::from)))?;
        }
        table.flush()?;
        Ok(progress)
    }
}
