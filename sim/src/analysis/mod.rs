//! Quantities derived from the bodies. Nothing here changes a run.

pub mod conic;
pub mod elements;
pub mod event_text;
pub mod forecast;
pub mod life_matrix;
pub mod pair_forces;
pub mod path_length;
pub mod plots;
mod position;
pub mod recording_size;
pub mod review;
pub mod time_means;
pub mod timeline_summary;
mod typed_time;
mod unwrap;
mod wall_pressure;

pub(crate) use typed_time::{earliest_meant, latest_meant};
pub(crate) use unwrap::Unwrapper;
pub(crate) use wall_pressure::WallPressure;
