//! The osculating orbit of one body.

use std::f64::consts::{PI, TAU};

use reprise_formats::export::in_3d;
use reprise_formats::scenario::Rules;
use reprise_formats::snapshot::{BodyId, Snapshot};
use reprise_formats::units::Dimension;

use super::chart::{Axis, Chart, Series, Style};
use crate::analysis::elements::Primary;
use crate::math::Vector;

const SEGMENTS: usize = 240;
/// An open or very long orbit is drawn out to this many times the body's present distance.
const REACH: f64 = 40.0;
const OPEN_REACH: f64 = 3.0;

/// The conic that a body would follow round its primary alone, in the xy plane with the primary at
/// the origin, and that primary. None if no body is as heavy, or it falls straight at it.
pub fn orbit(bodies: &Snapshot, rules: &Rules, id: BodyId) -> Option<(Chart, BodyId)> {
    let (row, position) = (bodies.row_of(id)?, |row| Vector(in_3d(bodies.position(row))));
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
        let [x, y, _] = (direction * (semi_latus / (1.0 + e * libm::cos(angle)))).0;
        [x, y]
    };
    let marker = |name, row: usize, place| Series {
        color: rules.species.get(bodies.species[row].index()).map(|species| species.color),
        points: vec![place],
        ..Series::new(name, Style::Markers)
    };
    let length = |name| Axis { name, dimension: Dimension::LENGTH };
    let mut notes = vec![(length("a"), a), (Axis { name: "e", dimension: Dimension::NUMBER }, e)];
    if e < 1.0 {
        let mu = primary.mu(bodies.masses[row]);
        notes.push((Axis { name: "period", ..Axis::TIME }, TAU * (a * a * a / mu).sqrt()));
    }
    let series = vec![
        Series { points: (0..=SEGMENTS).map(point).collect(), ..Series::new("y", Style::Line) },
        marker("primary", center, [0.0; 2]),
        marker("body", row, [offset.0[0], offset.0[1]]),
    ];
    let chart = Chart { x: length("x"), y: length("y"), series, least_reach: 0.0, notes };
    Some((chart, bodies.ids[center]))
}
