//! The force law: as it is written, and scaled to lattice steps and fixed point.
//!
//! Accelerations are summed as whole numbers of a unit, the *quantum*. With `u = R/|d|`, the
//! acceleration `strength * R * m * f(|d|/R) * d/|d|` becomes
//! `min(1 - beta * u, u - 1) * slope * weight * d`, where the slope is `repulsion` if the first
//! term is negative and `attraction` otherwise. docs/life.md gives the force.

use reprise_formats::limits::MAX_SPECIES;
use reprise_formats::scenario::{Life, Matrix};
use reprise_formats::snapshot::SpeciesId;

use super::neighbors::power_of_two;
use crate::math::greater;

/// The strongest pair gives this many quanta, or up to twice as many.
const QUANTA_IN_PAIR: f64 = (1 << 20) as f64;

/// No two sites are closer than this fraction of a radius, so a smaller beta would mean the same.
const LEAST_BETA: f64 = 1.0 / (1 << 24) as f64;

// The coefficients of a pair of species.
pub(super) const RADIUS: usize = 0;
pub(super) const BETA: usize = 1;
pub(super) const REPULSION: usize = 2;
pub(super) const ATTRACTION: usize = 3;

/// The force on a unit mass of the species `target` towards a unit mass of the species `source`,
/// before any scaling or rounding.
pub(crate) fn unit_pair_force(
    life: &Life,
    target: SpeciesId,
    source: SpeciesId,
    distance: f64,
) -> f64 {
    let (target, source) = (target.index(), source.index());
    let (radius, beta) = (life.radius.get(target, source), life.beta.get(target, source));
    let shape = match distance / radius {
        1.0.. => 0.0,
        near if near < beta => near / beta - 1.0,
        far => {
            life.attraction(target, source) * (1.0 - (2.0 * far - 1.0 - beta).abs() / (1.0 - beta))
        }
    };
    life.strength * radius * shape
}

#[derive(Default)]
pub(super) struct Law {
    /// The acceleration that a sum of 1 stands for: a power of two.
    pub quantum: f64,
    /// By the species that exerts the force, the coefficient, and the species that feels it.
    pub table: Vec<[[f32; MAX_SPECIES]; 4]>,
    /// Whether a coefficient differs between pairs.
    pub varies: [bool; 4],
    /// The rules, the step and the heaviest mass that all this was derived from.
    built_from: Option<(Life, f64, f64)>,
}

impl Law {
    /// Returns whether anything has changed.
    pub fn update(&mut self, life: &Life, step: f64, heaviest: f64) -> bool {
        let is_stale = self
            .built_from
            .as_ref()
            .is_none_or(|old| (&old.0, old.1, old.2) != (life, step, heaviest));
        if is_stale {
            *self = Self::new(life, step, heaviest);
        }
        is_stale
    }

    fn new(life: &Life, step: f64, heaviest: f64) -> Self {
        let Matrix::Rows(matrix) = &life.matrix else {
            unreachable!("setup turns generators into rows")
        };
        let strongest = matrix.iter().flatten().map(|entry| entry.abs()).fold(1.0, greater);
        let scale = life.strength * heaviest;
        let most = scale.abs() * strongest * greater(life.radius.largest(), step);
        let quantum = power_of_two(most / QUANTA_IN_PAIR);
        let gain = scale * step / quantum;
        let species = matrix.len();
        let mut table = vec![[[0.0; MAX_SPECIES]; 4]; species];
        let mut varies = [false; 4];
        for (source, target) in (0..species * species).map(|pair| (pair / species, pair % species))
        {
            let radius = life.radius.get(target, source) / step;
            let beta = f64::from(greater(LEAST_BETA, life.beta.get(target, source)) as f32);
            let attraction = gain * matrix[target][source] * 2.0 / (1.0 - beta);
            let coefficients =
                [radius, beta, gain / beta, if beta < 1.0 { attraction } else { 0.0 }];
            for which in [RADIUS, BETA, REPULSION, ATTRACTION] {
                table[source][which][target] = coefficients[which] as f32;
                varies[which] |= table[source][which][target] != table[0][which][0];
            }
        }
        Self { quantum, table, varies, built_from: Some((life.clone(), step, heaviest)) }
    }
}
