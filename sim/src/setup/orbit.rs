//! Kepler orbits: from elements to a position and velocity, and back.

use std::f64::consts::TAU;

use libm::{atan2, sincos};
use reprise_formats::scenario::Orbit;

use crate::math::{Random, Vector};
use crate::world::{Flags, Motion, World};

/// An eccentricity, or the sine of an inclination, below which it is round-off and has no
/// direction.
const NEGLIGIBLE: f64 = 1e-12;

/// An orbit about a primary. Angles are in degrees, from the xy plane and the x axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Elements {
    /// The semi-major axis; negative for a hyperbola.
    pub a: f64,
    /// The eccentricity.
    pub e: f64,
    /// Above 90, the orbit runs clockwise.
    pub inclination: f64,
    /// The longitude of the ascending node; 0 for an orbit in the xy plane.
    pub node: f64,
    /// From the node to the periapsis; 0 for a circle.
    pub periapsis: f64,
    /// The true anomaly.
    pub anomaly: f64,
}

impl From<&Orbit> for Elements {
    fn from(&Orbit { a, e, inclination, node, periapsis, anomaly, .. }: &Orbit) -> Self {
        Self { a, e, inclination, node, periapsis, anomaly }
    }
}

impl Elements {
    /// The osculating orbit of a position and velocity relative to the primary, where
    /// `mu = g (M + m)`.
    pub fn of(position: [f64; 3], velocity: [f64; 3], mu: f64) -> Self {
        let (r, v) = (Vector(position), Vector(velocity));
        let momentum = cross(r, v);
        let to_periapsis = cross(v, momentum) / mu - r / r.norm();
        let e = to_periapsis.norm();
        let normal = if momentum == Vector::ZERO {
            Vector([0.0, 0.0, 1.0])
        } else {
            momentum / momentum.norm()
        };
        let to_node = Vector([-normal[1], normal[0], 0.0]);
        let inclination = atan2(to_node.norm(), normal[2]).to_degrees();
        let to_node = if to_node.norm() > NEGLIGIBLE { to_node } else { Vector([1.0, 0.0, 0.0]) };
        let to_periapsis = if e > NEGLIGIBLE { to_periapsis } else { to_node };
        let angle = |from, to| degrees(atan2(cross(from, to).dot(normal), from.dot(to)));
        Self {
            a: 1.0 / (2.0 / r.norm() - v.norm_squared() / mu),
            e,
            inclination,
            node: degrees(atan2(to_node[1], to_node[0])),
            periapsis: angle(to_node, to_periapsis),
            anomaly: angle(to_periapsis, r),
        }
    }

    /// Position and velocity relative to the primary: `r = p / (1 + e cos f)`, `p = a (1 - e^2)`.
    fn state(&self, mu: f64) -> [Vector<3>; 2] {
        let p = self.a * (1.0 - self.e) * (1.0 + self.e);
        let (sin, cos) = sincos(self.anomaly.to_radians());
        let position = Vector([cos, sin, 0.0]) * (p / (1.0 + self.e * cos));
        let velocity = Vector([-sin, self.e + cos, 0.0]) * (mu / p).sqrt();
        [position, velocity].map(|mut vector| {
            for (first, angle) in [(0, self.periapsis), (1, self.inclination), (0, self.node)] {
                let (sin, cos) = sincos(angle.to_radians());
                let (x, y) = (vector[first], vector[first + 1]);
                (vector[first], vector[first + 1]) = (x * cos - y * sin, x * sin + y * cos);
            }
            vector
        })
    }

    /// An orbit of a disc: even in area and in time, with Rayleigh eccentricities and inclinations.
    pub(super) fn in_disc(random: &mut Random, edges: [f64; 2], e_rms: f64, i_rms: f64) -> Self {
        let a = random.between(edges[0] * edges[0], edges[1] * edges[1]).sqrt();
        let e = loop {
            let e = random.rayleigh(e_rms);
            if e < 1.0 {
                break e;
            }
        };
        // Time passes as (1 - e cos E) dE, which draws the eccentric anomaly E without solving
        // Kepler's equation.
        let (sin, cos) = loop {
            let (sin, cos) = sincos(random.between(0.0, TAU));
            if random.between(0.0, 1.0 + e) <= 1.0 - e * cos {
                break (sin, cos);
            }
        };
        Self {
            a,
            e,
            inclination: random.rayleigh(i_rms),
            node: random.between(0.0, 360.0),
            periapsis: random.between(0.0, 360.0),
            anomaly: atan2((1.0 - e * e).sqrt() * sin, cos - e).to_degrees(),
        }
    }
}

fn cross(a: Vector<3>, b: Vector<3>) -> Vector<3> {
    Vector([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
}

/// From 0 up to 360, with round-off below 0 taken as 0.
fn degrees(radians: f64) -> f64 {
    if radians < -NEGLIGIBLE { radians + TAU } else { radians.abs() }.to_degrees()
}

/// A body that others are put in orbit about.
pub(super) struct Primary<const D: usize> {
    motion: Motion<D>,
    mass: f64,
    is_fixed: bool,
    g: f64,
}

impl<const D: usize> Primary<D> {
    pub fn new(world: &World<D>, slot: usize) -> Result<Self, String> {
        let properties = world.bodies.properties[slot];
        let g = world.rules.gravity.ok_or("an orbit needs [gravity]")?.g;
        if properties.mass == 0.0 {
            return Err(format!("the primary, {}, has no mass", world.describe(properties.id)));
        }
        let motion = world.motion_at(slot, world.time);
        if !motion.position.is_finite() {
            return Err("the primary must be a [[body]], or come from a file or a lattice".into());
        }
        Ok(Self { motion, mass: properties.mass, is_fixed: properties.flags.has(Flags::FIXED), g })
    }

    /// The position and velocity of a body of this mass on this orbit.
    pub fn satellite(&self, elements: &Elements, mass: f64) -> (Vector<D>, Vector<D>) {
        let mu = self.g * if self.is_fixed { self.mass } else { self.mass + mass };
        let [position, velocity] = elements.state(mu).map(|v| Vector::from_slice(&v.to_point()));
        (self.motion.position + position, self.motion.velocity + velocity)
    }
}
