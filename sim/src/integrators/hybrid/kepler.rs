//! The drift: every body follows its Kepler orbit about the star, one body a lane.
//!
//! With the universal anomaly `x`, the time is `r x + eta G2 + zeta G3`. The `G` are Stiefel's
//! functions, `eta = q.u`, `beta = 2 mu / r - u.u` and `zeta = mu - beta r`. A lane's result does
//! not depend on the others: one that has converged only repeats its last pass.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::orbits::{Block, PREFETCHED, Star};
use super::universal::Conic;
use crate::math::{Lanes, set_bits};

/// Up to this `|beta x^2|`, eight terms of Stumpff's series are exact to round-off.
const LONGEST_ARC: f64 = 0.5;

/// A correction whose square, relative to the orbit's scales, is under this leaves no error.
const SMALL_CORRECTION: f64 = 1.0 / (1 << 27) as f64;

/// The first pass is enough for all but eccentric orbits near the star.
const PASSES: usize = 3;

/// The series of Stumpff's `c2` and `c3`.
const C2: [f64; 8] = stumpff_series(2);
const C3: [f64; 8] = stumpff_series(3);

const fn stumpff_series(order: u64) -> [f64; 8] {
    let (mut terms, mut factorial, mut power) = ([0.0; 8], if order == 2 { 2 } else { 6 }, 0);
    while power < 8 {
        terms[power as usize] = if power % 2 == 0 { 1.0 } else { -1.0 } / factorial as f64;
        power += 1;
        factorial *= (order + 2 * power - 1) * (order + 2 * power);
    }
    terms
}

/// Kicks the bodies by their perturbations for `kick`, and then moves them for `duration`.
#[inline(never)]
pub(super) fn kick_and_drift<const D: usize>(
    level: Level,
    blocks: &mut [Block<D>],
    star: Star,
    [kick, duration]: [f64; 2],
) {
    dispatch!(level, simd => for number in 0..blocks.len() {
        blocks.get(number + PREFETCHED).into_iter().for_each(Block::prefetch);
        drift_block(simd, &mut blocks[number], star, kick, duration);
    });
}

#[inline(always)]
pub(super) fn drift_block<S: Simd, const D: usize>(
    simd: S,
    block: &mut Block<D>,
    star: Star,
    kick: f64,
    duration: f64,
) {
    let position = block.position.load(simd);
    let velocity = block.kicked(simd, kick);
    let (distance, inverse) = (block.distance.load(simd), block.inverse_distance.load(simd));
    let mu = block.mu(simd, star);
    let depth = mu * inverse;
    let (eta, beta) = (position.dot(velocity), (depth + depth) - velocity.norm_squared());
    let zeta = mu - beta * distance;

    let mut x = first_guess(inverse * duration, inverse, eta, zeta, beta);
    let mut pass = 1;
    let (g1, g2) = loop {
        let square = x * x;
        let z = beta * square;
        let (g2, g3) = (square * polynomial(&C2, z), (square * x) * polynomial(&C3, z));
        let (g0, g1) = (-(beta * g2) + 1.0, x - beta * g3);
        let rest = (-(distance * x) + duration) - (eta * g2 + zeta * g3);
        let there = (distance + zeta * g2) + eta * g1;
        let inverse = f64x8::splat(simd, 1.0) / there;

        // The series of the first guess, about this point and to the third order.
        let (w, a) = (rest * inverse, ((eta * g0 + zeta * g1) * 0.5) * inverse);
        let (b, square) = (((mu - beta * there) * (1.0 / 6.0)) * inverse, w * w);
        let correction = (w - square * a) + (square * w) * ((a + a) * a - b);
        let size = square * (a * a + (b.abs() + beta.abs()));

        // Taylor's series. Each function is the derivative of the next, and `-beta G1` that of `G0`.
        let (square, half_beta) = (correction * correction, beta * -0.5);
        let (sixth_beta, half_g0) = (beta * (-1.0 / 6.0), g0 * 0.5);
        let found = (
            g1 + (correction * g0 + square * (half_beta * g1 + correction * (sixth_beta * g0))),
            g2 + (correction * g1 + square * (half_g0 + correction * (sixth_beta * g1))),
        );

        let has_converged = size.simd_lt(SMALL_CORRECTION) & z.abs().simd_le(LONGEST_ARC);
        let unsolved = block.occupied() & !(has_converged.to_bitmask() as u8);
        if unsolved == 0 {
            break found;
        }
        if pass == PASSES {
            let mut lanes = [Lanes::default(); 6];
            for (lanes, values) in lanes.iter_mut().zip([found.0, found.1, distance, eta, beta, mu])
            {
                lanes.store(values);
            }
            solve_one_by_one(&mut lanes, unsolved, duration);
            break (lanes[0].load(simd), lanes[1].load(simd));
        }
        x = has_converged.select(x, x + correction);
        pass += 1;
    };

    // Gauss's f and g, less 1 where they are near it. `g` follows from the anomaly, not from the
    // time, so that an error in the anomaly leaves the body on its orbit.
    let moved = position + (position * -(depth * g2) + velocity * (distance * g1 + eta * g2));
    let new_distance = moved.norm_squared().sqrt();
    let new_inverse = f64x8::splat(simd, 1.0) / new_distance;
    block.position.store(moved);
    block.distance.store(new_distance);
    block.inverse_distance.store(new_inverse);
    block.velocity.store(velocity - (position * (depth * g1) + velocity * (mu * g2)) * new_inverse);
}

/// The anomaly after a time of `w` times the distance, by reverting Kepler's equation to the fifth
/// order.
#[inline(always)]
fn first_guess<S: Simd>(
    w: f64x8<S>,
    inverse: f64x8<S>,
    eta: f64x8<S>,
    zeta: f64x8<S>,
    beta: f64x8<S>,
) -> f64x8<S> {
    let square = w * w;
    let a = (eta * (inverse * 0.5)) * w;
    let (b, z, aa) = ((zeta * (inverse * (1.0 / 6.0))) * square, beta * square, a * a);
    let even = b * ((b * 3.0 - 1.0) + z * 0.05) + aa * ((aa * 14.0 + 2.0) - (b * 21.0 + z * 0.5));
    let odd = (b * 5.0 - 1.0) + (z * (1.0 / 12.0) - aa * 5.0);
    (w + (w * a) * odd) + w * even
}

/// By Estrin's scheme, whose chain of operations is short.
#[inline(always)]
fn polynomial<S: Simd>(terms: &[f64; 8], z: f64x8<S>) -> f64x8<S> {
    let square = z * z;
    let low = z * terms[1] + square * (z * terms[3] + terms[2]);
    let high = (z * terms[5] + terms[4]) + square * (z * terms[7] + terms[6]);
    (low + (square * square) * high) + terms[0]
}

#[cold]
#[inline(never)]
fn solve_one_by_one([g1, g2, distance, eta, beta, mu]: &mut [Lanes; 6], lanes: u8, duration: f64) {
    for lane in set_bits(lanes) {
        let [distance, eta, beta, mu] = [&distance, &eta, &beta, &mu].map(|lanes| lanes.0[lane]);
        [g1.0[lane], g2.0[lane], _] = Conic { distance, eta, beta, mu }.functions_after(duration);
    }
}
