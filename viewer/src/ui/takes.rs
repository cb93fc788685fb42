//! The list of takes, to switch between, name, compare and delete.

use std::path::PathBuf;

use egui::{ScrollArea, Ui};
use egui_phosphor::regular as icons;
use reprise_formats::units::Dimension;
use reprise_sim::session::takes::Take;

use super::UiContext;
use super::widgets::{number_field, text_field, toggle_button};
use crate::comparison::Layout;
use crate::takes::Command;

/// A longer list scrolls.
const MAX_HEIGHT: f32 = 115.0;

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    let asking = ui.id().with("to delete");
    let mut to_delete = ui.data_mut(|data| data.remove_temp::<PathBuf>(asking));
    ScrollArea::vertical().max_height(MAX_HEIGHT).auto_shrink([false, true]).show(ui, |ui| {
        for take in cx.takes.tree().takes().to_vec() {
            if ui.horizontal(|ui| row(ui, cx, &take)).inner {
                to_delete = Some(take.path);
            }
        }
    });
    if let Some(path) = to_delete {
        let file = path.file_name().unwrap_or_default().display();
        let question = format!("Delete {}, and {file}?", cx.takes.tree().title(&path));
        ui.colored_label(ui.visuals().warn_fg_color, question);
        let answers =
            ui.horizontal(|ui| ["Delete", "Cancel"].map(|it| ui.button(it).clicked())).inner;
        match answers {
            [true, _] => cx.takes.push(Command::Delete(path)),
            [_, true] => {}
            _ => ui.data_mut(|data| data.insert_temp(asking, path)),
        }
    }
    ui.horizontal(|ui| {
        ui.label(cx.scene.view.units.heading("A butterfly nudges by", Dimension::LENGTH));
        match number_field(ui, "nudge", cx.takes.nudge_in(cx.scene), 60.0, cx.messages) {
            Some(distance) if distance > 0.0 => cx.takes.nudge = Some(distance),
            Some(_) => cx.messages.warn("a nudge must be above 0"),
            None => {}
        }
    });
    if cx.comparison.is_some() {
        ui.horizontal(|ui| {
            ui.label("Compare (K)");
            ui.selectable_value(cx.layout, Layout::Ghost, "Ghost");
            ui.selectable_value(cx.layout, Layout::Split, "Side by side");
        });
    }
}

/// Returns whether the user wants it deleted.
fn row(ui: &mut Ui, cx: &mut UiContext, take: &Take) -> bool {
    let is_shown = take.path == cx.playback.recording().path();
    let is_compared = cx.comparison.as_ref().is_some_and(|it| it.path() == take.path);
    ui.spacing_mut().item_spacing.x = 4.0;
    if ui.radio(is_shown, "").on_hover_text(format!("Show {}", take.path.display())).clicked() {
        cx.takes.push(Command::SwitchTo(take.path.clone()));
    }
    let title = cx.takes.tree().title(&take.path);
    if let Some(name) = text_field(ui, &take.path, &title, 128.0).filter(|name| !name.is_empty()) {
        cx.takes.rename(&take.path, &name);
    }
    if ui.add_enabled(!is_shown, toggle_button("Compare", is_compared)).clicked() {
        cx.takes.push(if is_compared {
            Command::StopComparing
        } else {
            Command::CompareWith(take.path.clone())
        });
    }
    take.parent.is_some() && ui.button(icons::TRASH).on_hover_text("Delete this take").clicked()
}
