//! `viewer`: plays and films recordings, and runs scenarios live.

fn main() -> std::process::ExitCode {
    reprise_viewer::app::main(std::env::args_os())
}
