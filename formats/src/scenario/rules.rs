//! The rules: the part of a scenario that inputs can change during a run.

use std::sync::Arc;

use super::{Group, MeshWall, Region, Shape, color};
use crate::import::ListedBody;
use crate::mesh::Mesh;
use crate::snapshot::{MAX_DIMENSIONS, Point, SpeciesId};

/// The opening angle of the gravity tree that keeps the RMS force error under 2e-3.
pub const DEFAULT_THETA: f64 = 0.75;

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Rules {
    pub boundary: Option<Boundary>,
    pub collisions: Option<Collisions>,
    /// The uniform acceleration of `[field]`.
    pub field: Option<Point>,
    pub friction: Friction,
    pub gravity: Option<Gravity>,
    pub life: Option<Life>,
    pub growth: Option<Growth>,
    pub thermostat: Option<Thermostat>,
    pub walls: Vec<MeshWall>,
    /// At least one and at most 256.
    pub species: Vec<Species>,
    pub attractors: Vec<Attractor>,
    pub zones: Vec<Zone>,
}

impl Rules {
    pub fn species_names(&self) -> impl Iterator<Item = &str> {
        self.species.iter().map(|species| species.name.as_str())
    }

    pub fn species_id(&self, name: &str) -> Option<SpeciesId> {
        self.species_names().position(|other| other == name).map(|index| SpeciesId(index as u8))
    }

    /// Whether something other than the default gives a listed body its mass.
    pub(super) fn gives_mass(&self, group: &Group, body: &ListedBody) -> bool {
        if body.mass.is_some() || group.mass.is_some() {
            return true;
        }
        let may_be = |species: &&Species| match &body.species {
            Some(name) => species.name == *name,
            None => group.species.is_empty() || group.species.contains(&species.name),
        };
        self.species.iter().filter(may_be).all(|species| {
            let has_radius = body.radius.or(species.radius).is_some() || group.radius.is_some();
            species.mass.is_some() || (has_radius && group.density.or(species.density).is_some())
        })
    }

    /// The size of the box along each periodic axis, and 0 along the others.
    pub fn periods(&self) -> Point {
        std::array::from_fn(|axis| match self.boundary {
            Some(Boundary { region: Region { shape: Shape::Box { size }, .. }, walls, .. })
                if walls[axis] == Wall::Periodic =>
            {
                size[axis]
            }
            _ => 0.0,
        })
    }

    /// Whether bodies bounce off each other.
    pub fn has_bounces(&self) -> bool {
        self.collisions.is_some_and(|collisions| collisions.mode == CollisionMode::Bounce)
    }

    /// Whether a body can touch anything: another body, a wall, a zone or an attractor.
    pub fn has_contacts(&self, dimensions: usize) -> bool {
        self.collisions.is_some()
            || self.boundary_walls(dimensions).iter().any(|wall| wall.is_solid())
            || !self.walls.is_empty()
            || !self.zones.is_empty()
            || self.attractors.iter().any(|attractor| attractor.radius > 0.0)
    }

    /// By axis; none in open space.
    pub(crate) fn boundary_walls(&self, dimensions: usize) -> &[Wall] {
        self.boundary.as_ref().map_or(&[], |boundary| &boundary.walls[..dimensions])
    }

    pub(super) fn mesh(&self, key: &str) -> Option<Arc<Mesh>> {
        self.walls.iter().filter_map(MeshWall::mesh).find(|mesh| mesh.key() == key).cloned()
    }

    /// Whether a thermostat or a wall draws velocities at a temperature.
    pub fn has_heat_bath(&self) -> bool {
        self.thermostat.is_some()
            || self.boundary.is_some_and(|boundary| boundary.temperature.is_some())
            || self.walls.iter().any(|wall| wall.temperature.is_some())
    }

    /// Whether energy is accounted for. Life's forces are not symmetric, so they have no potential.
    pub fn has_ledger(&self) -> bool {
        self.life.is_none()
    }

    pub fn has_stepped_force(&self) -> bool {
        self.stepped_forces().next().is_some()
    }

    /// Whether a force grows without bound towards a point, so that close passes need short steps.
    pub fn has_point_forces(&self) -> bool {
        self.gravity.is_some() || !self.attractors.is_empty()
    }

    /// Whether any force can press bodies together.
    pub fn has_driving_force(&self) -> bool {
        self.forces().any(|(_, kind)| kind != ForceKind::Drag)
    }

