//! Parsing a program's arguments, and speaking in its name.

use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::OnceLock;

use clap::error::{ContextKind, ContextValue};

use crate::text::{distance_if_near, printable};

static PROGRAM: OnceLock<String> = OnceLock::new();

/// Prints a line on standard error, with its control characters escaped. Unlike `eprintln!`, this
/// survives a closed stream.
pub(super) fn say(message: &str) {
    let program = PROGRAM.get().map_or("reprise", String::as_str);
    // One write, so that the lines of processes that share the stream do not mix.
    let _ = io::stderr().write_all(format!("{program}: {}\n", printable(message)).as_bytes());
}

/// Like [`clap::Parser::parse_from`], but the error repeats no control character, and suggests only a
/// word that is near.
pub fn parse<T: clap::Parser>(arguments: impl IntoIterator<Item = OsString>) -> T {
    PROGRAM.get_or_init(|| T::command().get_name().into());
    T::try_parse_from(arguments).unwrap_or_else(|mut error| {
        drop_far_suggestions(&mut error);
        escape_arguments(&mut error);
        error.exit()
    })
}

fn drop_far_suggestions(error: &mut clap::Error) {
    for (typed, suggested) in [
        (ContextKind::InvalidSubcommand, ContextKind::SuggestedSubcommand),
        (ContextKind::InvalidArg, ContextKind::SuggestedArg),
        (ContextKind::InvalidValue, ContextKind::SuggestedValue),
    ] {
        let Some(typed) = error.get(typed).map(ToString::to_string) else { continue };
        let mut words = match error.remove(suggested) {
            Some(ContextValue::String(word)) => vec![word],
            Some(ContextValue::Strings(words)) => words,
            _ => continue,
        };
        let typed = typed.trim_start_matches('-');
        words.retain(|word| distance_if_near(typed, word.trim_start_matches('-')).is_some());
        if !words.is_empty() {
            error.insert(suggested, ContextValue::Strings(words));
        }
    }
}

fn escape_arguments(error: &mut clap::Error) {
    for kind in [ContextKind::InvalidSubcommand, ContextKind::InvalidArg, ContextKind::InvalidValue]
    {
        if let Some(ContextValue::String(typed)) = error.get(kind)
            && printable(typed) != **typed
        {
            error.insert(kind, ContextValue::String(printable(typed).into()));
            // These tips repeat the argument.
            error.remove(ContextKind::Suggested);
        }
    }
}
