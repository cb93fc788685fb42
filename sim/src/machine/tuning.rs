//! Overrides of the choices that the engine makes for speed, so that tests can take every path with
//! small scenes.

use std::time::Duration;

/// No setting changes a result.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tuning {
    /// Used wherever it can be, whatever the density.
    pub broad_phase: Option<BroadPhaseMethod>,
    /// Flights are split into this many domains wherever they can be, whether or not it pays.
    pub domains: Option<usize>,
    /// Scales what a halo allows for errors. Below 1, windows must often be undone.
    pub halo_scale: Option<f64>,
}

/// What domains have done in a run.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct DomainCounts {
    pub windows: u64,
    pub undone: u64,
    /// The time that the valid windows would take with a core for each domain.
    pub critical_path: Duration,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BroadPhaseMethod {
    NeighborLists,
    SweptGrid,
}
