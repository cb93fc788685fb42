//! `sim new`.

use std::io::Write;

use super::failure::Outcome;
use super::print;
use crate::starters::{STARTERS, named};

/// Print a commented starter scenario, or list them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sim new billiards > billiards.toml")]
pub struct New {
    /// The starter to print
    starter: Option<String>,
}

impl New {
    pub fn execute(self) -> Outcome {
        let mut out = print::stdout();
        if let Some(name) = self.starter {
            out.write_all(named(&name)?.text.as_bytes())?;
        } else {
            for starter in STARTERS {
                writeln!(out, "{:17} {}", starter.name, starter.summary())?;
            }
        }
        Ok(out.flush()?)
    }
}
