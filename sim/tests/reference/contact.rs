//! When spheres and walls touch, as docs/physics.md defines it.

use super::geometry::{Passage, delay_to_close_gap};
use super::roots::first_crossing;
use super::vector::Vector;

/// 2^-50 and 2^-48.
const ROUND_OFF: f64 = 8.881_784_197_001_252e-16;
const APPROACHING: f64 = 3.552_713_678_800_501e-15;

/// One sphere's path as seen from another.
#[derive(Clone, Copy)]
pub struct Path<const D: usize> {
    pub d: Vector<D>,
    pub v: Vector<D>,
    pub a: Vector<D>,
    /// The share by which the contact distance grows in a unit of time.
    pub growth: f64,
    /// The sums of both spheres' absolute coordinates, and of their velocity components.
    pub coordinates: f64,
    pub speeds: f64,
}

impl<const D: usize> Path<D> {
    fn at(&self, t: f64) -> (Vector<D>, Vector<D>) {
        (self.d + (self.v + self.a * (0.5 * t)) * t, self.v + self.a * t)
    }

    fn tolerance(&self, s: f64) -> f64 {
        s * (1e-13 * s + ROUND_OFF * self.coordinates)
    }

    fn discriminant(&self, s: f64) -> f64 {
        let Self { d, v, .. } = *self;
        v.dot(v) * (s * s - (d - v * (d.dot(v) / v.dot(v))).norm_squared())
    }

    fn on_parabola(&self, s: f64, side: f64) -> Option<f64> {
        let Self { d, v, a, .. } = *self;
        let gap = |t| {
            let (d, v) = self.at(t);
            [side * (0.5 * (d.dot(d) - s * s)), side * d.dot(v), side * (v.dot(v) + d.dot(a))]
        };
        let vertex = -v.dot(a) / a.dot(a);
        let half_width = (vertex * vertex - (v.dot(v) + d.dot(a)) / (1.5 * a.dot(a))).sqrt();
        let end = 2.0 * (v.norm() + (v.dot(v) + 2.0 * a.norm() * (d.norm() + s)).sqrt()) / a.norm();
        first_crossing(gap, [vertex - half_width, vertex + half_width], end)
    }

    fn while_growing(&self, s: f64, side: f64) -> Option<f64> {
        let Self { d: position, v: velocity, a: acceleration, .. } = *self;
        let (growth, tolerance) = (s * self.growth, self.tolerance(s));
        let least_rate = APPROACHING * s * (self.speeds + growth.abs());
        Passage { position, velocity, acceleration, radius: s, growth, side, tolerance, least_rate }
            .delay(|_| true)
    }

    fn enter(&self, s: f64) -> Option<f64> {
        if self.growth != 0.0 {
            return self.while_growing(s, 1.0);
        }
        let (gap, b) = (self.d.dot(self.d) - s * s, self.d.dot(self.v));
        let touches = gap <= self.tolerance(s);
        if touches && b < -APPROACHING * s * self.speeds {
            Some(0.0)
        } else if self.a != Vector::ZERO {
            self.on_parabola(s, 1.0)
        } else if !touches && b < 0.0 && self.discriminant(s) > 0.0 {
            Some(gap / (self.discriminant(s).sqrt() - b))
        } else {
            None
        }
    }

    pub fn bounce(&self, s: f64, rest_speed: f64) -> Option<f64> {
        let t = self.enter(s)?;
        let (d, v) = self.at(t);
        let (spread, reached) = (s * self.growth, s + s * self.growth * t);
        if rest_speed > 0.0 && reached * spread - d.dot(v) < 2.0 * rest_speed * reached {
            self.enter(0.999 * s)
        } else {
            Some(t)
        }
    }

    pub fn touch(&self, s: f64) -> Option<f64> {
        if s * s - self.d.dot(self.d) > self.tolerance(s) { Some(0.0) } else { self.enter(s) }
    }

    pub fn leave(&self, s: f64) -> Option<f64> {
        if self.growth != 0.0 {
            return self.while_growing(s, -1.0);
        }
        let (gap, b) = (s * s - self.d.dot(self.d), self.d.dot(self.v));
        if gap <= self.tolerance(s) && b > 0.0 {
            Some(0.0)
        } else if self.a != Vector::ZERO {
            self.on_parabola(s, -1.0)
        } else if self.v == Vector::ZERO {
            None
        } else {
            let root = if self.discriminant(s) > 0.0 { self.discriminant(s).sqrt() } else { 0.0 };
            Some(if b > 0.0 { gap / (root + b) } else { (root - b) / self.v.dot(self.v) })
        }
    }

    /// The path to every periodic image that it could come within `s` of in the next `span`.
    pub fn images(&self, period: Vector<D>, s: f64, span: f64) -> Vec<(Vector<D>, Self)> {
        let mut shifts = vec![Vector::<D>::ZERO];
        for axis in (0..D).filter(|&axis| period[axis] > 0.0) {
            let ends = [self.d[axis], self.d[axis] + self.v[axis] * span];
            let [low, high] = if ends[0] < ends[1] { ends } else { [ends[1], ends[0]] };
            let margin =
                1.01 * s * (1.0 + self.growth * span) + 0.5 * self.a[axis].abs() * span * span;
            let range = ((low - margin) / period[axis]).ceil() as i64
                ..=((high + margin) / period[axis]).floor() as i64;
            let with = |k: i64, mut shift: Vector<D>| {
                shift[axis] = k as f64 * period[axis];
                shift
            };
            shifts = range.flat_map(|k| shifts.iter().map(move |&shift| with(k, shift))).collect();
        }
        shifts.into_iter().map(|shift| (shift, Self { d: self.d - shift, ..*self })).collect()
    }
}

/// The delay until a flat wall that is `gap` away, with `speed` and `acceleration` towards it.
pub fn flat_wall(gap: f64, speed: f64, acceleration: f64, walls: [f64; 2]) -> Option<f64> {
    let gap = snapped(gap, walls);
    let discriminant = speed * speed + 2.0 * acceleration * gap;
    if acceleration == 0.0 {
        (speed > 0.0).then(|| gap / speed)
    } else if speed > 0.0 && discriminant > 0.0 {
        Some(2.0 * gap / (speed + discriminant.sqrt()))
    } else {
        (acceleration > 0.0).then(|| (discriminant.sqrt() - speed) / acceleration)
    }
}

/// The same for a body whose radius gains `growth` in a unit of time.
pub fn flat_wall_while_growing(
    [gap, speed, acceleration]: [f64; 3],
    growth: f64,
    walls: [f64; 2],
) -> Option<f64> {
    let speed = if (speed + growth).abs() > 1e-12 * growth { speed + growth } else { 0.0 };
    Some(delay_to_close_gap(snapped(gap, walls), speed, acceleration))
}

fn snapped(gap: f64, walls: [f64; 2]) -> f64 {
    if gap <= ROUND_OFF * (walls[0].abs() + walls[1].abs()) { 0.0 } else { gap }
}
