//! The laws of a scene: the part of a scenario that inputs can change during a run.

use super::Region;
use crate::snapshot::{MAX_DIMENSIONS, Point};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    pub boundary: Option<Boundary>,
    pub collisions: Option<Collisions>,
    /// The uniform acceleration of `[field]`.
    pub field: Option<Point>,
    pub friction: Friction,
    pub gravity: Option<Gravity>,
    pub life: Option<Life>,
    /// At least one and at most 256.
    pub species: Vec<Species>,
    pub attractors: Vec<Attractor>,
    pub zones: Vec<Zone>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Boundary {
    pub region: Region,
    /// By axis. A sphere has the same wall on all of them, and never a periodic one.
    pub walls: [Wall; MAX_DIMENSIONS],
    pub restitution: f64,
    pub friction: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wall {
    Reflect,
    Periodic,
    Remove,
    Open,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collisions {
    pub mode: CollisionMode,
    pub restitution: f64,
    pub max_bounces: Option<u64>,
    /// The engine resolves it from the scene.
    pub rest_speed: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollisionMode {
    Bounce,
    Merge,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Friction {
    pub half_life: Option<f64>,
    /// Zero for none.
    pub deceleration: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gravity {
    pub g: f64,
    pub softening: f64,
    pub method: GravityMethod,
    pub theta: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GravityMethod {
    Auto,
    Direct,
    Tree,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Life {
    pub radius: ByPair,
    pub beta: ByPair,
    pub strength: f64,
    pub matrix: Matrix,
}

/// A number for each ordered pair of species. The row is the species that feels the force.
#[derive(Clone, Debug, PartialEq)]
pub enum ByPair {
    Same(f64),
    Rows(Vec<Vec<f64>>),
}

impl ByPair {
    pub fn get(&self, row: usize, column: usize) -> f64 {
        match self {
            Self::Same(value) => *value,
            Self::Rows(rows) => rows[row][column],
        }
    }
}

/// The attraction between species. Setup turns a generator into rows, so a world holds only rows.
#[derive(Clone, Debug, PartialEq)]
pub enum Matrix {
    Rows(Vec<Vec<f64>>),
    Random,
    Symmetric,
    Chains,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Species {
    pub name: String,
    /// Red, green and blue in sRGB.
    pub color: [u8; 3],
    pub mass: Option<f64>,
    pub radius: Option<f64>,
    pub density: Option<f64>,
    pub points: f64,
    pub respawn: Option<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attractor {
    pub position: Point,
    pub strength: f64,
    /// Infinite if the scenario gives none.
    pub reach: f64,
    /// With radius 0 it captures nothing.
    pub radius: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    pub name: Option<String>,
    pub position: Point,
    pub radius: f64,
}
