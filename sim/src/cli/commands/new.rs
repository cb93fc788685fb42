//! `sim new`.

use std::io::Write;

use super::failure::Outcome;
use super::print;
use crate::starters::{STARTERS, find};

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
            let starter = find(&name).ok_or_else(|| {
                let names: Vec<&str> = STARTERS.iter().map(|starter| starter.name).collect();
                format!("there is no starter {name:?}; choose from {}", names.join(", "))
            })?;
            out.write_all(starter.text.as_bytes())?;
        } else {
            for starter in STARTERS {
                writeln!(out, "{:17} {}", starter.name, starter.summary())?;
            }
        }
        Ok(out.flush()?)
    }
}
