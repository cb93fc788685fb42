//! What Reprise keeps on disk: scenarios, recordings, imports and exports. No physics, no window.
//!
//! This crate is the inside of `reprise-sim` and `reprise-viewer`. Programs use `reprise-sim`,
//! which re-exports the types that are promised to stay; the modules here may change in any release.

// A module imports only those above it.
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod platform;
#[doc(hidden)]
pub mod printable;

#[doc(hidden)]
pub mod spelling;

#[doc(hidden)]
pub mod mesh;
#[doc(hidden)]
pub mod orbit;
#[doc(hidden)]
pub mod snapshot;

#[doc(hidden)]
pub mod import;

#[doc(hidden)]
pub mod scenario;

#[doc(hidden)]
pub mod link;
#[doc(hidden)]
pub mod units;

#[doc(hidden)]
pub mod take_list;

#[doc(hidden)]
pub mod checkpoint;

#[doc(hidden)]
pub mod export;

#[doc(hidden)]
pub mod recording;
