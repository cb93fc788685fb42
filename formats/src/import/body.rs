//! One row of a file of bodies.

use crate::orbit::OrbitalElements;
use crate::snapshot::Point;

/// A body as a file lists it. Its group and species supply what is missing.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct ListedBody {
    pub name: Option<String>,
    pub species: Option<String>,
    pub mass: Option<f64>,
    pub radius: Option<f64>,
    pub position: Point,
    pub velocity: Point,
    /// `velocity` is still to be divided by the mass, which the row does not give.
    pub is_momentum: bool,
    /// In place of position and velocity.
    pub orbit: Option<Box<OrbitalElements>>,
    pub fixed: bool,
    pub bounces: u64,
}
