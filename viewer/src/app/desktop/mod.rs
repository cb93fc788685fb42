//! The desktop program: its arguments, its window, and exports without one.

mod arguments;
mod dropped_files;
mod headless;
mod launch;
mod window;
#[cfg(target_os = "linux")]
mod xdnd;

use std::ffi::OsString;
use std::process::ExitCode;

pub use arguments::Arguments;
use reprise_sim::cli::usage;

use crate::messages;

/// Runs a command line, whose first word is the program.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    match usage::parse::<Arguments>(arguments).execute() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            messages::log(&format!("viewer: {error}"));
            ExitCode::FAILURE
        }
    }
}
