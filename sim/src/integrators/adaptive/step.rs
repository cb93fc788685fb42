//! One predictor-corrector step: predict the accelerations at the nodes, then correct them until
//! they converge.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use reprise_formats::scenario::Physics;

use super::accelerations::{ForceParameters, NodePositions};
use super::radau::{AtNodes, DRIFT, NODES, SUMMED_DRIFT, WEIGHTS, combine, extrapolation};
use super::state::Body;
use crate::math::greater;

/// Each iteration gains two or three digits. Only forces that cancel to round-off take this many.
const MAX_ITERATIONS: u64 = 12;

/// Memory for taking steps.
#[derive(Clone)]
pub(super) struct Stepper<const D: usize> {
    /// The relative change of an acceleration below which it has converged.
    threshold: f64,
    drift: &'static [AtNodes; 8],
    displacements: Vec<[AtNodes; D]>,
    accelerations: Vec<[AtNodes; D]>,
}

impl<const D: usize> Stepper<D> {
    pub fn new(count: usize, tolerance: f64, physics: Physics) -> Self {
        let zeros = vec![[AtNodes::default(); D]; count];
        let threshold = (1e3 * tolerance * tolerance).clamp(8.0 * f64::EPSILON, 1e-6);
        let drift = if physics.has_unbiased_adaptive() { &DRIFT } else { &SUMMED_DRIFT };
        Self { threshold, drift, displacements: zeros.clone(), accelerations: zeros }
    }

    pub fn resize(&mut self, count: usize) {
        self.displacements.resize(count, [AtNodes::default(); D]);
        self.accelerations.resize(count, [AtNodes::default(); D]);
    }

    /// Advances the bodies by `length`, which is `ratio` times their last step. Returns the number
    /// of iterations.
    #[inline(always)]
    pub fn step<S: Simd>(
        &mut self,
        simd: S,
        parameters: &ForceParameters<D>,
        bodies: &mut [Body<D>],
        length: f64,
        ratio: f64,
    ) -> u64 {
        predict(simd, bodies, ratio);
        let mut iterations = 0;
        while iterations < MAX_ITERATIONS {
            iterations += 1;
            self.find_displacements(simd, bodies, length);
            let nodes = NodePositions { parameters, bodies, displacements: &self.displacements };
            nodes.accelerations(simd, &mut self.accelerations);
            if !parameters.attractors.is_empty() {
                nodes.add_attractors(simd, &mut self.accelerations);
            }
            if self.correct(simd, parameters, bodies) {
                break;
            }
        }
        bodies.iter_mut().filter(|body| body.moves).for_each(|body| finish(body, length));
        iterations
    }

    #[inline(always)]
    fn find_displacements<S: Simd>(&mut self, simd: S, bodies: &[Body<D>], length: f64) {
        let times = NODES.load(simd) * length;
        for (displacement, body) in self.displacements.iter_mut().zip(bodies) {
            for axis in 0..D {
                let curvature =
                    combine(simd, self.drift, &body.acceleration.change[axis]) * (length * length);
                let velocity =
                    times * (0.5 * body.acceleration.start[axis]) + body.velocity[axis].value;
                displacement[axis]
                    .store(times * velocity + (curvature + body.position[axis].residual));
            }
        }
    }

    /// Adopts the new accelerations, and returns whether all have converged.
    #[inline(always)]
    fn correct<S: Simd>(
        &self,
        simd: S,
        parameters: &ForceParameters<D>,
        bodies: &mut [Body<D>],
    ) -> bool {
        let mut has_converged = true;
        let g = if parameters.attractors.is_empty() { parameters.g } else { 1.0 };
        for (body, gravity) in
            bodies.iter_mut().zip(&self.accelerations).filter(|(body, _)| body.moves)
        {
            let polynomial = &mut body.acceleration;
            let (mut difference, mut size) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
            for axis in 0..D {
                let acceleration = gravity[axis].load(simd) * g + parameters.field[axis];
                let start = gravity[axis].0[0] * g + parameters.field[axis];
                let change = acceleration - start;
                difference += ((change - polynomial.change[axis].load(simd))
                    + (start - polynomial.start[axis]))
                    .abs();
                size += acceleration.abs();
                polynomial.start[axis] = start;
                polynomial.change[axis].store(change);
            }
            let limit = greater(size[0], size[7]) * self.threshold;
            has_converged &= !difference.simd_gt(limit).any_true();
        }
        has_converged
    }
}

/// Extrapolates the last step's accelerations into the next.
#[inline(always)]
fn predict<S: Simd, const D: usize>(simd: S, bodies: &mut [Body<D>], ratio: f64) {
    let basis = extrapolation(simd, ratio);
    for body in bodies {
        let polynomial = &mut body.acceleration;
        for axis in 0..D {
            let change = combine(simd, &basis, &polynomial.change[axis]);
            polynomial.start[axis] += change[0];
            polynomial.change[axis].store(change - change[0]);
        }
    }
}

/// Integrates the accelerations over the step. Their constant and linear parts are integrated
/// without the weights, whose rounding would otherwise make the energy drift.
#[inline(always)]
fn finish<const D: usize>(body: &mut Body<D>, length: f64) {
    for axis in 0..D {
        let (start, change) = (body.acceleration.start[axis], &body.acceleration.change[axis].0);
        let slope = change[7];
        let (mut once, mut twice) = (0.0, 0.0);
        for k in 1..8 {
            let curve = change[k] - slope * NODES.0[k];
            once += WEIGHTS[k] * curve;
            twice += WEIGHTS[k] * (1.0 - NODES.0[k]) * curve;
        }
        let velocity = body.velocity[axis];
        let gained = length * (0.5 * start + (slope / 6.0 + twice)) + velocity.residual;
        body.position[axis] = body.position[axis].plus(length * velocity.value, length * gained);
        body.velocity[axis] = velocity.plus(length * start, length * (0.5 * slope + once));
    }
}
