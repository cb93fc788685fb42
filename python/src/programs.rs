//! The programs `sim` and `viewer`.

use std::ffi::OsString;
use std::process::{ExitCode, exit};

use pyo3::prelude::*;

#[pyfunction]
pub fn run_sim(arguments: Vec<OsString>) {
    end(reprise_sim::cli::main(arguments));
}

#[pyfunction]
pub fn run_viewer(arguments: Vec<OsString>) {
    end(reprise_viewer::app::main(arguments));
}

/// Whether the viewer was built with the web page.
#[pyfunction]
pub fn has_page() -> bool {
    reprise_viewer::export::page::Page::own().is_ok()
}

/// Rust's own exit, because Python's would not flush Rust's standard output.
fn end(code: ExitCode) -> ! {
    exit((code != ExitCode::SUCCESS).into())
}
