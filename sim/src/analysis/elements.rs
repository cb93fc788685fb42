//! Osculating orbital elements about one body.

use reprise_formats::export::in_3d;
use reprise_formats::scenario::Rules;
use reprise_formats::snapshot::Snapshot;

use crate::error::Error;
pub use crate::setup::orbit::Elements;

/// The body that the elements are about.
pub struct Primary {
    body: Snapshot,
    g: f64,
}

impl Primary {
    pub const COLUMNS: [&str; 6] = ["a", "e", "inclination", "node", "periapsis", "anomaly"];

    pub fn new(bodies: &Snapshot, row: usize, rules: &Rules) -> Result<Self, Error> {
        let refused = |reason: &str| Error::Refused(format!("orbital elements {reason}"));
        let gravity = rules.gravity.ok_or_else(|| refused("need a run with [gravity]"))?;
        if bodies.dimensions == 4 {
            return Err(refused("exist in 2 and 3 dimensions only"));
        }
        let mut body = Snapshot::default();
        body.reset(bodies.time, bodies.dimensions);
        body.push_row(bodies, row);
        Ok(Self { body, g: gravity.g })
    }

    /// [`Self::COLUMNS`] for a body at the same instant; none for the primary itself, or without
    /// velocities.
    pub fn elements(&self, bodies: &Snapshot, row: usize) -> Option<[f64; 6]> {
        let relative =
            |of: &[f64], to: &[f64]| [0, 1, 2].map(|axis| in_3d(of)[axis] - in_3d(to)[axis]);
        // A fixed primary does not fall towards the body.
        let mass = self.body.masses[0] + if self.body.fixed[0] { 0.0 } else { bodies.masses[row] };
        let Elements { a, e, inclination, node, periapsis, anomaly } = Elements::of(
            relative(bodies.position(row), self.body.position(0)),
            relative(bodies.velocity(row)?, self.body.velocity(0)?),
            self.g * mass,
        );
        (bodies.ids[row] != self.body.ids[0]).then_some([
            a,
            e,
            inclination,
            node,
            periapsis,
            anomaly,
        ])
    }
}
