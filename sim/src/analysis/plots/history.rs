//! A plot over time, for a recording of any length that may still grow.

use std::io::Write;

use reprise_formats::export::table::Cell;
use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::scenario::view::{Plot, Units};
use reprise_formats::snapshot::{BodyId, Snapshot};

use super::chart::Chart;
use super::quantities::empty_chart;
use super::sampler::Sampler;
use super::thinning::thinned;
use crate::error::Error;
use crate::machine::Machine;
use crate::math::greater;

/// A series is thinned to two points in each of this many bins, once it has twice as many.
const BINS: usize = 750;

/// The axis of momentum reaches at least this share of what all bodies could have in one direction.
const LEAST_MOMENTUM: f64 = 0.01;

pub struct History {
    plot: Plot,
    sampler: Sampler,
    series: Vec<Vec<[f64; 2]>>,
    /// Of the free bodies at the start.
    mass: Option<f64>,
}

impl History {
    pub fn new(plot: Plot, machine: &Machine) -> Self {
        Self { plot, sampler: Sampler::new(plot, machine), series: Vec::new(), mass: None }
    }

    /// Reads on, over a range of time or else all of it. Returns the chart so far, and whether it is
    /// whole.
    pub fn update(
        &mut self,
        reader: &Reader,
        selected: Option<BodyId>,
        range: Option<[f64; 2]>,
        keep_going: impl FnMut() -> bool,
    ) -> Result<(Chart, bool), Error> {
        if self.sampler.choose(selected, range) {
            self.series.clear();
        }
        let series = &mut self.series;
        let mut chart = chart_of(self.plot, reader)?;
        series.resize(chart.series.len(), Vec::new());
        let is_whole = self.sampler.run(reader, keep_going, |time, values| {
            for (points, &value) in series.iter_mut().zip(values).filter(|it| it.1.is_finite()) {
                points.push([time, value]);
                if points.len() > 4 * BINS {
                    *points = thinned(points, BINS);
                }
            }
            Ok(())
        })?;
        chart.series.iter_mut().zip(&*series).for_each(|(it, points)| it.points.clone_from(points));
        chart.least_reach = self.least_reach(reader);
        if self.plot == Plot::Energy {
            hide_unused_energies(&mut chart);
        }
        Ok((chart, is_whole))
    }

    /// What moves a body by the frames' precision in the whole run is too little to plot.
    fn least_reach(&mut self, reader: &Reader) -> f64 {
        let duration = Some(reader.end_time()).filter(|&end| end > 1e-100).unwrap_or(1.0);
        let speed = reader.precision() / duration;
        let mut mass = || *self.mass.get_or_insert_with(|| free_mass(reader));
        match self.plot {
            Plot::Position => reader.precision(),
            Plot::Velocity => speed,
            Plot::Acceleration => speed / duration,
            Plot::Energy => mass() * speed * speed,
            Plot::Momentum => {
                let last = reader.frame_count().saturating_sub(1);
                let stats = (0..=8).filter_map(|eighth| reader.stats(last * eighth / 8).ok());
                let kinetic = stats.map(|stats| stats.kinetic).fold(0.0, greater);
                greater(LEAST_MOMENTUM * (2.0 * mass() * kinetic).sqrt(), mass() * speed)
            }
            Plot::Counts => 1.0,
            _ => 0.0,
        }
    }
}

/// Writes every sample of a plot over time as CSV, with none thinned out.
pub fn write_history(
    reader: &Reader,
    plot: Plot,
    (selected, range): (Option<BodyId>, Option<[f64; 2]>),
    units: &Units,
    machine: &Machine,
    out: impl Write,
) -> Result<(), Error> {
    let (chart, mut sampler) = (chart_of(plot, reader)?, Sampler::new(plot, machine));
    let mut table = chart.start_csv(units, out)?;
    sampler.choose(selected, range);
    sampler.run(
        reader,
        || true,
        |time, values| {
            let value =
                |column: usize| values.get(column).copied().filter(|it| it.is_finite()).into();
            Ok(table
                .row([Cell::Number(time)].into_iter().chain((0..chart.series.len()).map(value)))?)
        },
    )?;
    Ok(table.flush()?)
}

/// Species are only ever added, so the last frame has them all.
fn chart_of(plot: Plot, reader: &Reader) -> Result<Chart, Error> {
    let rules = reader.rules_at(reader.frame_count().saturating_sub(1))?;
    Ok(empty_chart(plot, &rules, reader.dimensions()))
}

fn free_mass(reader: &Reader) -> f64 {
    let mut bodies = Snapshot::default();
    // Without the frame there is no scale, and the axis fits the data.
    FrameDecoder::default().read(reader, 0, &mut bodies).ok();
    (0..bodies.len()).filter(|&row| !bodies.fixed[row]).map(|row| bodies.masses[row]).sum()
}

/// Without potential energy the sum is the kinetic. What is dissipated counts the energy of
/// inputs as negative, so it is shown only once the losses outweigh that.
fn hide_unused_energies(chart: &mut Chart) {
    let [kinetic, potential, sum, dissipated] = &mut chart.series[..] else { return };
    if potential.points.iter().all(|point| point[1] == 0.0) {
        (potential.points, sum.points) = Default::default();
    }
    let noise = 1e-6 * kinetic.points.iter().map(|point| point[1]).fold(chart.least_reach, greater);
    let added = dissipated.points.iter().map(|point| -point[1]).fold(noise, greater);
    if dissipated.points.iter().all(|point| point[1] <= added) {
        dissipated.points.clear();
    }
}
