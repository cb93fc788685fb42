#![doc = include_str!("../README.md")]

// A module imports only those above it.
mod error;
#[cfg(feature = "options")]
mod text;
mod warning;

mod machine;

mod observer;

mod damage;
mod input_builder;

mod math;
mod prefetch;

mod geometry;

mod world;

mod setup;

mod forces;

mod self_check;

mod event_sink;

mod flight;

mod integrators;

mod checkpoint;
mod input_queue;
mod inputs;
mod stop;
mod totals;

mod engine;

mod simulation;

#[doc(hidden)]
pub mod replay;

#[doc(hidden)]
pub mod analysis;

#[doc(hidden)]
pub mod session;

#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod sweep;

mod recording;

#[doc(hidden)]
pub mod starters;

#[cfg(feature = "options")]
#[doc(hidden)]
pub mod cli;

pub use error::Error;
pub use export::{Export, ExportFormat};
pub use input_builder::Input;
#[doc(hidden)]
pub use machine::{BroadPhaseMethod, Cancellation, DomainCounts, Tuning};
pub use machine::{Device, GpuInfo, Machine, Neighbors, SimdLevel};
pub use observer::{Observer, Progress, StateView, Subscription};
#[doc(hidden)]
pub use observer::{ProgressOnly, WarningLog};
pub use recording::Recording;
pub use replay::{Comparison, Difference, Distance, EFolding};
pub use reprise_formats::recording::RecordingError;
pub use reprise_formats::scenario::{Scenario, ScenarioError};
pub use reprise_formats::snapshot::{
    BodyId, Event, EventKind, Happening, RemovalCause, Snapshot, SpeciesId, Stats,
};
pub use session::{Fork, Output, Session};
pub use simulation::Simulation;
pub use warning::{Concern, Warning};
