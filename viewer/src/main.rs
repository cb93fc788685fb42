//! `viewer`: plays and films recordings, and runs scenarios live.

use std::process::ExitCode;

use clap::Parser;
use reprise_viewer::app::Arguments;
use reprise_viewer::messages;

fn main() -> ExitCode {
    match Arguments::parse().execute() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            messages::log(&format!("viewer: {error}"));
            ExitCode::FAILURE
        }
    }
}
