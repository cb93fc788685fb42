//! The record settings that a scenario leaves out.

use reprise_formats::limits::{MAX_FRAMES, MAX_MAGNITUDE};
use reprise_formats::scenario::{Record, Scenario};

use crate::math::{Vector, greater, lesser};
use crate::world::World;

const FRAMES: f64 = 500.0;

/// With no duration, frames in the time that a typical body takes to cross the scene.
const FRAMES_A_CROSSING: f64 = 50.0;

/// With no duration, the most steps between frames: `dt` already reflects the scene's timescale.
const MOST_STEPS_A_FRAME: f64 = 10.0;

/// The scene's size over the default precision.
const RESOLUTION: f64 = 131_072.0;

/// Bodies sampled to estimate the size and timescale of a scene.
const SAMPLE: usize = 4096;

/// A body this many times further out than the median one is an outlier, not part of the scene.
const OUTLIER: f64 = 64.0;

pub(super) fn record<const D: usize>(world: &World<D>, scenario: &Scenario) -> Record {
    let size = scene_size(world);
    let interval = || {
        let duration = scenario.run.duration.filter(|&duration| duration > 0.0);
        let by_crossing_time = || round_number(crossing_time(world, size) / FRAMES_A_CROSSING);
        match (duration, scenario.run.dt) {
            (Some(duration), None) => duration / FRAMES,
            (Some(duration), Some(dt)) => greater((duration / FRAMES / dt).round(), 1.0) * dt,
            (None, None) => by_crossing_time(),
            (None, Some(dt)) => {
                (by_crossing_time() / dt).round().clamp(1.0, MOST_STEPS_A_FRAME) * dt
            }
        }
    };
    let within_limits = |value: f64| value.clamp(f64::MIN_POSITIVE * MAX_FRAMES, MAX_MAGNITUDE);
    Record {
        interval: scenario.record.interval.or_else(|| Some(within_limits(interval()))),
        precision: scenario.record.precision.or(Some(within_limits(size / RESOLUTION))),
        ..scenario.record
    }
}

fn sample<const D: usize>(world: &World<D>) -> impl Iterator<Item = usize> + Clone {
    (0..world.bodies.len()).step_by(world.bodies.len().div_ceil(SAMPLE).max(1))
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// The longest side of the boundary, or the width of the walls or of the bodies without outliers, or 1.
fn scene_size<const D: usize>(world: &World<D>) -> f64 {
    if world.rules.boundary.is_some() {
        return (world.boundary.high - world.boundary.low).0.into_iter().fold(0.0, greater);
    }
    let motions = sample(world).map(|slot| &world.bodies.motion[slot]);
    let middle =
        Vector::<D>::from_fn(|axis| median(motions.clone().map(|motion| motion.position[axis])));
    let reaches = motions.map(|motion| (motion.position - middle).norm() + motion.radius);
    let limit = OUTLIER * median(reaches.clone().filter(|&reach| reach > 0.0));
    let reach = reaches.filter(|&reach| reach <= limit).fold(0.0, greater);
    let size = (world.walls.high - world.walls.low).0.into_iter().fold(2.0 * reach, greater);
    if size > 0.0 { size } else { 1.0 }
}

/// By the bodies' speed or by the forces on them, whichever is quicker; 1 if nothing moves.
fn crossing_time<const D: usize>(world: &World<D>, size: f64) -> f64 {
    let squares = sample(world).map(|slot| world.bodies.motion[slot].velocity.norm_squared());
    let speed = (squares.clone().sum::<f64>() / squares.count().max(1) as f64).sqrt();
    let mass: f64 = world.bodies.properties.iter().map(|properties| properties.mass).sum();
    let self_gravity =
        world.rules.gravity.map_or(0.0, |gravity| 4.0 * gravity.g * mass / (size * size));
    let time = lesser(size / speed, (size / (world.field.norm() + self_gravity)).sqrt());
    if time.is_finite() && time > 0.0 { time } else { 1.0 }
}

/// The nearest of 1, 2 and 5 times a power of ten, at or below a positive number.
fn round_number(value: f64) -> f64 {
    let text = format!("{value:e}");
    let digit = match text.as_bytes()[0] {
        b'1' => 1,
        b'2'..=b'4' => 2,
        _ => 5,
    };
    let exponent = text.split_once('e').map_or("0", |(_, exponent)| exponent);
    format!("{digit}e{exponent}").parse().unwrap_or(value)
}
