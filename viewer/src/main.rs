//! `viewer`: plays and films recordings, and runs scenarios live.

use std::process::ExitCode;

use reprise_sim::cli::usage;
use reprise_viewer::app::Arguments;
use reprise_viewer::messages;

fn main() -> ExitCode {
    match usage::parse::<Arguments>().execute() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            messages::log(&format!("viewer: {error}"));
            ExitCode::FAILURE
        }
    }
}
