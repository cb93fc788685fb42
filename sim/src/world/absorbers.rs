//! Zones and capturing attractors, in the one form that flight and placement use.

use reprise_formats::snapshot::RemovalCause;

use super::World;
use crate::math::Vector;

/// A sphere that removes the bodies that touch it.
pub(crate) struct Absorber<const D: usize> {
    pub position: Vector<D>,
    pub radius: f64,
    pub cause: RemovalCause,
}

impl<const D: usize> World<D> {
    /// The zones, then the attractors that capture. Of simultaneous contacts, the first one counts.
    pub fn absorbers(&self) -> impl Iterator<Item = Absorber<D>> {
        let zones = (0..)
            .zip(&self.rules.zones)
            .map(|(number, zone)| (zone.position, zone.radius, RemovalCause::Zone(number)));
        let attractors = (0..)
            .zip(&self.rules.attractors)
            .filter(|(_, site)| site.radius > 0.0)
            .map(|(number, site)| (site.position, site.radius, RemovalCause::Attractor(number)));
        zones.chain(attractors).map(|(position, radius, cause)| Absorber {
            position: Vector::from_slice(&position),
            radius,
            cause,
        })
    }

    /// Whether a body that can move overlaps one of them, as of its last event.
    pub fn has_body_in_absorber(&self) -> bool {
        self.absorbers().any(|absorber| {
            self.bodies.iter().any(|(motion, properties)| {
                let distance = self.boundary.shortest(motion.position - absorber.position).norm();
                distance < absorber.radius + motion.radius && !properties.flags.is_immovable()
            })
        })
    }
}
