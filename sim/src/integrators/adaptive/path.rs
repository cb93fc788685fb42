//! A path during one step, as a polynomial in the fraction of the step, and where it first crosses
//! a surface.

use std::ops::Sub;

use super::radau::POWERS;
use super::state::Body;
use crate::flight::{APPROACHING, ROUND_OFF, TOUCHING};
use crate::math::{Vector, greater};

#[derive(Clone, Copy)]
pub(super) struct Path<const D: usize> {
    /// By power, from the constant one.
    terms: [Vector<D>; 10],
    /// The sums of the absolute coordinates, and of the velocity components times the step: scales
    /// of round-off.
    coordinates: f64,
    speeds: f64,
}

/// What a path is tested against.
#[derive(Clone, Copy)]
pub(super) enum Surface {
    /// A sphere about the origin with this radius, met from outside.
    Outside(f64),
    /// The same, met from inside.
    Inside(f64),
    /// Met where `sign` times the coordinate on `axis` falls to 0.
    Plane { axis: usize, sign: f64 },
}

impl<const D: usize> Path<D> {
    /// The path of a body that was at `start`, with the accelerations that it has at `end`.
    pub fn of(start: &Body<D>, end: &Body<D>, length: f64) -> Self {
        let mut path = Self::straight(start, length);
        for axis in 0..D {
            let change = &end.acceleration.change[axis].0;
            path.terms[2][axis] = 0.5 * end.acceleration.start[axis] * length * length;
            for power in 1..8 {
                let sum = (1..8).fold(0.0, |sum, node| sum + POWERS[node][power] * change[node]);
                path.terms[power + 2][axis] =
                    sum * length * length / ((power + 1) * (power + 2)) as f64;
            }
        }
        path
    }

    pub fn straight(body: &Body<D>, length: f64) -> Self {
        let mut path = Self::point(body.position());
        path.terms[1] = body.velocity() * length;
        path.speeds = path.terms[1].abs_sum();
        path
    }

    pub fn point(position: Vector<D>) -> Self {
        let mut terms = [Vector::ZERO; 10];
        terms[0] = position;
        Self { terms, coordinates: position.abs_sum(), speeds: 0.0 }
    }

    /// The path of what a linear map makes of the position.
    pub fn mapped(&self, map: impl Fn(Vector<D>) -> Vector<D>) -> Self {
        Self { terms: self.terms.map(map), ..*self }
    }

    pub fn position(&self, fraction: f64) -> Vector<D> {
        self.terms.iter().rev().fold(Vector::ZERO, |position, &term| position * fraction + term)
    }

    /// How far the start is beyond the surface; negative if it is clear of it.
    pub fn depth(&self, surface: Surface) -> f64 {
        match surface {
            Surface::Outside(radius) => radius - self.terms[0].norm(),
            Surface::Inside(radius) => self.terms[0].norm() - radius,
            Surface::Plane { axis, sign } => -sign * self.terms[0][axis],
        }
    }

    /// The distance within which the path touches the surface.
    pub fn tolerance(&self, surface: Surface) -> f64 {
        match surface {
            Surface::Outside(radius) | Surface::Inside(radius) => {
                0.5 * (TOUCHING * radius + ROUND_OFF * self.coordinates)
            }
            Surface::Plane { .. } => ROUND_OFF * self.coordinates,
        }
    }

    /// The first fraction, up to `limit`, at which the path touches the surface and moves into it.
    ///
    /// Conservative advancement: a bound on the gap's second derivative gives a stride in which the
    /// gap cannot close. So no contact is passed over, and the strides converge as Newton's do.
    pub fn first_contact(&self, surface: Surface, limit: f64) -> Option<f64> {
        self.first_contact_from(surface, 0.0, limit)
    }

    fn first_contact_from(&self, surface: Surface, mut fraction: f64, limit: f64) -> Option<f64> {
        let curvature = self.curvature_bound(surface);
        // Gaps to a sphere are squared distances.
        let scale = match surface {
            Surface::Outside(radius) | Surface::Inside(radius) => 2.0 * radius,
            Surface::Plane { .. } => 1.0,
        };
        let tolerance = greater(scale * self.tolerance(surface), f64::MIN_POSITIVE);
        let least_rate = 0.5 * scale * APPROACHING * self.speeds;
        while fraction <= limit {
            let (gap, rate) = self.gap(surface, fraction);
            let room = greater(gap, tolerance);
            let root = (rate * rate + 2.0 * curvature * room).sqrt();
            let stride =
                if rate > 0.0 { (rate + root) / curvature } else { 2.0 * room / (root - rate) };
            if rate < -least_rate && (gap <= tolerance || fraction + stride == fraction) {
                return Some(fraction);
            }
            // A stride that is NaN ends the search.
            fraction = greater(fraction + stride, fraction.next_up());
        }
        None
    }

    /// Like [`Self::first_contact`], for a surface of which only a part is there. `clearance` gives how
    /// far a fraction is from that part at least, and 0 or less on it.
    pub fn first_contact_with_part(
        &self,
        surface: Surface,
        limit: f64,
        speed: f64,
        clearance: impl Fn(f64) -> f64,
    ) -> Option<f64> {
        let mut fraction = 0.0;
        loop {
            fraction = self.first_contact_from(surface, fraction, limit)?;
            match clearance(fraction) {
                ..=0.0 => return Some(fraction),
                room => fraction = greater(fraction + room / speed, fraction.next_up()),
            }
        }
    }

    /// The most by which the position can change in a whole step, at its greatest speed.
    pub fn speed_bound(&self) -> f64 {
        (1..self.terms.len()).map(|power| power as f64 * self.terms[power].norm()).sum()
    }

    /// The gap, and its derivative by the fraction.
    fn gap(&self, surface: Surface, fraction: f64) -> (f64, f64) {
        let (mut position, mut velocity) = (Vector::ZERO, Vector::ZERO);
        for &term in self.terms.iter().rev() {
            velocity = velocity * fraction + position;
            position = position * fraction + term;
        }
        let (squared, rate) = (position.norm_squared(), 2.0 * position.dot(velocity));
        match surface {
            Surface::Outside(radius) => (squared - radius * radius, rate),
            Surface::Inside(radius) => (radius * radius - squared, -rate),
            Surface::Plane { axis, sign } => (sign * position[axis], sign * velocity[axis]),
        }
    }

    /// The most by which the gap's derivative can fall in a whole step.
    fn curvature_bound(&self, surface: Surface) -> f64 {
        let (mut distance, mut speed, mut acceleration) = (0.0, 0.0, 0.0);
        for (power, term) in self.terms.iter().enumerate() {
            let power = power as f64;
            let size = match surface {
                Surface::Plane { axis, .. } => term[axis].abs(),
                _ => term.norm(),
            };
            distance += size;
            speed += power * size;
            acceleration += power * (power - 1.0) * size;
        }
        match surface {
            Surface::Outside(_) => 2.0 * distance * acceleration,
            Surface::Inside(_) => 2.0 * (distance * acceleration + speed * speed),
            Surface::Plane { .. } => acceleration,
        }
    }
}

/// One path as seen from another.
impl<const D: usize> Sub for Path<D> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            terms: std::array::from_fn(|power| self.terms[power] - other.terms[power]),
            coordinates: self.coordinates + other.coordinates,
            speeds: self.speeds + other.speeds,
        }
    }
}