    /// The tables of the forces that are on, and act in steps.
    pub(super) fn stepped_forces(&self) -> impl Iterator<Item = &'static str> {
        self.forces().filter(|&(_, kind)| kind != ForceKind::Uniform).map(|(table, _)| table)
    }

    /// The table and kind of each force that is on.
    fn forces(&self) -> impl Iterator<Item = (&'static str, ForceKind)> {
        // Every rule is named, so that a new one must be listed here or ruled out.
        let Self {
            field,
            gravity,
            life,
            attractors,
            friction,
            boundary: _,
            collisions: _,
            growth: _,
            thermostat: _,
            walls: _,
            species: _,
            zones: _,
        } = self;
        let all = [
            ("field", ForceKind::Uniform, field.is_some()),
            ("gravity", ForceKind::Stepped, gravity.is_some()),
            ("life", ForceKind::Stepped, life.is_some()),
            ("attractor", ForceKind::Stepped, !attractors.is_empty()),
            ("friction", ForceKind::Drag, *friction != Friction::default()),
        ];
        all.into_iter().filter_map(|(table, kind, is_on)| is_on.then_some((table, kind)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ForceKind {
    /// The same everywhere, so flights follow it exactly.
    Uniform,
    Stepped,
    /// Stepped too, but it only slows bodies.
    Drag,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Boundary {
    pub region: Region,
    /// By axis. A sphere has the same wall on all of them, and never a periodic one.
    pub walls: [Wall; MAX_DIMENSIONS],
    pub restitution: f64,
    pub friction: f64,
    /// Of its reflecting walls, if they are thermal.
    pub temperature: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum Wall {
    Reflect,
    Periodic,
    Remove,
    Open,
}

impl Wall {
    /// Whether a body that reaches it has an event there.
    pub fn is_solid(self) -> bool {
        matches!(self, Self::Reflect | Self::Remove)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Collisions {
    pub mode: CollisionMode,
    pub restitution: f64,
    pub max_bounces: Option<u64>,
    /// The engine resolves it from the scene.
    pub rest_speed: Option<f64>,
    /// Whether two bodies of mass 0 can touch.
    pub between_tracers: bool,
    /// Whether settled bodies become immovable until something disturbs them.
    pub sleep: bool,
}

impl Collisions {
    /// Whether bodies of these masses can touch.
    #[inline(always)]
    pub fn acts_between(&self, mass: f64, other: f64) -> bool {
        self.between_tracers || mass > 0.0 || other > 0.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum CollisionMode {
    Bounce,
    Merge,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Friction {
    pub half_life: Option<f64>,
    /// Zero for none.
    pub deceleration: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Growth {
    /// The share of its first value that each radius gains in a unit of time.
    pub rate: f64,
    pub until_packing: Option<f64>,
    /// The compressibility factor `P / (n T)` at which growth and the run end.
    pub until_pressure: Option<f64>,
}

/// Andersen's: each body gets a new Maxwell velocity at random times.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Thermostat {
    pub temperature: f64,
    /// New velocities for each body in a unit of time.
    pub rate: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Gravity {
    pub g: f64,
    pub softening: f64,
    pub method: GravityMethod,
    pub theta: f64,
    /// Start in the frame of the centre of mass.
    pub center: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum GravityMethod {
    Auto,
    Direct,
    Tree,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Life {
    pub radius: ByPair,
    pub beta: ByPair,
    pub strength: f64,
    pub matrix: Matrix,
}

impl Life {
    /// The defaults of `radius` and `beta`.
    pub(super) const RADIUS: f64 = 0.1;
    pub(super) const BETA: f64 = 0.3;

    /// An entry of the matrix; 0 until a generator has been run.
    pub fn attraction(&self, row: usize, column: usize) -> f64 {
        if let Matrix::Rows(rows) = &self.matrix { rows[row][column] } else { 0.0 }
    }
}

/// A number for each ordered pair of species. The row is the species that feels the force.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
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

    pub fn largest(&self) -> f64 {
        match self {
            Self::Same(value) => *value,
            Self::Rows(rows) => {
                rows.iter().flatten().copied().max_by(f64::total_cmp).unwrap_or(0.0)
            }
        }
    }
}

/// The attraction between species. Setup turns a generator into rows, so a world holds only rows.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum Matrix {
    Rows(Vec<Vec<f64>>),
    Random,
    Symmetric,
    Chains,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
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

impl Species {
    /// A species with nothing set, coloured by its name or else by its place in the list.
    pub fn named(name: String, index: usize) -> Self {
        let color = color::default_for(&name, index);
        Self { name, color, mass: None, radius: None, density: None, points: 0.0, respawn: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Attractor {
    pub position: Point,
    pub strength: f64,
    /// Infinite if the scenario gives none.
    pub reach: f64,
    /// With radius 0 it captures nothing.
    pub radius: f64,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Zone {
    pub name: Option<String>,
    pub position: Point,
    pub radius: f64,
}
