//! A compact copy of what particle life needs of each body.
//!
//! Tiles gather their bodies in random order. From the world itself that costs three cache misses
//! for each body, and takes twice as long as copying in order first.

use rayon::prelude::*;

use crate::math::{Vector, greater};
use crate::world::Bodies;

const BODIES_IN_TASK: usize = 4096;

/// By row.
#[derive(Default)]
pub(crate) struct BodyColumns {
    pub masses: Vec<f64>,
    pub species: Vec<u8>,
    /// The mass that has weight 1.
    pub heaviest: f64,
}

impl BodyColumns {
    /// Copies the positions too, and returns whether any mass or species is new.
    pub fn gather<const D: usize>(
        &mut self,
        bodies: &Bodies<D>,
        positions: &mut [Vector<D>],
    ) -> bool {
        let has_new_rows = self.masses.len() != bodies.len();
        self.masses.resize(bodies.len(), 0.0);
        self.species.resize(bodies.len(), 0);
        let has_changed = (
            bodies.rows().par_chunks(BODIES_IN_TASK),
            positions.par_chunks_mut(BODIES_IN_TASK),
            self.masses.par_chunks_mut(BODIES_IN_TASK),
            self.species.par_chunks_mut(BODIES_IN_TASK),
        )
            .into_par_iter()
            .map(|(slots, positions, masses, species)| {
                let mut has_changed = false;
                for (row, &slot) in slots.iter().enumerate() {
                    positions[row] = bodies.motion[slot as usize].position;
                    let properties = &bodies.properties[slot as usize];
                    if masses[row] != properties.mass || species[row] != properties.species.0 {
                        (masses[row], species[row]) = (properties.mass, properties.species.0);
                        has_changed = true;
                    }
                }
                has_changed
            })
            .reduce(|| has_new_rows, |a, b| a | b);
        if has_changed {
            self.heaviest =
                self.masses.iter().map(|mass| mass.abs()).fold(f64::MIN_POSITIVE, greater);
        }
        has_changed
    }

    #[inline(always)]
    pub fn weight(&self, row: usize) -> f32 {
        (self.masses[row] / self.heaviest) as f32
    }
}
