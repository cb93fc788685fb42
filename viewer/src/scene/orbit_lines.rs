//! The conics that the heaviest bodies are on.

use macroquad::math::DVec3;
use reprise_sim::analysis::conic::conic;

use super::frame::{Frame, to_world};
use super::geometry::Line;
use super::projection::BodyProjection;

const MAX_ORBITS: usize = 50;
const OPACITY: u8 = 130;

pub fn orbit_lines(frame: &Frame, projection: &BodyProjection) -> Vec<Line> {
    let (bodies, mut lines) = (&*frame.bodies, Vec::new());
    let mut rows: Vec<usize> = (0..bodies.len()).filter(|&row| !bodies.fixed[row]).collect();
    rows.sort_by(|&a, &b| bodies.masses[b].total_cmp(&bodies.masses[a]));
    for &row in rows.iter().take(MAX_ORBITS) {
        let Some(conic) = conic(bodies, &frame.rules, row) else { continue };
        let species = frame.rules.species.get(bodies.species[row].index());
        let [red, green, blue] = species.map_or([255; 3], |species| species.color);
        let primary = to_world(bodies.position(conic.primary));
        lines.extend(conic.points.windows(2).map(|pair| {
            let [from, to] = [0, 1].map(|end| projection.place(primary + DVec3::from(pair[end])));
            Line { from, to, color: [red, green, blue, OPACITY], width: 1.2 }
        }));
    }
    lines
}
