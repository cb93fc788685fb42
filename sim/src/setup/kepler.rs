//! Places on a conic, in its own plane with the periapsis along x.

use libm::{cos, cosh, sin, sincos, sinh};
use reprise_formats::scenario::Anomaly;

use crate::math::Vector;

/// Position and velocity on the conic with periapsis distance `q` and eccentricity `e`.
pub(super) fn state_in_plane(q: f64, e: f64, anomaly: Anomaly, mu: f64) -> [Vector<3>; 2] {
    let p = q * (1.0 + e);
    match anomaly {
        Anomaly::True(degrees) => {
            let (sin, cos) = sincos(degrees.to_radians());
            let position = Vector([cos, sin, 0.0]) * (p / (1.0 + e * cos));
            [position, Vector([-sin, e + cos, 0.0]) * (mu / p).sqrt()]
        }
        // Not by way of the true anomaly: far out, `1 + e cos f` cancels.
        Anomaly::Mean(degrees) => {
            let [g0, g1, g2] = universal_functions(q, e, degrees);
            let position = Vector([q - g2, p.sqrt() * g1, 0.0]);
            [position, Vector([-g1, p.sqrt() * g0, 0.0]) * (mu.sqrt() / (q + e * g2))]
        }
    }
}

/// For an ellipse `cos E`, `sqrt(a) sin E` and `a (1 - cos E)`, and their like for the other conics.
fn universal_functions(q: f64, e: f64, mean_anomaly: f64) -> [f64; 3] {
    if e == 1.0 {
        // Barker's equation, for the tangent of half the true anomaly.
        let d = solve(mean_anomaly.to_radians(), |d| d + d * d * d / 3.0);
        return [1.0, (2.0 * q).sqrt() * d, q * d * d];
    }
    let a = q / (1.0 - e).abs();
    let (cosine, sine, half_sine) = if e < 1.0 {
        let mean = libm::remainder(mean_anomaly, 360.0).to_radians();
        let x = solve(mean, |x| (1.0 - e) * x + e * beyond_linear(x, -1.0));
        (cos(x), sin(x), sin(0.5 * x))
    } else {
        let x = solve(mean_anomaly.to_radians(), |x| (e - 1.0) * x + e * beyond_linear(x, 1.0));
        (cosh(x), sinh(x), sinh(0.5 * x))
    };
    [cosine, a.sqrt() * sine, 2.0 * a * half_sine * half_sine]
}

/// `x - sin x` for a `sign` of -1, and `sinh x - x` for 1. The series keeps the digits that Kepler's
/// equation needs near a parabola.
fn beyond_linear(x: f64, sign: f64) -> f64 {
    if x > 1.0 {
        return if sign < 0.0 { x - sin(x) } else { sinh(x) - x };
    }
    let term = |sum, n: u8| 1.0 + sign * x * x * sum / f64::from(2 * n) / f64::from(2 * n + 1);
    x * x * x / 6.0 * (2..=9).rev().fold(1.0, term)
}

/// Inverts an odd function that rises. Halving the bits cannot fail, and ends within 64 rounds.
fn solve(value: f64, function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0u64, f64::MAX.to_bits());
    while low < high {
        let middle = low.midpoint(high);
        if function(f64::from_bits(middle)) < value.abs() {
            low = middle + 1
        } else {
            high = middle
        }
    }
    f64::from_bits(low).copysign(value)
}
