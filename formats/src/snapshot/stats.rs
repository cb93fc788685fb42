//! Totals over all bodies at one instant.

use super::Point;

/// Totals over the bodies that are free to move, at one instant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Stats {
    /// The instant.
    pub time: f64,
    /// How many bodies exist, fixed ones included.
    pub bodies: u64,
    /// Kinetic energy.
    pub kinetic: f64,
    /// Potential energy of the field, gravity and attractors. Life has none.
    pub potential: Option<f64>,
    /// Signed energy taken out so far, so that `kinetic + potential + dissipated` is constant.
    pub dissipated: Option<f64>,
    /// Linear momentum.
    pub momentum: Point,
    /// Angular momentum about the origin in the planes yz, zx and xy: `lx`, `ly` and `lz`.
    pub angular_momentum: [f64; 3],
    /// Bounces between bodies so far.
    pub collisions: u64,
    /// The sum over those bounces of impulse times the distance between the centres.
    pub virial: f64,
    /// The volume inside the boundary, if that is closed.
    pub volume: Option<f64>,
    /// Points scored in zones so far.
    pub score: f64,
}

impl Stats {
    /// The mean pressure, kinetic plus collisional, since `earlier`: `(2 K + virial / t) / (D V)`.
    /// Over no time at all, it is the kinetic part alone.
    pub fn pressure_since(&self, earlier: &Self, dimensions: usize) -> Option<f64> {
        let elapsed = self.time - earlier.time;
        let collisional =
            if elapsed > 0.0 { (self.virial - earlier.virial) / elapsed } else { 0.0 };
        Some((self.kinetic + earlier.kinetic + collisional) / (dimensions as f64 * self.volume?))
    }
}
