//! Files that are dropped on the window.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};

use macroquad::input::get_dropped_files;
use macroquad::miniquad::window::{dropped_file_count, dropped_file_path};

const TITLE: &str = "Reprise";

/// On X11 it is unique, since miniquad gives no other way to find its window.
pub fn first_title() -> String {
    if cfg!(target_os = "linux") {
        format!("{TITLE} ({})", std::process::id())
    } else {
        TITLE.into()
    }
}

pub struct DroppedFiles {
    from_x11: Receiver<Vec<PathBuf>>,
    last: Vec<PathBuf>,
}

impl DroppedFiles {
    pub fn listen() -> Self {
        let (sender, from_x11) = channel();
        #[cfg(target_os = "linux")]
        reprise_formats::platform::spawn(move || {
            super::xdnd::serve(&first_title(), TITLE, &sender).is_ok()
        });
        #[cfg(not(target_os = "linux"))]
        drop(sender);
        Self { from_x11, last: Vec::new() }
    }

    /// Those of the latest drop, once.
    pub fn take(&mut self) -> Option<Vec<PathBuf>> {
        let paths: Vec<PathBuf> = (0..dropped_file_count()).filter_map(dropped_file_path).collect();
        // On Windows, miniquad notes the paths but sends no event.
        let is_new = !get_dropped_files().is_empty() || paths != self.last;
        self.last.clone_from(&paths);
        self.from_x11.try_iter().last().or(is_new.then_some(paths))
    }
}
