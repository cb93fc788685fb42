//! Choosing a file on a desktop. A browser has a picker of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Align2, Context, vec2};
use egui_file_dialog::{DialogState, FileDialog};
use egui_phosphor::regular as icons;

#[derive(Clone, Copy)]
pub enum Purpose {
    Open,
    LoadView,
    Keep,
}

/// A list of files inside the window, which looks and works the same on every system.
pub struct FilePicker {
    dialog: FileDialog,
    pub purpose: Purpose,
}

impl FilePicker {
    pub fn to_open() -> Self {
        Self::to_read(Purpose::Open, "Open", "Reprise files", &[".bin", ".toml"])
    }

    pub fn to_load_view() -> Self {
        Self::to_read(Purpose::LoadView, "Load a view", "Views", &[".toml"])
    }

    fn to_read(purpose: Purpose, title: &str, kind: &str, extensions: &'static [&str]) -> Self {
        let is_of_kind = |path: &Path| {
            let name = path.to_string_lossy().to_lowercase();
            extensions.iter().any(|it| name.ends_with(it)) && !name.ends_with("-takes.toml")
        };
        let dialog = Self::dialog(title).add_file_filter(kind, Arc::new(is_of_kind));
        let mut dialog = dialog.default_file_filter(kind);
        dialog.pick_file();
        Self { dialog, purpose }
    }

    /// It does not offer to replace a file.
    pub fn to_keep(path: &Path) -> Self {
        let mut dialog = Self::dialog("Keep this session as")
            .default_file_name(&path.display().to_string())
            .allow_file_overwrite(false);
        dialog.save_file();
        Self { dialog, purpose: Purpose::Keep }
    }

    fn dialog(title: &str) -> FileDialog {
        let dialog = FileDialog::new().title(title).anchor(Align2::CENTER_CENTER, [0.0, 0.0]);
        dialog.default_file_icon(icons::FILE).default_folder_icon(icons::FOLDER).show_devices(false)
    }

    /// Once it has closed, returns the path if one was chosen.
    pub fn show(&mut self, context: &Context) -> Option<Option<PathBuf>> {
        self.dialog.config_mut().max_size = Some(context.screen_rect().size() - vec2(50.0, 90.0));
        self.dialog.update(context);
        (self.dialog.state() != DialogState::Open).then(|| self.dialog.take_picked())
    }
}
