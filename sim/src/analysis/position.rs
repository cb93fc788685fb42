//! Where one body is.

use reprise_formats::snapshot::{BodyId, Point, Sample};

/// The position of a body, if it exists. Axes that the scene lacks are 0.
pub(super) fn position_of(state: &dyn Sample, id: BodyId) -> Option<Point> {
    let body = state.body(id)?;
    Some(std::array::from_fn(|axis| body.position(0).get(axis).copied().unwrap_or(0.0)))
}
