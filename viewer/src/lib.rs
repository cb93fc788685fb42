//! The inside of the `viewer` program. It is a library only for its tests, its benchmarks and the
//! Python package, and may change in any release.
#![doc(hidden)]

// A module imports only those above it.
pub mod clipboard;
pub mod error;
pub mod job;
pub mod load;
pub mod messages;
pub mod paths;
pub mod text;
pub mod worker;

pub mod temporary;

pub mod recent;

pub mod scene;

pub mod playback;

pub mod history;

pub mod render;

pub mod annotations;

pub mod live;

pub mod comparison;

pub mod takes;

pub mod state;

pub mod export;

pub mod tools;

pub mod gallery;

pub mod ui;

pub mod app;
