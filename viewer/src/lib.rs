//! The inside of the `viewer` program. It is a library only for its tests and benchmarks, and may
//! change in any release.
#![doc(hidden)]

// A module imports only those above it.
pub mod error;
pub mod messages;
pub mod worker;

pub mod frame;

pub mod bounds;
pub mod controls;
pub mod timeline;

pub mod camera;
pub mod lens;

pub mod geometry;

pub mod colors;
pub mod overlay;
pub mod source;

pub mod stage;

pub mod history;
pub mod navigate;
pub mod scenery;

pub mod picture;

pub mod render;

pub mod export;

pub mod live;

pub mod tools;

pub mod ui;

pub mod player;

pub mod app;
pub mod window;
