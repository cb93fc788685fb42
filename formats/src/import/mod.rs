//! Lists of bodies from outside: CSV, extended XYZ and the input of `sim balls`.

pub(crate) mod text;

use crate::snapshot::Point;

/// A body as a file lists it. Its group and species supply what is missing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ListedBody {
    pub name: Option<String>,
    pub species: Option<String>,
    pub mass: Option<f64>,
    pub radius: Option<f64>,
    pub position: Point,
    pub velocity: Point,
    pub fixed: bool,
    pub bounces: u64,
}
