//! One step: guess the accelerations at the nodes, move along them, and repeat until they settle.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::accelerations::{Laws, Paths};
use super::radau::{AtNodes, DRIFT, NODES, WEIGHTS, combine, extrapolation};
use super::state::Body;
use crate::math::greater;

/// Each round gains two or three digits. Only forces that cancel to round-off take this many.
const MAX_ROUNDS: u64 = 12;

/// Memory for taking steps.
pub(super) struct Stepper<const D: usize> {
    /// The relative change of an acceleration at which it has settled.
    settled: f64,
    shifts: Vec<[AtNodes; D]>,
    pulls: Vec<[AtNodes; D]>,
}

impl<const D: usize> Stepper<D> {
    pub fn new(count: usize, tolerance: f64) -> Self {
        let zeros = vec![[AtNodes::default(); D]; count];
        let settled = (1e3 * tolerance * tolerance).clamp(8.0 * f64::EPSILON, 1e-6);
        Self { settled, shifts: zeros.clone(), pulls: zeros }
    }

    /// Moves the bodies on by `length`, which is `ratio` times their last step. Returns the rounds.
    #[inline(always)]
    pub fn step<S: Simd>(
        &mut self,
        simd: S,
        laws: &Laws<D>,
        bodies: &mut [Body<D>],
        length: f64,
        ratio: f64,
    ) -> u64 {
        guess(simd, bodies, ratio);
        let mut rounds = 0;
        while rounds < MAX_ROUNDS {
            rounds += 1;
            self.find_shifts(simd, bodies, length);
            Paths { laws, bodies, shifts: &self.shifts }.pulls(simd, &mut self.pulls);
            if self.take_pulls(simd, laws, bodies) {
                break;
            }
        }
        bodies.iter_mut().filter(|body| body.moves).for_each(|body| finish(body, length));
        rounds
    }

    #[inline(always)]
    fn find_shifts<S: Simd>(&mut self, simd: S, bodies: &[Body<D>], length: f64) {
        let times = NODES.load(simd) * length;
        for (shift, body) in self.shifts.iter_mut().zip(bodies) {
            for axis in 0..D {
                let bend =
                    combine(simd, &DRIFT, &body.acceleration.change[axis]) * (length * length);
                let velocity =
                    times * (0.5 * body.acceleration.start[axis]) + body.velocity[axis].value;
                shift[axis].store(times * velocity + (bend + body.position[axis].rest));
            }
        }
    }

    /// Returns whether every acceleration has settled.
    #[inline(always)]
    fn take_pulls<S: Simd>(&self, simd: S, laws: &Laws<D>, bodies: &mut [Body<D>]) -> bool {
        let mut has_settled = true;
        for (body, pull) in bodies.iter_mut().zip(&self.pulls).filter(|(body, _)| body.moves) {
            let course = &mut body.acceleration;
            let (mut difference, mut size) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
            for axis in 0..D {
                let acceleration = pull[axis].load(simd) * laws.g + laws.field[axis];
                let start = pull[axis].0[0] * laws.g + laws.field[axis];
                let change = acceleration - start;
                difference += ((change - course.change[axis].load(simd))
                    + (start - course.start[axis]))
                    .abs();
                size += acceleration.abs();
                course.start[axis] = start;
                course.change[axis].store(change);
            }
            let limit = greater(size[0], size[7]) * self.settled;
            has_settled &= !difference.simd_gt(limit).any_true();
        }
        has_settled
    }
}

/// Carries the last step's accelerations on into the next.
#[inline(always)]
fn guess<S: Simd, const D: usize>(simd: S, bodies: &mut [Body<D>], ratio: f64) {
    let basis = extrapolation(simd, ratio);
    for body in bodies {
        let course = &mut body.acceleration;
        for axis in 0..D {
            let change = combine(simd, &basis, &course.change[axis]);
            course.start[axis] += change[0];
            course.change[axis].store(change - change[0]);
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
        let gained = length * (0.5 * start + (slope / 6.0 + twice)) + velocity.rest;
        body.position[axis] = body.position[axis].plus(length * velocity.value, length * gained);
        body.velocity[axis] = velocity.plus(length * start, length * (0.5 * slope + once));
    }
}
