//! Osculating orbital elements about one body, or about the barycentre of several.

use reprise_formats::export::in_3d;
use reprise_formats::scenario::Rules;
use reprise_formats::snapshot::{BodyId, Snapshot};

use crate::error::Error;
use crate::math::Vector;
use crate::setup::orbit::Barycenter;
pub use crate::setup::orbit::Elements;

/// What the elements are about.
pub struct Primary {
    ids: Vec<BodyId>,
    center: Barycenter<3>,
    g: f64,
}

impl Primary {
    pub const COLUMNS: [&str; 6] = ["a", "e", "inclination", "node", "periapsis", "anomaly"];

    /// The bodies in these rows of an exact state.
    pub fn new(bodies: &Snapshot, rows: &[usize], rules: &Rules) -> Result<Self, Error> {
        let refused = |reason: &str| Error::Refused(format!("orbital elements {reason}"));
        let gravity = rules.gravity.ok_or_else(|| refused("need a run with [gravity]"))?;
        if bodies.dimensions == 4 {
            return Err(refused("exist in 2 and 3 dimensions only"));
        }
        if (1..rows.len()).any(|index| rows[..index].contains(&rows[index])) {
            return Err(refused("cannot be about a barycentre that has a body twice"));
        }
        let members: Option<Vec<_>> = rows.iter().map(|&row| point_mass(bodies, row)).collect();
        let center = Barycenter::of(&members.ok_or_else(|| refused("need velocities"))?)
            .ok_or_else(|| refused("cannot be about the barycentre of bodies without mass"))?;
        Ok(Self { ids: rows.iter().map(|&row| bodies.ids[row]).collect(), center, g: gravity.g })
    }

    /// [`Self::COLUMNS`] for a body at the same instant; none for a part of the primary.
    pub fn elements(&self, bodies: &Snapshot, row: usize) -> Option<[f64; 6]> {
        let body = point_mass(bodies, row).filter(|_| !self.ids.contains(&bodies.ids[row]))?;
        let Elements { a, e, inclination, node, periapsis, anomaly } = Elements::of(
            (body.position - self.center.position).0,
            (body.velocity - self.center.velocity).0,
            self.mu(body.mass),
        );
        Some([a, e, inclination, node, periapsis, anomaly])
    }

    /// The gravitational parameter of the orbit of a body with this mass.
    pub(super) fn mu(&self, mass: f64) -> f64 {
        self.g * self.center.mass_with(mass)
    }
}

fn point_mass(bodies: &Snapshot, row: usize) -> Option<Barycenter<3>> {
    Some(Barycenter {
        position: Vector(in_3d(bodies.position(row))),
        velocity: Vector(in_3d(bodies.velocity(row)?)),
        mass: bodies.masses[row],
        is_fixed: bodies.fixed[row],
    })
}
