//! The osculating orbit of one body.

use reprise_formats::scenario::Rules;
use reprise_formats::snapshot::{BodyId, Snapshot};
use reprise_formats::units::Dimension;

use super::chart::{Axis, Chart, Series, Style};
use crate::analysis::conic::{Conic, conic};

/// A body's [`conic`] in the xy plane with the primary at the origin, and that primary.
pub fn orbit(bodies: &Snapshot, rules: &Rules, id: BodyId) -> Option<(Chart, BodyId)> {
    let row = bodies.row_of(id)?;
    let Conic { primary: center, a, e, period, points } = conic(bodies, rules, row)?;
    let offset = [0, 1].map(|axis| bodies.position(row)[axis] - bodies.position(center)[axis]);
    let points = points.into_iter().map(|[x, y, _]| [x, y]).collect();
    let marker = |name, row: usize, place| Series {
        color: rules.species.get(bodies.species[row].index()).map(|species| species.color),
        points: vec![place],
        ..Series::new(name, Style::Markers)
    };
    let length = |name| Axis { name, dimension: Dimension::LENGTH };
    let mut notes = vec![(length("a"), a), (Axis { name: "e", dimension: Dimension::NUMBER }, e)];
    notes.extend(period.map(|period| (Axis { name: "period", ..Axis::TIME }, period)));
    let series = vec![
        Series { points, ..Series::new("y", Style::Line) },
        marker("primary", center, [0.0; 2]),
        marker("body", row, offset),
    ];
    let chart = Chart { x: length("x"), y: length("y"), series, least_reach: 0.0, notes };
    Some((chart, bodies.ids[center]))
}
