//! Messages for the user, shown in the window for a while, and on standard error.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use reprise_formats::platform::Instant;

const MAX_SHOWN: usize = 4;

pub struct Message {
    pub text: String,
    pub is_warning: bool,
    until: Instant,
}

#[derive(Default)]
pub struct Messages {
    shown: VecDeque<Message>,
    reported: HashSet<String>,
}

impl Messages {
    pub fn info(&mut self, text: impl ToString) {
        self.push(text.to_string(), false);
    }

    pub fn warn(&mut self, text: impl ToString) {
        self.push(text.to_string(), true);
    }

    /// For a fault that would otherwise be reported at every frame.
    pub fn warn_once(&mut self, text: impl ToString) {
        if self.reported.insert(text.to_string()) {
            self.warn(text);
        }
    }

    pub fn info_once(&mut self, text: impl ToString) {
        if self.reported.insert(text.to_string()) {
            self.info(text);
        }
    }

    pub fn current(&self) -> impl Iterator<Item = &Message> {
        self.shown.iter().filter(|message| message.until > Instant::now())
    }

    pub fn dismiss_warnings(&mut self) {
        self.shown.retain(|message| !message.is_warning);
    }

    fn push(&mut self, text: String, is_warning: bool) {
        let text =
            if crate::IS_IN_BROWSER { crate::paths::without_folders_of_tab(&text) } else { text };
        if !self.current().any(|message| message.text == text) {
            log(&format!("{}{text}", if is_warning { "warning: " } else { "" }));
        }
        self.shown.retain(|message| message.text != text);
        if self.shown.len() == MAX_SHOWN {
            self.shown.pop_front();
        }
        // A long warning takes a while to read.
        let seconds = if is_warning { (text.len() as u64 / 8).clamp(10, 30) } else { 4 };
        let until = Instant::now() + Duration::from_secs(seconds);
        self.shown.push_back(Message { text, is_warning, until });
    }
}

/// Prints a line on standard error, or in a browser's console. Unlike `eprintln!`, it survives a
/// closed terminal.
pub fn log(line: &str) {
    let line = reprise_formats::printable::line(line);
    #[cfg(not(target_family = "wasm"))]
    let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{line}\n").as_bytes());
    #[cfg(target_family = "wasm")]
    crate::browser::script::log(&line);
}
