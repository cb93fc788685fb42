//! The quantities that are plotted over time: their names, and their values at one instant.

use reprise_formats::scenario::Rules;
use reprise_formats::scenario::view::Plot;
use reprise_formats::snapshot::{AXES, BodyId, Point, Snapshot, Stats};
use reprise_formats::units::Dimension;

use super::chart::{Axis, Chart, Series, Style};

/// What is known of one instant.
#[derive(Clone, Copy, Default)]
pub struct State<'a> {
    pub dimensions: usize,
    pub bodies: Option<&'a Snapshot>,
    /// A row for each body.
    pub accelerations: Option<&'a [Point]>,
    pub stats: Option<Stats>,
    /// Those of the frame before: the pressure is a mean since then.
    pub earlier_stats: Option<Stats>,
    pub selected: Option<BodyId>,
}

/// The axes, and a series without points for each of the [`readings`].
pub(super) fn empty_chart(plot: Plot, rules: &Rules, dimensions: usize) -> Chart {
    let lines = |names: &[&str]| names.iter().map(|&it| Series::new(it, Style::Line)).collect();
    let components = |prefix: &str| {
        AXES[..dimensions]
            .iter()
            .map(|axis| Series::new(format!("{prefix}{axis}"), Style::Line))
            .collect()
    };
    let species = || {
        let is_plain = rules.species_names().eq(["default"]);
        let series = rules.species.iter().map(|species| Series {
            color: Some(species.color),
            ..Series::new(if is_plain { "all" } else { &species.name }, Style::Line)
        });
        series.collect()
    };
    let (name, dimension, series) = match plot {
        Plot::Position => ("position", Dimension::LENGTH, components("")),
        Plot::Velocity => ("velocity", Dimension::VELOCITY, components("v")),
        Plot::Acceleration => ("acceleration", Dimension::ACCELERATION, components("a")),
        // Boltzmann's constant is 1.
        Plot::Temperature => ("kT", Dimension::ENERGY, species()),
        Plot::Pressure => {
            let series =
                vec![Series::new("measured", Style::Line), Series::new("ideal gas", Style::Line)];
            ("pressure", Dimension::pressure(dimensions), series)
        }
        Plot::Energy => {
            ("energy", Dimension::ENERGY, lines(&["kinetic", "potential", "sum", "dissipated"]))
        }
        Plot::Momentum => ("momentum", Dimension::MOMENTUM, components("p")),
        Plot::Counts => ("bodies", Dimension::NUMBER, species()),
        Plot::Orbit | Plot::Speeds => ("", Dimension::NUMBER, Vec::new()),
    };
    Chart { x: Axis::TIME, y: Axis { name, dimension }, series, ..Chart::default() }
}

/// A value for each series of a plot over time, or NaN; none if `state` lacks what it needs.
pub fn readings(plot: Plot, state: &State, species: usize) -> Option<Vec<f64>> {
    let dimensions = state.dimensions;
    let row = || state.bodies?.row_of(state.selected?);
    Some(match plot {
        Plot::Position => state.bodies?.position(row()?).to_vec(),
        Plot::Velocity => state.bodies?.velocity(row()?)?.to_vec(),
        Plot::Acceleration => state.accelerations?.get(row()?)?[..dimensions].to_vec(),
        Plot::Temperature => temperatures(state.bodies?, species)?,
        Plot::Pressure => {
            let stats = state.stats?;
            vec![
                stats.pressure_since(&state.earlier_stats?, dimensions)?,
                stats.pressure_since(&stats, dimensions)?,
            ]
        }
        Plot::Energy => {
            let Stats { kinetic, potential, dissipated, .. } = state.stats?;
            let potential = potential.unwrap_or(f64::NAN);
            vec![kinetic, potential, kinetic + potential, dissipated.unwrap_or(f64::NAN)]
        }
        Plot::Momentum => state.stats?.momentum[..dimensions].to_vec(),
        Plot::Counts => {
            let mut counts = vec![0.0; species];
            for kind in &state.bodies?.species {
                counts.get_mut(kind.index()).into_iter().for_each(|count| *count += 1.0);
            }
            counts
        }
        Plot::Orbit | Plot::Speeds => return None,
    })
}

/// The rows of the bodies that have a temperature: free, and with a mass.
pub(super) fn thermal_rows(bodies: &Snapshot) -> impl Iterator<Item = usize> + Clone {
    (0..bodies.len()).filter(|&row| !bodies.fixed[row] && bodies.masses[row] > 0.0)
}

pub(super) fn squared_speed(bodies: &Snapshot, row: usize) -> Option<f64> {
    Some(bodies.velocity(row)?.iter().map(|component| component * component).sum())
}

/// `2 K / (D N)` of each species, as the `temperature` of a group sets it.
fn temperatures(bodies: &Snapshot, species: usize) -> Option<Vec<f64>> {
    let mut sums = vec![[0.0; 2]; species];
    for row in thermal_rows(bodies) {
        let [energy, freedoms] = sums.get_mut(bodies.species[row].index())?;
        *energy += bodies.masses[row] * squared_speed(bodies, row)?;
        *freedoms += bodies.dimensions as f64;
    }
    Some(sums.into_iter().map(|[energy, freedoms]| energy / freedoms).collect())
}
