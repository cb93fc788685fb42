//! Kepler's equation in universal variables, for any orbit and any length of time.

use std::f64::consts::TAU;

use crate::math::lesser;

/// Enough for bisection alone to end.
const MAX_ITERATIONS: usize = 200;

/// An orbit, in the terms of `kepler.rs`.
pub(super) struct Conic {
    pub distance: f64,
    pub eta: f64,
    pub beta: f64,
    pub mu: f64,
}

impl Conic {
    /// Stiefel's `G1`, `G2` and `G3` after `duration`, less whole periods.
    pub fn functions_after(&self, duration: f64) -> [f64; 3] {
        let Self { distance, eta, beta, mu } = *self;
        let root = beta.abs().sqrt();
        let duration =
            if beta > 0.0 { libm::fmod(duration, TAU * mu / (beta * root)) } else { duration };
        let (mut low, mut high) = (0.0, f64::INFINITY);
        let mut x = lesser(duration / distance, 1.0 / root);
        for _ in 0..MAX_ITERATIONS {
            let [g1, g2, g3] = self.functions_at(x);
            let excess = (distance * g1 + eta * g2 + mu * g3) - duration;
            // A time that has overflowed is too late as well.
            *(if excess < 0.0 { &mut low } else { &mut high }) = x;
            let newton = x - excess / (distance + eta * g1 + (mu - beta * distance) * g2);
            if newton == x || !(x + beta).is_finite() || high - low <= 2.0 * f64::EPSILON * x {
                break;
            }
            // Far up an exponential, Newton's steps are short and bisection is faster.
            let is_useful =
                low < newton && newton < lesser(high, 2.0 * x) && excess < 4.0 * duration;
            x = if is_useful { newton } else { lesser(0.5 * (low + high), 2.0 * x) };
        }
        self.functions_at(x)
    }

    fn functions_at(&self, x: f64) -> [f64; 3] {
        let (beta, z) = (self.beta, self.beta * x * x);
        if z.abs() <= 4.0 {
            let series = |order: f64| {
                let terms = (1..=12).rev().map(|term| order + 2.0 * f64::from(term));
                terms.fold(1.0, |sum, n| 1.0 - z * sum / ((n - 1.0) * n))
            };
            let g3 = x * x * x * series(3.0) / 6.0;
            return [x - beta * g3, x * x * series(2.0) / 2.0, g3];
        }
        let root = beta.abs().sqrt();
        let sine = if beta > 0.0 { libm::sin } else { libm::sinh };
        let (g1, half) = (sine(root * x) / root, sine(0.5 * root * x) / root);
        [g1, 2.0 * half * half, (x - g1) / beta]
    }
}
