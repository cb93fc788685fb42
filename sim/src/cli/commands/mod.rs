//! `sim`: runs scenarios, and reads their recordings.

mod arguments;
mod failure;
mod print;

mod progress;

mod write_export;

mod check;
mod diff;
mod events;
mod export;
mod import;
mod info;
mod new;
mod report;
mod run;
mod stats;
mod sweep;
mod verify;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use failure::Outcome;

use super::usage;

/// Reprise: a deterministic record/replay particle engine
#[derive(Parser)]
#[command(name = "sim", version, max_term_width = 100)]
#[command(
    after_help = "Example:\n  sim new life-3d > life.toml\n  sim run life.toml -o run.bin\n  viewer run.bin"
)]
enum Command {
    New(new::New),
    Import(import::Import),
    Check(check::Check),
    Run(run::Run),
    Info(info::Info),
    Stats(stats::Stats),
    Events(events::Events),
    Export(export::Export),
    Report(report::Report),
    Balls(report::Balls),
    Verify(verify::Verify),
    Resume(run::Resume),
    Fork(run::Fork),
    Diff(diff::Diff),
    Sweep(sweep::Sweep),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(sim completions bash)")]
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// Runs a command line, whose first word is the program.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let outcome = match usage::parse(arguments) {
        Command::New(command) => command.execute(),
        Command::Import(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Run(command) => command.execute(),
        Command::Info(command) => command.execute(),
        Command::Stats(command) => command.execute(),
        Command::Events(command) => command.execute(),
        Command::Export(command) => command.execute(),
        Command::Report(command) => command.execute(),
        Command::Balls(command) => command.execute(),
        Command::Verify(command) => command.execute(),
        Command::Resume(command) => command.execute(),
        Command::Fork(command) => command.execute(),
        Command::Diff(command) => command.execute(),
        Command::Sweep(command) => command.execute(),
        Command::Completions { shell } => print_completions(shell),
    };
    match outcome {
        Err(failure) if !failure.is_closed_pipe() => {
            print::message(failure);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Ends the process with a message, where Rust would abort. It allocates nothing.
pub fn exit_out_of_memory(bytes: usize) -> ! {
    // The lock is kept, so that of several threads that fail only one speaks.
    let _stderr = io::stderr().lock();
    print::message(format_args!(
        "there is not enough memory: {bytes} more bytes were refused; use fewer bodies, or allow \
         more memory"
    ));
    std::process::exit(1)
}

fn print_completions(shell: clap_complete::Shell) -> Outcome {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "sim", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
