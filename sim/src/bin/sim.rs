//! `sim`: runs scenarios, and reads their recordings.

fn main() -> std::process::ExitCode {
    reprise_sim::cli::main()
}
