//! Sweeps: every combination of some settings, with several seeds.
//!
//! Processes share only the folder. Each makes the same list of runs, and takes its part of it.

mod plan;
mod run;
mod share;
mod summary;
mod task;

pub use plan::{Axis, Job, Sweep};
pub use reprise_formats::scenario::Document;
pub use share::{Part, Share};
pub use summary::Summary;
pub use task::{Ending, Task};
