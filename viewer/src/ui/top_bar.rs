//! The way to the gallery, the scene's name and file, and what saves something.

use egui::{Align, Layout, RichText, Ui, vec2};
use egui_phosphor::regular as icons;

use super::theme::{STRONG_TEXT, WEAK_TEXT};
use super::widgets::{caption, flat_button, main_button, rest_of_line};
use super::{Request, SharedAs, Side, UiContext};
use crate::IS_IN_BROWSER;
use crate::export::obj::Style;
use crate::text::file_size;

pub const HEIGHT: f32 = 40.0;
/// In a narrower window, the buttons have only their icons.
const NARROW: f32 = 600.0;

pub fn show(ui: &mut Ui, cx: &mut UiContext, side: &mut Option<Side>, has_help: &mut bool) {
    let is_narrow = ui.available_width() < NARROW;
    let label = |icon: &str, text: &str| match is_narrow || text.is_empty() {
        true => RichText::new(icon).size(16.0),
        false => RichText::new(format!("{icon}  {text}")),
    };
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (icon, text, hint, request) in [
            (icons::SQUARES_FOUR, "Gallery", "Choose another scene", Request::Gallery),
            (icons::FOLDER_OPEN, "Open", "Open a recording or a scenario (Ctrl+O)", Request::Open),
        ] {
            let button = flat_button(ui, label(icon, text), false).on_hover_text(hint);
            cx.requests.extend(button.clicked().then_some(request));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let mut toggle = |ui: &mut Ui, text, hint, page| {
                if flat_button(ui, text, *side == Some(page) && page == Side::Film)
                    .on_hover_text(hint)
                    .clicked()
                {
                    *side = match *side {
                        Some(Side::Film) => Some(Side::Settings),
                        Some(shown) if shown == page => None,
                        _ => Some(page),
                    };
                }
            };
            toggle(
                ui,
                label(icons::SIDEBAR_SIMPLE, ""),
                "Show or hide the side panel",
                Side::Settings,
            );
            *has_help ^= flat_button(ui, label(icons::QUESTION, ""), *has_help)
                .on_hover_text("Controls (?)")
                .clicked();
            // A film needs ffmpeg.
            if !IS_IN_BROWSER {
                toggle(ui, label(icons::FILM_STRIP, "Film"), "Make a video or a GIF", Side::Film);
            }
            ui.scope(|ui| {
                ui.spacing_mut().interact_size.y = 26.0;
                ui.visuals_mut().widgets.inactive.weak_bg_fill = Default::default();
                ui.menu_button(label(icons::FLOPPY_DISK, "Save"), |ui| save_menu(ui, cx));
            });
            ui.spacing_mut().item_spacing.x = 8.0;
            ui.add_space(6.0);
            if IS_IN_BROWSER {
                share_button(ui, cx);
            } else if let Some(bytes) = cx.temporary_bytes {
                keep_button(ui, cx, bytes, is_narrow);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| title(ui, cx));
        });
    });
}

fn share_button(ui: &mut Ui, cx: &mut UiContext) {
    let share = ui.add(main_button(format!("{}  Share", icons::LINK)).min_size(vec2(54.0, 24.0)));
    let is_clicked = share.on_hover_text("Copy a link that replays this run exactly").clicked();
    cx.requests.extend(is_clicked.then_some(Request::Share(SharedAs::Link)));
}

fn keep_button(ui: &mut Ui, cx: &mut UiContext, bytes: u64, is_narrow: bool) {
    let hint = "Move this session to the working folder (Ctrl+S). If not, it is deleted when you leave it.";
    let keep = ui.add(main_button("Keep").min_size(vec2(54.0, 24.0))).on_hover_text(hint);
    cx.requests.extend(keep.clicked().then_some(Request::Keep));
    let size = file_size(bytes);
    let text = if is_narrow { size } else { format!("Temporary, {size}") };
    ui.colored_label(WEAK_TEXT, text).on_hover_text(hint);
}

fn title(ui: &mut Ui, cx: &UiContext) {
    let recording = cx.playback.recording();
    ui.add_space(10.0);
    if let Some(name) = recording.scenario().map(|it| &it.name).filter(|name| !name.is_empty()) {
        rest_of_line(ui, RichText::new(name).size(15.0).color(STRONG_TEXT));
    }
    if cx.temporary_bytes.is_none() {
        let (path, verb) =
            (recording.path(), if cx.live.has_engine() { "recording to " } else { "" });
        let text = format!("{verb}{}", path.file_name().unwrap_or_default().display());
        let line = rest_of_line(ui, RichText::new(text).color(WEAK_TEXT));
        line.map(|line| line.on_hover_text(path.display().to_string()));
    }
}

fn save_menu(ui: &mut Ui, cx: &mut UiContext) {
    let scenario = |has_current_bodies| Request::SaveScenario { has_current_bodies };
    let keep = cx.temporary_bytes.map(|bytes| match IS_IN_BROWSER {
        true => (format!("Recording, {} (Ctrl+S)", file_size(bytes)), Request::Keep),
        false => ("Keep as…".into(), Request::KeepAs),
    });
    let groups = [
        ("Session", keep.iter().map(|(text, request)| (text.as_str(), request.clone())).collect()),
        (
            "Picture",
            vec![(
                if IS_IN_BROWSER { "Screenshot" } else { "Screenshot (F12)" },
                Request::Screenshot,
            )],
        ),
        (
            "Scenario",
            vec![
                ("With the first bodies", scenario(false)),
                ("With the present bodies", scenario(true)),
            ],
        ),
        (
            "OBJ",
            vec![
                ("Spheres", Request::Obj(Style::Spheres)),
                ("Surfaces", Request::Obj(Style::Surfaces)),
                ("Points", Request::Obj(Style::Points)),
            ],
        ),
        ("View", vec![("Save view", Request::SaveView), ("Load view…", Request::LoadView)]),
        (
            "Share",
            vec![
                ("Copy a link", Request::Share(SharedAs::Link)),
                ("One HTML file", Request::Share(SharedAs::Page)),
            ],
        ),
    ];
    ui.set_min_width(170.0);
    ui.spacing_mut().item_spacing.y = 2.0;
    // A phone on its side has no room for all.
    let list =
        egui::ScrollArea::vertical().max_height(ui.ctx().screen_rect().height() - HEIGHT - 24.0);
    list.show(ui, |ui| {
        for (heading, items) in groups.into_iter().filter(|(_, items)| !items.is_empty()) {
            ui.label(caption(heading));
            for (text, request) in items {
                if ui.button(text).clicked() {
                    cx.requests.push(request);
                    ui.close_menu();
                }
            }
            ui.add_space(5.0);
        }
    });
}
