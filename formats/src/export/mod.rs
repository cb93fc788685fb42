//! States, frames, events and statistics for other programs.

pub mod bodies;
mod bounding_box;
pub mod columns;
pub mod events;
pub mod gsd;
mod gsd_file;
pub mod obj;
pub mod report;
pub mod restart;
pub mod stats;
pub mod table;
pub mod xyz;

use crate::scenario::Rules;
use crate::snapshot::{Names, Snapshot};

/// Bodies at one instant, with what it takes to name them.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub bodies: &'a Snapshot,
    pub rules: &'a Rules,
    pub names: &'a Names,
}

impl<'a> Scene<'a> {
    /// Empty for a body without a name.
    fn name(&self, row: usize) -> &'a str {
        self.names.get(&self.bodies.ids[row]).map_or("", String::as_str)
    }

    fn species(&self, row: usize) -> &'a str {
        self.rules.species.get(self.bodies.species[row].index()).map_or("", |species| &species.name)
    }
}

/// Moves each body to where it would be had periodic walls never wrapped it.
pub fn unwrap(bodies: &mut Snapshot, rules: &Rules) {
    let periods = rules.periods();
    let axes = periods[..bodies.dimensions].iter().cycle();
    for ((position, image), period) in bodies.positions.iter_mut().zip(&mut bodies.images).zip(axes)
    {
        if *image != 0 {
            *position += f64::from(std::mem::take(image)) * period;
        }
    }
}

/// The first three coordinates, with zeros for those that are missing.
pub fn in_3d(vector: &[f64]) -> [f64; 3] {
    std::array::from_fn(|axis| vector.get(axis).copied().unwrap_or(0.0))
}
