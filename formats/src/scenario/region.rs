//! Boxes and spheres, for the boundary and for groups.

use crate::snapshot::Point;

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Region {
    pub center: Point,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum Shape {
    Box { size: Point },
    Sphere { radius: f64 },
}

impl Shape {
    /// The size of the box, or of the box round the sphere.
    pub fn bounding_size(self) -> Point {
        match self {
            Self::Box { size } => size,
            Self::Sphere { radius } => [2.0 * radius; 4],
        }
    }
}
