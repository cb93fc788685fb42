//! What the window asks the user, and what it makes them wait for.

use std::path::Path;

use egui::{Button, Context, Modal, ModalResponse, ProgressBar, RichText, Ui, vec2};
use reprise_formats::limits::MAX_LINK_CHARACTERS;

use super::theme::{ACCENT, STRONG_TEXT};
use super::widgets::main_button;
use crate::IS_IN_BROWSER;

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
    ask(context, title, text, answers, answers.len() - 1)
}

fn ask(
    context: &Context,
    title: &str,
    text: &str,
    answers: &[&str],
    on_escape: usize,
) -> Option<usize> {
    let shown = titled(context, "question", title, |ui| {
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
    let by_key = is_entered.then_some(0).or(shown.should_close().then_some(on_escape));
    shown.inner.inner.or(by_key)
}

/// Like [`waiting`], with the share that is done. Returns whether the user calls it off.
pub fn progress(context: &Context, text: &str, share: f64) -> bool {
    let shown = titled(context, "progress", text, |ui| {
        ui.add_space(6.0);
        ui.add(ProgressBar::new(share as f32).fill(ACCENT).show_percentage());
        ui.add_space(10.0);
        ui.add(Button::new("Cancel").min_size(vec2(76.0, 28.0))).clicked()
    });
    shown.inner || context.input(|input| input.key_pressed(egui::Key::Escape))
}

/// Reports on the link that was copied, or without a report that there is none. The answer is
/// whether to save the run as a page.
pub fn link(context: &Context, report: Option<&str>) -> Option<bool> {
    const SAVE: &str = "Save as one file";
    if let Some(text) = report {
        return ask(context, "Link copied", text, &["Done", SAVE], 0).map(|answer| answer == 1);
    }
    let text = format!(
        "It would have over {MAX_LINK_CHARACTERS} characters. One HTML file can hold the run and \
         this viewer, and plays in any browser."
    );
    question(context, "Too long for a link", &text, &[SAVE, "Cancel"]).map(|answer| answer == 0)
}

/// Before a session is left. The answers are to keep it, to discard it, and to stay.
pub fn keep(context: &Context, scene: &str, path: &Path) -> Option<usize> {
    let (verb, text) = if IS_IN_BROWSER {
        ("Download", format!("What you did in {scene} is only in this tab."))
    } else {
        let path = path.display();
        (
            "Keep",
            format!(
                "What you did in {scene} is in a temporary session. Keep moves it to the working folder, as {path}."
            ),
        )
    };
    question(context, "Keep this session?", &text, &[verb, "Discard", "Cancel"])
}

fn titled<T>(
    context: &Context,
    id: &'static str,
    title: &str,
    body: impl FnOnce(&mut Ui) -> T,
) -> ModalResponse<T> {
    let frame = egui::Frame::window(&context.style()).inner_margin(18);
    Modal::new(id.into()).frame(frame).show(context, |ui| {
        ui.set_width((context.screen_rect().width() - 64.0).min(320.0));
        ui.label(RichText::new(title).heading().color(STRONG_TEXT));
        body(ui)
    })
}
