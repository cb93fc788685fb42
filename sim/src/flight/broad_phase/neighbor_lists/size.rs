//! Choosing the size of shells. It affects only speed.

use super::lattice::{COORDINATE_RANGE, STEPS_PER_SHELL};
use crate::math::{greater, lesser};
use crate::world::World;

/// A shell is at least this many times as wide as its body.
pub(super) const MIN_SHELL_RATIO: f64 = 1.15;

/// Shells come in this many sizes, each twice the last. The largest spans a 16th of the lattice.
pub(super) const TIERS: usize = 18;

/// The target length of a list. Longer lists cost more at every event, and shorter ones must be
/// renewed more often.
pub(super) struct ListSize {
    pub neighbors: usize,
    /// Words in a body's record.
    pub stride: usize,
}

impl ListSize {
    pub fn new<const D: usize>() -> Self {
        match D {
            2 => Self { neighbors: 7, stride: 16 },
            3 => Self { neighbors: 14, stride: 24 },
            _ => Self { neighbors: 26, stride: 48 },
        }
    }
}

/// The radius of the smallest shell: that which gives bodies in the denser parts of the scene about
/// this many neighbours.
pub(super) fn smallest_shell<const D: usize>(world: &World<D>, neighbors: usize) -> f64 {
    const SAMPLES: usize = 15;
    let rows = world.bodies.rows();
    let sampled =
        || rows.iter().step_by(rows.len().div_ceil(SAMPLES).max(1)).map(|&slot| slot as usize);
    let centers: Vec<_> =
        sampled().map(|slot| world.motion_at(slot, world.time).position).collect();
    // For each sample, the squared distances to its nearest bodies (itself included), ascending.
    let mut nearest = vec![vec![f64::INFINITY; (neighbors + 1).min(rows.len())]; centers.len()];
    let mut largest_radius = 0.0;
    for &slot in rows {
        let motion = world.motion_at(slot as usize, world.time);
        largest_radius = greater(largest_radius, motion.radius);
        for (center, nearest) in centers.iter().zip(&mut nearest) {
            let distance_squared =
                world.boundary.shortest(motion.position - *center).norm_squared();
            if distance_squared < nearest[nearest.len() - 1] {
                nearest.pop();
                nearest.insert(
                    nearest.partition_point(|&other| other < distance_squared),
                    distance_squared,
                );
            }
        }
    }
    let quantile = |mut values: Vec<f64>, part: usize| {
        values.sort_unstable_by(f64::total_cmp);
        values.get(values.len() / part).copied().unwrap_or(0.0)
    };
    let by_spacing = 0.5
        * quantile(nearest.iter().map(|nearest| nearest[nearest.len() - 1]).collect(), 3).sqrt();
    let typical_radius =
        quantile(sampled().map(|slot| world.bodies.motion[slot].radius).collect(), 2);
    let longest_period = world.boundary.period.0.into_iter().fold(0.0, greater);
    let bounds = [
        1.01 * MIN_SHELL_RATIO * typical_radius,
        // Room for the largest body to double before it outgrows the last tier.
        4.0 * MIN_SHELL_RATIO * largest_radius / f64::from(1u32 << TIERS),
        longest_period * STEPS_PER_SHELL / COORDINATE_RANGE,
    ];
    let radius = bounds.into_iter().fold(lesser(by_spacing, 1e150), greater);
    if radius > 0.0 { radius } else { 1.0 }
}
