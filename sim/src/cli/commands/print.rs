//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout};

use crate::cli::hints::describe_warning;
use crate::cli::usage::say;
use crate::{Observer, Subscription, Warning};

pub fn stdout() -> BufWriter<Stdout> {
    BufWriter::with_capacity(1 << 16, io::stdout())
}

pub fn message(message: impl Display) {
    say(&message.to_string());
}

pub fn warning(warning: impl Display) {
    message(format_args!("warning: {warning}"));
}

/// Prints each warning as it comes.
pub struct Warnings;

impl Observer for Warnings {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, it: &Warning) {
        match it {
            // The command goes on, but will fail.
            Warning::Damaged { .. } => message(it),
            _ => warning(describe_warning(it)),
        }
    }
}
