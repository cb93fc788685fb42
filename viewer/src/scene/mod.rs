//! One instant of a run as it is shown: bodies, camera, colours and the geometry made from them.

pub mod arrows;
pub mod bounds;
pub mod camera;
pub mod camera_path;
pub mod colors;
pub mod force_lines;
pub mod frame;
pub mod geometry;
pub mod orbit_lines;
pub mod overlay;
pub mod projection;
pub mod scene_view;
pub mod surface;
pub mod trail_samples;
mod well_composed;
