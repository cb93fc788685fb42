//! The conic that a body would follow round its primary alone.

use std::f64::consts::{PI, TAU};

use reprise_formats::export::in_3d;
use reprise_formats::scenario::Rules;
use reprise_formats::snapshot::Snapshot;

use super::elements::Primary;
use crate::math::Vector;

const SEGMENTS: usize = 240;
/// An open or very long orbit is drawn out to this many times the body's present distance.
const REACH: f64 = 40.0;
const OPEN_REACH: f64 = 3.0;

pub struct Conic {
    /// Its row.
    pub primary: usize,
    pub a: f64,
    pub e: f64,
    /// None for an open orbit.
    pub period: Option<f64>,
    /// Measured from the primary.
    pub points: Vec<[f64; 3]>,
}

/// None if no body is as heavy, or it falls straight at its primary.
pub fn conic(bodies: &Snapshot, rules: &Rules, row: usize) -> Option<Conic> {
    let position = |row| Vector(in_3d(bodies.position(row)));
    // By the tide, not the pull: the Sun pulls the Moon harder than the Earth does.
    let tide = |&other: &usize| {
        let distance = (position(other) - position(row)).norm();
        bodies.masses[other] / (distance * distance * distance)
    };
    let is_heavier = |&other: &usize| other != row && bodies.masses[other] >= bodies.masses[row];
    let center = (0..bodies.len()).filter(is_heavier).max_by(|a, b| tide(a).total_cmp(&tide(b)))?;
    let primary = Primary::new(bodies, &[center], rules).ok()?;
    let [a, e, .., anomaly] = primary.elements(bodies, row)?;

    let offset = position(row) - position(center);
    let velocity = Vector(in_3d(bodies.velocity(row)?)) - Vector(in_3d(bodies.velocity(center)?));
    let (distance, anomaly) = (offset.norm(), anomaly.to_radians());
    let outward = offset * (1.0 / distance);
    let across = velocity - outward * velocity.dot(outward);
    let semi_latus = distance * (1.0 + e * libm::cos(anomaly));
    if !(across.norm() > 0.0 && semi_latus > 0.0) {
        return None;
    }
    let farthest = distance * if e < 1.0 { REACH } else { OPEN_REACH };
    let widest = libm::acos(((semi_latus / farthest - 1.0) / e).clamp(-1.0, 1.0));
    let point = |step: usize| {
        let share = 2.0 * step as f64 / SEGMENTS as f64 - 1.0;
        // The sine crowds the points towards the far end, where an angle covers most ground.
        let angle = widest * libm::sin(share * PI / 2.0);
        let (sine, cosine) = libm::sincos(angle - anomaly);
        let direction = outward * cosine + across * (sine / across.norm());
        (direction * (semi_latus / (1.0 + e * libm::cos(angle)))).0
    };
    let period = (e < 1.0).then(|| TAU * (a * a * a / primary.mu(bodies.masses[row])).sqrt());
    Some(Conic { primary: center, a, e, period, points: (0..=SEGMENTS).map(point).collect() })
}
