//! `sim`: runs scenarios, and reads their recordings.

use reprise_formats::platform::ExitingAllocator;

#[global_allocator]
static ALLOCATOR: ExitingAllocator = ExitingAllocator(reprise_sim::cli::exit_out_of_memory);

fn main() -> std::process::ExitCode {
    reprise_sim::cli::main(std::env::args_os())
}
