//! Quantities derived from the bodies. Nothing here changes a run.

pub mod forecast;
pub mod pair_forces;
pub mod path_length;
mod position;
pub mod timeline_summary;
