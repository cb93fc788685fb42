//! The system's clipboard.
//!
//! macroquad's own user interface, which cannot be switched off, empties it at the start of every
//! frame in which Ctrl+C or Ctrl+X is down. So what is copied is written until those keys are up.

use std::cell::RefCell;

use macroquad::input::{KeyCode, is_key_down};
use macroquad::miniquad::window::{clipboard_get, clipboard_set};

thread_local! {
    static COPIED: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub fn text() -> String {
    clipboard_get().unwrap_or_default()
}

/// It takes effect at the next [`flush`].
pub fn copy(text: String) {
    #[cfg(not(target_family = "wasm"))]
    COPIED.set(Some(text));
    #[cfg(target_family = "wasm")]
    crate::browser::script::copy_text(&text);
}

/// Call it at the end of each frame.
pub fn flush() {
    if let Some(text) = COPIED.take() {
        clipboard_set(&text);
        COPIED.set((is_key_down(KeyCode::C) || is_key_down(KeyCode::X)).then_some(text));
    }
}
