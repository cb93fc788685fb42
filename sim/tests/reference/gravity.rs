//! The direct sum of gravity, one pair at a time.

use reprise_formats::scenario::Rules;
use reprise_formats::snapshot::{Point, Snapshot};

/// `a_i = g * sum m_j d / (|d|^2 + eps^2)^1.5` over the other bodies with mass, in id order.
pub fn accelerations(rules: &Rules, bodies: &Snapshot) -> Vec<Point> {
    let mut accelerations = vec![Point::default(); bodies.len()];
    let Some(gravity) = rules.gravity else { return accelerations };
    for i in (0..bodies.len()).filter(|&i| !bodies.fixed[i]) {
        let mut sum = Point::default();
        for j in (0..bodies.len()).filter(|&j| j != i && bodies.masses[j] > 0.0) {
            let mut d = Point::default();
            let mut squared = 0.0;
            for axis in 0..bodies.dimensions {
                d[axis] = bodies.position(j)[axis] - bodies.position(i)[axis];
                squared += d[axis] * d[axis];
            }
            squared += gravity.softening * gravity.softening;
            let inverse_cube = 1.0 / (squared * squared.sqrt());
            for axis in 0..bodies.dimensions {
                sum[axis] += d[axis] * (bodies.masses[j] * inverse_cube);
            }
        }
        accelerations[i] = sum.map(|component| component * gravity.g);
    }
    accelerations
}
