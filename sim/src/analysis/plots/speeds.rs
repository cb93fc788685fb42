//! The histogram of speeds, beside Maxwell's distribution.

use reprise_formats::scenario::Rules;
use reprise_formats::snapshot::Snapshot;
use reprise_formats::units::Dimension;

use super::chart::{Axis, Chart, Series, Style};
use super::quantities::{squared_speed, thermal_rows};
use crate::math::greater;

/// About this many bins reach three times the fastest species' root mean square speed.
const BINS: f64 = 24.0;
/// For the few bodies that are faster still.
const MAX_BINS: usize = 96;
/// With more species, all share one histogram.
const MAX_SPECIES: usize = 4;
/// Of a species of many masses, this many stand for all in Maxwell's curve.
const MAX_MASSES: usize = 64;

/// For each species, the free bodies in each bin, and how many a gas at the same temperature would
/// have there. None without velocities, or if nothing moves.
pub fn speeds(bodies: &Snapshot, rules: &Rules) -> Option<Chart> {
    let mut groups = vec![Vec::new(); rules.species.len()];
    for row in thermal_rows(bodies) {
        let body = [bodies.masses[row], squared_speed(bodies, row)?];
        groups.get_mut(bodies.species[row].index())?.push(body);
    }
    let named = rules.species.iter().map(|it| (it.name.as_str(), Some(it.color))).zip(groups);
    let mut groups: Vec<_> = named.filter(|(_, members)| !members.is_empty()).collect();
    if groups.len() > MAX_SPECIES || rules.species_names().eq(["default"]) {
        groups = vec![(("all", None), groups.into_iter().flat_map(|it| it.1).collect())];
    }
    let mean = |members: &[[f64; 2]], of: fn(&[f64; 2]) -> f64| {
        members.iter().map(of).sum::<f64>() / members.len() as f64
    };
    let fastest = groups.iter().map(|(_, it)| mean(it, |body| body[1])).fold(0.0, greater).sqrt();
    let width = Some(round_up(3.0 * fastest / BINS)).filter(|width| width.is_normal())?;
    let bin_of = |body: &[f64; 2]| (body[1].sqrt() / width) as usize;
    let all = || groups.iter().flat_map(|(_, members)| members);
    let bins = (all().map(bin_of).max()? + 1).clamp(BINS as usize, MAX_BINS);
    let points = |heights: Vec<f64>| {
        (0..).zip(heights).map(|(bin, y)| [(f64::from(bin) + 0.5) * width, y]).collect()
    };
    let mut chart = Chart {
        x: Axis { name: "speed", dimension: Dimension::VELOCITY },
        y: Axis { name: "bodies", dimension: Dimension::NUMBER },
        ..Chart::default()
    };
    for ((name, color), members) in &groups {
        let mut counts = vec![0.0; bins];
        for body in members {
            counts.get_mut(bin_of(body)).into_iter().for_each(|count| *count += 1.0);
        }
        let temperature = mean(members, |[mass, square]| mass * square) / bodies.dimensions as f64;
        let masses = members.iter().step_by(members.len().div_ceil(MAX_MASSES)).map(|body| body[0]);
        let expected_below = |edge: usize| {
            let reduced = |mass: f64| edge as f64 * width * (mass / (2.0 * temperature)).sqrt();
            let shares = masses.clone().map(|mass| share_below(reduced(mass), bodies.dimensions));
            shares.sum::<f64>() * members.len() as f64 / masses.len() as f64
        };
        let expected: Vec<f64> = match temperature > 0.0 {
            true => (0..bins).map(|bin| expected_below(bin + 1) - expected_below(bin)).collect(),
            false => counts.clone(),
        };
        // Room for the usual fluctuations, so that the axis holds still.
        let peak = expected.iter().copied().fold(0.0, greater);
        chart.least_reach = greater(chart.least_reach, peak + 3.0 * peak.sqrt());
        let maxwell = if groups.len() > 1 { format!("{name} Maxwell") } else { "Maxwell".into() };
        for (name, style, heights) in
            [(*name, Style::Bars, counts), (&maxwell, Style::Dashed, expected)]
        {
            let series =
                Series { color: *color, points: points(heights), ..Series::new(name, style) };
            chart.series.push(series);
        }
    }
    let beyond = all().filter(|body| bin_of(body) >= bins).count();
    if beyond > 0 {
        chart.notes.push((Axis { name: "faster still", ..chart.y }, beyond as f64));
    }
    Some(chart)
}

/// Maxwell's share of the speeds below `x` times `sqrt(2 T / m)`.
fn share_below(x: f64, dimensions: usize) -> f64 {
    let tail = libm::exp(-x * x);
    match dimensions {
        2 => 1.0 - tail,
        3 => libm::erf(x) - std::f64::consts::FRAC_2_SQRT_PI * x * tail,
        _ => 1.0 - (1.0 + x * x) * tail,
    }
}

/// To a round number, so that the bins seldom change.
fn round_up(value: f64) -> f64 {
    let decade = libm::exp10(libm::log10(value).floor());
    let mut steps = [1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 7.5].into_iter().map(|step| step * decade);
    steps.find(|&round| round >= value).unwrap_or(10.0 * decade)
}
