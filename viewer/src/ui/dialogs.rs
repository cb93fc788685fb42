//! What the window asks the user, and what it makes them wait for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Align2, Button, Context, Modal, RichText, vec2};
use egui_file_dialog::{DialogState, FileDialog};
use egui_phosphor::regular as icons;

use super::theme::STRONG_TEXT;
use super::widgets::main_button;

/// Says that a scene is being read or built, or files are being moved.
pub fn waiting(context: &Context, text: &str) {
    Modal::new("waiting".into()).frame(egui::Frame::window(&context.style())).show(context, |ui| {
        ui.horizontal(|ui| {
            ui.spinner();
            ui.label(text);
        })
    });
}

/// Returns the number of the answer once there is one. Enter gives the first, and Esc the last.
pub fn question(context: &Context, title: &str, text: &str, answers: &[&str]) -> Option<usize> {
    let modal =
        Modal::new("question".into()).frame(egui::Frame::window(&context.style()).inner_margin(18));
    let shown = modal.show(context, |ui| {
        ui.set_width(320.0);
        ui.label(RichText::new(title).heading().color(STRONG_TEXT));
        ui.add_space(4.0);
        ui.label(text);
        ui.add_space(12.0);
        ui.horizontal(|ui| {
            let button = |(number, &answer): (usize, &&str)| {
                let button = if number == 0 { main_button(answer) } else { Button::new(answer) };
                ui.add(button.min_size(vec2(76.0, 28.0))).clicked().then_some(number)
            };
            answers.iter().enumerate().map(button).fold(None, Option::or)
        })
    });
    let is_entered = context.input(|input| input.key_pressed(egui::Key::Enter));
    let by_key = is_entered.then_some(0).or(shown.should_close().then_some(answers.len() - 1));
    shown.inner.inner.or(by_key)
}

/// A list of files inside the window, which looks and works the same on every system.
pub struct FilePicker(FileDialog);

impl FilePicker {
    pub fn to_open(title: &str, kind: &str, extensions: &'static [&str]) -> Self {
        let is_of_kind = |path: &Path| {
            let name = path.to_string_lossy().to_lowercase();
            extensions.iter().any(|it| name.ends_with(it)) && !name.ends_with("-takes.toml")
        };
        let dialog = Self::dialog(title).add_file_filter(kind, Arc::new(is_of_kind));
        let mut dialog = dialog.default_file_filter(kind);
        dialog.pick_file();
        Self(dialog)
    }

    /// It does not offer to replace a file.
    pub fn to_save(title: &str, name: &str) -> Self {
        let mut dialog = Self::dialog(title).default_file_name(name).allow_file_overwrite(false);
        dialog.save_file();
        Self(dialog)
    }

    fn dialog(title: &str) -> FileDialog {
        let dialog = FileDialog::new().title(title).anchor(Align2::CENTER_CENTER, [0.0, 0.0]);
        dialog.default_file_icon(icons::FILE).default_folder_icon(icons::FOLDER).show_devices(false)
    }

    /// Once it has closed, returns the path if one was chosen.
    pub fn show(&mut self, context: &Context) -> Option<Option<PathBuf>> {
        self.0.config_mut().max_size = Some(context.screen_rect().size() - vec2(50.0, 90.0));
        self.0.update(context);
        (self.0.state() != DialogState::Open).then(|| self.0.take_picked())
    }
}
