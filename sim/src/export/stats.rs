//! The export of each frame's totals.

use reprise_formats::export::stats;
use reprise_formats::export::table::Table;

use super::Exporter;
use super::destination::Destination;
use crate::error::Error;
use crate::observer::Progress;

impl Exporter<'_> {
    pub fn stats(&mut self, destination: Destination) -> Result<Progress, Error> {
        let dimensions = self.reader.dimensions();
        let mut table = Table::csv(self.open(destination)?, &stats::header(dimensions))?;
        let (mut progress, mut earlier) = (Progress::Reached, None);
        for frame in 0..self.reader.frame_count() {
            let Some(now) = self.damage.check(self.reader.stats(frame), self.observer) else {
                continue;
            };
            if !self.observer.keep_going(now.time) {
                progress = Progress::Interrupted;
                break;
            }
            table.row(stats::row(&now, &earlier.replace(now).unwrap_or(now), dimensions))?;
        }
        table.flush()?;
        Ok(progress)
    }
}
