//! The inside of the `viewer` program. It is a library only for its tests and benchmarks, and may
//! change in any release.
#![doc(hidden)]

// A module imports only those above it.
pub mod error;
pub mod messages;
pub mod worker;

pub mod frame;

pub mod bounds;

pub mod camera;
pub mod controls;
pub mod lens;
pub mod timeline;

pub mod geometry;

pub mod overlay;

pub mod source;

pub mod stage;
