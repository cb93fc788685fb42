//! The program: its arguments, its window, and the loop that draws each frame.

mod arguments;
mod dropped_files;
mod egui_window;
mod file_jobs;
mod filming;
mod headless;
mod launch;
mod main_loop;
mod navigation;
mod opening;
pub mod player;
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
