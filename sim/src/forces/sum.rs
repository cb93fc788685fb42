//! The pass that adds gravity and the attractors to each row, and finds the row that changed most.

use rayon::prelude::*;

use super::external::add_attraction;
use super::gravity::GravitySolver;
use crate::math::Vector;
use crate::world::World;

/// Fewer rows are not worth handing to another thread.
const ROWS_PER_TASK: usize = 8192;

/// How much an acceleration differs from the one before it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Change {
    /// The square of the difference, over the square of the new one.
    pub relative_squared: f64,
    pub row: usize,
}

/// The largest change, or the first row whose gravity is not finite.
type Outcome = Result<Change, usize>;

pub(super) struct Sum<'a, const D: usize> {
    pub world: &'a World<D>,
    /// It has computed its accelerations, if the world has gravity.
    pub gravity: &'a GravitySolver<D>,
}

impl<const D: usize> Sum<'_, D> {
    /// With life, `accelerations` hold its part. Without, they hold the last sum, and `COMPARES`
    /// measures the change from that.
    pub fn write<const COMPARES: bool>(&self, accelerations: &mut [Vector<D>]) -> Outcome {
        if accelerations.len() <= ROWS_PER_TASK {
            return self.write_rows::<COMPARES>(0, accelerations);
        }
        let tasks = accelerations.par_chunks_mut(ROWS_PER_TASK).enumerate();
        let outcomes: Vec<Outcome> = tasks
            .map(|(task, rows)| self.write_rows::<COMPARES>(task * ROWS_PER_TASK, rows))
            .collect();
        outcomes.into_iter().try_fold(Change::default(), |largest, outcome| {
            outcome
                .map(|it| if it.relative_squared > largest.relative_squared { it } else { largest })
        })
    }

    fn write_rows<const COMPARES: bool>(
        &self,
        first: usize,
        accelerations: &mut [Vector<D>],
    ) -> Outcome {
        let (world, rules) = (self.world, &self.world.rules);
        let (g, has_life) = (rules.gravity.map(|gravity| gravity.g), rules.life.is_some());
        let has_attractors = !rules.attractors.is_empty();
        let mut largest = Change::default();
        let (slots, properties) = (&world.bodies.rows()[first..], &world.bodies.properties[..]);
        for ((stored, &slot), row) in accelerations.iter_mut().zip(slots).zip(first..) {
            let mut sum = if has_life { *stored } else { Vector::ZERO };
            if let Some(g) = g
                && !properties[slot as usize].flags.is_pinned()
            {
                let gain = self.gravity.unit_acceleration(row) * g;
                // The first test is the quicker, but its sum may overflow.
                if !gain.abs_sum().is_finite() && !gain.is_finite() {
                    return Err(row);
                }
                sum += gain;
            }
            if has_attractors {
                add_attraction(world, world.bodies.motion[slot as usize].position, &mut sum);
            }
            if COMPARES {
                let (change, size) = ((sum - *stored).norm_squared(), sum.norm_squared());
                if change > largest.relative_squared * size && size > 0.0 {
                    largest = Change { relative_squared: change / size, row };
                }
            }
            *stored = sum;
        }
        Ok(largest)
    }
}
