//! The command line: parsing arguments and printing. The work is done by the modules above.

pub mod hints;
pub mod usage;

pub mod options;

#[cfg(feature = "cli")]
pub mod progress_bar;

#[cfg(feature = "cli")]
mod commands;

#[cfg(feature = "cli")]
pub use commands::{exit_out_of_memory, main};
