//! Sweeps: every combination of some settings, with several seeds.
//!
//! Processes share only the folder. Each makes the same list of runs, and takes its part of it.

mod plan;
mod run;
mod share;
mod summary;

pub use plan::{Axis, Job, Sweep};
pub use run::Ending;
pub use share::{Part, Share};
