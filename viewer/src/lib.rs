//! The inside of the `viewer` program. It is a library only for its tests, its benchmarks and the
//! Python package, and may change in any release.
#![doc(hidden)]

// A module imports only those above it.
#[cfg(target_family = "wasm")]
pub mod browser;

pub mod channel;
pub mod clipboard;
pub mod error;
pub mod job;

pub mod isolate;

pub mod load;
pub mod paths;

pub mod messages;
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

pub mod link;

pub mod state;

pub mod export;

pub mod tools;

pub mod gallery;

pub mod ui;

pub mod app;

/// Whether this is the web page, and not the desktop program.
pub const IS_IN_BROWSER: bool = cfg!(target_family = "wasm");
