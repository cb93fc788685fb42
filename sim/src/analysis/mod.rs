//! Quantities derived from the bodies. Nothing here changes a run.

pub mod pair_forces;
