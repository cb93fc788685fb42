//! The bodies and groups that a scenario or an input creates.

use std::fmt;
use std::sync::Arc;

use super::Region;
use crate::import::{ListedBody, Report};
pub use crate::orbit::{Anomaly, OrbitSize, OrbitalElements};
use crate::snapshot::Point;

/// A Plummer sphere ends at this many scale radii, unless its region has a radius.
pub const PLUMMER_CUT: f64 = 20.0;

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Body {
    pub name: Option<String>,
    /// By name. Default: the first.
    pub species: Option<String>,
    pub mass: Option<f64>,
    pub radius: Option<f64>,
    pub density: Option<f64>,
    pub position: Point,
    pub velocity: Point,
    pub fixed: bool,
    /// It starts as a `hold` input leaves it.
    pub held: bool,
    /// In place of position and velocity.
    pub orbit: Option<Orbit>,
    /// Its count of bounces at the start.
    pub bounces: u64,
}

/// A body, as a scenario names it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum BodyRef {
    Name(String),
    Id(crate::snapshot::BodyId),
}

impl BodyRef {
    pub(super) fn to_toml(&self) -> toml::Value {
        match self {
            Self::Name(name) => name.as_str().into(),
            Self::Id(id) => id.0.into(),
        }
    }
}

/// Angles are in degrees.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Orbit {
    /// One body, or several for their barycentre.
    pub primary: Vec<BodyRef>,
    pub size: OrbitSize,
    pub e: f64,
    pub inclination: f64,
    pub node: f64,
    pub periapsis: f64,
    pub anomaly: Anomaly,
}

impl Orbit {
    pub fn elements(&self) -> OrbitalElements {
        let &Self { size, e, inclination, node, periapsis, anomaly, .. } = self;
        OrbitalElements { size, e, inclination, node, periapsis, anomaly }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Group {
    pub layout: Layout,
    pub count: usize,
    /// By name, assigned to its bodies in rotation. Empty means all.
    pub species: Vec<String>,
    /// Low and high; equal for a single number.
    pub mass: Option<[f64; 2]>,
    pub radius: Option<[f64; 2]>,
    pub density: Option<f64>,
    pub region: Option<Region>,
    pub temperature: Option<f64>,
    /// All its radii are scaled alike, so that it fills this share of its region.
    pub packing: Option<f64>,
    pub velocity: Point,
    pub fixed: bool,
    #[cfg_attr(target_family = "wasm", serde(skip))]
    pub source: GroupSource,
}

/// How a group's file was read. That is no part of the scene, so it is neither stored nor compared.
#[derive(Clone, Default)]
pub struct GroupSource(pub Option<Arc<Report>>);

impl PartialEq for GroupSource {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for GroupSource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("..")
    }
}

impl Group {
    /// The bodies that its file lists; none in the other layouts.
    pub fn listed(&self) -> &[ListedBody] {
        match &self.layout {
            Layout::File { bodies } | Layout::Orbits { bodies, .. } => bodies,
            _ => &[],
        }
    }

    /// The species that its file names, with repeats: by number if it numbers them, and else as
    /// they appear.
    pub(crate) fn listed_species(&self) -> impl Iterator<Item = &String> {
        let numbered = self.source.0.iter().flat_map(|report| &report.species);
        numbered.chain(self.listed().iter().flat_map(|body| &body.species))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum Layout {
    #[default]
    Uniform,
    Lattice {
        spacing: Option<f64>,
    },
    Plummer {
        scale: f64,
    },
    Disc {
        primary: Vec<BodyRef>,
        inner: f64,
        outer: f64,
        e_rms: f64,
        i_rms: f64,
    },
    File {
        bodies: Arc<Vec<ListedBody>>,
    },
    /// A file that lists an orbit for each body.
    Orbits {
        bodies: Arc<Vec<ListedBody>>,
        primary: Vec<BodyRef>,
    },
}
