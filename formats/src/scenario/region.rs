//! Boxes and spheres, for the boundary and for groups.

use crate::snapshot::Point;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    pub center: Point,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Box { size: Point },
    Sphere { radius: f64 },
}
