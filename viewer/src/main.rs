//! `viewer`: plays and films recordings, and runs scenarios live.

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    reprise_viewer::app::main(std::env::args_os())
}

#[cfg(target_family = "wasm")]
fn main() {
    use reprise_formats::platform::ExitingAllocator;
    use reprise_viewer::browser::script::fail_out_of_memory;

    #[global_allocator]
    static ALLOCATOR: ExitingAllocator = ExitingAllocator(fail_out_of_memory);
    reprise_viewer::app::page::main();
}
