//! Lines between the pairs that act on each other most strongly.

use reprise_sim::analysis::pair_forces::{PairForce, strongest};

use super::frame::{Frame, to_world};
use super::geometry::Line;
use super::projection::BodyProjection;

const MAX_LINES: usize = 12_000;

/// Blue for attraction and red for repulsion, more opaque for a stronger force.
pub fn force_lines(frame: &Frame, projection: &BodyProjection) -> Vec<Line> {
    let bodies = &*frame.bodies;
    let visible: Vec<usize> =
        (0..bodies.len()).filter(|&row| projection.ball(bodies, row).is_some()).collect();
    let pairs = strongest(bodies, &frame.rules, &visible, MAX_LINES);
    let count = pairs.len() as f64;
    let max_opacity = (2500.0 / count.sqrt()).clamp(55.0, 230.0);
    let line = |(rank, &PairForce { rows, force }): (usize, &PairForce)| {
        let opacity = (max_opacity * (0.15 + 0.85 * ((rank + 1) as f64 / count).powi(3))) as u8;
        let color = if force > 0.0 { [110, 200, 255, opacity] } else { [255, 110, 100, opacity] };
        let [from, to] = rows.map(|row| projection.place(to_world(bodies.position(row))));
        Line { from, to, color, width: 1.0 }
    };
    pairs.iter().enumerate().map(line).collect()
}
