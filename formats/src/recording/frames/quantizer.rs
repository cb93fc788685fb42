//! Positions as whole steps from an origin.

use crate::snapshot::{Point, Snapshot};

/// In place of a coordinate that is off the grid, and is stored exactly instead.
pub(super) const OFF_GRID: i32 = i32::MIN;

/// Rounds positions to a grid, which is the same for all frames of a recording.
#[derive(Clone, Copy)]
pub(in crate::recording) struct Quantizer {
    pub dimensions: usize,
    /// Half a step.
    pub precision: f64,
    /// A coordinate that the grid misses by more is stored exactly. It is at most `precision`.
    pub largest_error: f64,
}

/// The median of a few bodies on each axis, so that a few distant ones cannot move it.
pub(super) fn origin_for(bodies: &Snapshot) -> Point {
    let mut origin = Point::default();
    for axis in 0..bodies.dimensions {
        let rows = (0..bodies.len()).step_by(bodies.len().div_ceil(31));
        let mut some: Vec<f64> = rows.map(|row| bodies.position(row)[axis]).collect();
        some.sort_by(f64::total_cmp);
        origin[axis] = some[some.len() / 2];
    }
    origin
}

impl Quantizer {
    pub fn new(dimensions: usize, precision: f64) -> Self {
        Self { dimensions, precision, largest_error: precision }
    }

    /// The same grid, for a frame that may ask for a finer precision.
    pub fn within(self, precision: Option<f64>) -> Self {
        let finer = precision.filter(|&precision| precision < self.precision);
        Self { largest_error: finer.unwrap_or(self.precision), ..self }
    }

    /// The steps of each coordinate, and the bits of those that are [`OFF_GRID`].
    pub(super) fn quantise(self, positions: &[f64], origin: Point) -> (Vec<i32>, Vec<u64>) {
        /// Adding this leaves the nearest integer in the low bits of a number. Unlike `round`, it
        /// vectorises on every CPU.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        /// A multiple of every dimension.
        const RUN: usize = 48;
        let origins: [f64; RUN] = std::array::from_fn(|place| origin[place % self.dimensions]);
        let (step, per_step) = (2.0 * self.precision, 0.5 / self.precision);
        let mut steps = vec![0; positions.len()];
        for (steps, run) in steps.chunks_mut(RUN).zip(positions.chunks(RUN)) {
            for ((steps, &x), &origin) in steps.iter_mut().zip(run).zip(&origins) {
                let nearest = ((x - origin) * per_step + ROUNDER).to_bits() as i32;
                let error = (origin + f64::from(nearest) * step - x).abs();
                *steps = if error <= self.largest_error { nearest } else { OFF_GRID };
            }
        }
        let mut off_grid_bits = Vec::new();
        if steps.contains(&OFF_GRID) {
            let off_grid = positions.iter().zip(&steps).filter(|&(_, &steps)| steps == OFF_GRID);
            off_grid_bits.extend(off_grid.map(|(x, _)| x.to_bits()));
        }
        (steps, off_grid_bits)
    }

    pub(super) fn restore(
        self,
        steps: &[i32],
        off_grid_bits: &[u64],
        origin: Point,
        into: &mut Vec<f64>,
    ) {
        let mut off_grid_bits = off_grid_bits.iter().map(|&bits| f64::from_bits(bits));
        let origins = origin[..self.dimensions].iter().cycle();
        into.extend(steps.iter().zip(origins).map(|(&steps, origin)| match steps {
            OFF_GRID => off_grid_bits.next().unwrap_or(0.0),
            _ => origin + f64::from(steps) * (2.0 * self.precision),
        }));
    }
}
