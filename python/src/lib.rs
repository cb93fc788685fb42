//! `reprise_sim._native`: the library's calls, with Python's values, arrays, warnings and signals.
//! The public interface is in `python/reprise_sim`.

// A module imports only those above it.
mod arrays;
mod report;
mod values;

mod bar;
mod options;
mod request;
mod supervisor;

mod programs;
mod recording;
mod runs;
mod simulation;
mod sweep;

use reprise_formats::platform::ExitingAllocator;

/// Rust cannot go on without the memory that it asked for, and this at least says why.
#[global_allocator]
static ALLOCATOR: ExitingAllocator = ExitingAllocator(reprise_sim::cli::exit_out_of_memory);

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::programs::{has_page, run_sim, run_viewer};
    #[pymodule_export]
    use crate::recording::Recording;
    #[pymodule_export]
    use crate::request::Request;
    #[pymodule_export]
    use crate::runs::{fork, resume, run, starter, starters};
    #[pymodule_export]
    use crate::simulation::Simulation;
    #[pymodule_export]
    use crate::sweep::{Sweep, run_task};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
