//! When a path crosses a sphere whose radius changes at a steady rate.

use super::roots::first_crossing_where;
use super::{Vector, greater};

/// A path as seen from the sphere's centre.
#[derive(Clone, Copy)]
pub(crate) struct Passage<const D: usize> {
    pub position: Vector<D>,
    pub velocity: Vector<D>,
    pub acceleration: Vector<D>,
    pub radius: f64,
    /// What the radius gains in a unit of time.
    pub growth: f64,
    /// 1 for a path that comes from outside, and -1 for one from inside.
    pub side: f64,
    /// The path touches if the squares of its distance and the radius differ by at most this.
    pub tolerance: f64,
    /// A touching path crosses if half that difference falls faster than this.
    pub least_rate: f64,
}

impl<const D: usize> Passage<D> {
    /// The first delay that is accepted, and at which the path is on or past the sphere and goes on.
    pub fn delay(&self, accept: impl Fn(f64) -> bool) -> Option<f64> {
        let Self { position: d, velocity: v, radius, growth, side, .. } = *self;
        let (gap, rate) =
            (side * (d.dot(d) - radius * radius), side * (d.dot(v) - radius * growth));
        let touches = gap <= self.tolerance;
        if touches && rate < -self.least_rate && accept(0.0) {
            return Some(0.0);
        }
        if self.acceleration != Vector::ZERO {
            return self.delay_on_parabola(accept);
        }
        // This form does not cancel when the path starts far away.
        let miss = if v.dot(v) > 0.0 { d - v * (d.dot(v) / v.dot(v)) } else { d };
        let discriminant = v.dot(v) * (radius * radius - miss.dot(miss))
            + growth * (growth * d.dot(d) - 2.0 * radius * d.dot(v));
        let bend = side * (v.dot(v) - growth * growth);
        let delay = if !touches && rate < 0.0 {
            (discriminant > 0.0).then(|| gap / (discriminant.sqrt() - rate))
        } else {
            // Surfaces that part exactly as fast as they grow must not meet by round-off.
            let overtakes = bend < -1e-12 * growth * growth;
            overtakes.then(|| greater(0.0, (rate + greater(0.0, discriminant).sqrt()) / -bend))
        };
        delay.filter(|&delay| accept(delay))
    }

    fn delay_on_parabola(&self, accept: impl Fn(f64) -> bool) -> Option<f64> {
        let Self { position: d, velocity: v, acceleration: a, radius, growth, side, .. } = *self;
        let gap = |delay: f64| {
            let (d, v, radius) =
                (d + (v + a * (0.5 * delay)) * delay, v + a * delay, radius + growth * delay);
            let value = 0.5 * (d.dot(d) - radius * radius);
            [value, d.dot(v) - radius * growth, v.dot(v) + d.dot(a) - growth * growth]
                .map(|it| side * it)
        };
        // The roots of the second derivative, or NaN.
        let vertex = -v.dot(a) / a.dot(a);
        let half_width =
            (vertex * vertex - (v.dot(v) + d.dot(a) - growth * growth) / (1.5 * a.dot(a))).sqrt();
        // After half this time the acceleration has taken the path outside for good.
        let speed = v.norm() + growth.abs();
        let end = 2.0 * (speed + (speed * speed + 2.0 * a.norm() * (d.norm() + radius)).sqrt())
            / a.norm();
        first_crossing_where(gap, [vertex - half_width, vertex + half_width], end, accept)
    }
}
