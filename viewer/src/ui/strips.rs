//! The strips above and below the scene, which say what it shows without covering it.

use egui::text::LayoutJob;
use egui::{Context, RichText, Sense, TextStyle, TopBottomPanel, Ui};
use egui_phosphor::regular as icons;
use reprise_formats::scenario::view::Tool;
use reprise_formats::units::Dimension;

use super::theme::{
    ACCENT_TEXT, COMPARED_COLOR, MATCH_COLOR, PLAY_HEAD_COLOR, STRONG_TEXT, TEXT, WARNING_COLOR,
    WEAK_TEXT, panel_frame,
};
use super::widgets::{main_button, rest_of_line};
use super::{Request, UiContext};
use crate::annotations::legend;
use crate::comparison::Layout;
use crate::playback::Playback;
use crate::text::{capitalised, short};
use crate::tools::cue::Game;

/// The rest of a longer one shows under the pointer.
const MAX_CAPTION_LINES: usize = 3;

/// A lower window, such as a phone on its side, needs its room for the scene.
const LOW: f32 = 400.0;

/// Without panels, a game still has its score, and two takes their names.
pub fn show(context: &Context, cx: &mut UiContext, has_panels: bool) {
    let above = |id: &'static str| TopBottomPanel::top(id).frame(panel_frame(12, 5));
    let below = |id: &'static str| TopBottomPanel::bottom(id).frame(panel_frame(12, 5));
    let has_room = has_panels && context.screen_rect().height() >= LOW;
    if let Some(verdict) = cx.verdict.filter(|it| has_room || !it.is_match()) {
        let (icon, text, color) = match verdict.is_match() {
            true => {
                (icons::SEAL_CHECK, "Replayed bit for bit: the link's hash matched", MATCH_COLOR)
            }
            false => (
                icons::WARNING,
                "The link's hash did not match: this is another run",
                WARNING_COLOR,
            ),
        };
        above("verdict").show(context, |ui| {
            ui.colored_label(color, format!("{icon} {text}"))
                .on_hover_text(capitalised(&verdict.to_string()))
        });
    }
    if let Some(caption) = cx.scene.view.caption.as_ref().filter(|_| has_room) {
        above("caption").show(context, |ui| {
            ui.horizontal_top(|ui| {
                ui.colored_label(ACCENT_TEXT, format!("{} Try this", icons::LIGHTBULB));
                let font = TextStyle::Body.resolve(ui.style());
                let mut text =
                    LayoutJob::simple(caption.clone(), font, STRONG_TEXT, ui.available_width());
                text.wrap.max_rows = MAX_CAPTION_LINES;
                ui.label(ui.painter().layout_job(text));
            })
        });
    }
    if cx.comparison.is_some() {
        above("take names").show(context, |ui| take_names(ui, cx));
    }
    let entries = legend::entries(cx.scene, cx.layers);
    if has_room && !entries.is_empty() {
        below("legend").show(context, |ui| {
            let (mut shape, size) =
                legend::lay_out(ui.painter(), &entries, ui.available_width(), TEXT);
            shape.translate(ui.allocate_exact_size(size, Sense::hover()).0.min.to_vec2());
            ui.painter().add(shape);
        });
    }
    if cx.scene.view.tool == Tool::Cue {
        below("score").show(context, |ui| score(ui, cx));
    }
}

fn take_names(ui: &mut Ui, cx: &UiContext) {
    let Some(other) = &cx.comparison else { return };
    let title = |playback: &Playback| cx.takes.tree().title(playback.recording().path());
    let ghost = if *cx.layout == Layout::Ghost { "Ghost: " } else { "" };
    let mut second = format!("{ghost}{}", title(&other.playback));
    if other.has_ended() {
        let end = cx.scene.view.units.value(short(other.playback.end_time()), Dimension::TIME);
        second += &format!(", which ends at {end}");
    }
    let names = [(title(cx.playback), PLAY_HEAD_COLOR), (second, COMPARED_COLOR)];
    ui.columns(2, |columns| {
        for (ui, (name, color)) in columns.iter_mut().zip(names) {
            ui.vertical_centered(|ui| rest_of_line(ui, RichText::new(name).color(color)));
        }
    });
}

fn score(ui: &mut Ui, cx: &mut UiContext) {
    let game = Game::of(cx.scene, cx.playback.recording());
    ui.spacing_mut().interact_size.y = 26.0;
    ui.horizontal(|ui| {
        let counts = [
            ("Score", game.score),
            ("Shots", game.shots as f64),
            ("Balls left", game.balls_left as f64),
        ];
        for (name, count) in counts {
            ui.colored_label(WEAK_TEXT, name);
            ui.label(RichText::new(count.to_string()).size(19.0).color(STRONG_TEXT));
            ui.add_space(8.0);
        }
        let is_cleared = game.balls_left == 0 && cx.scene.initial_count() > 1;
        let status = match cx.tools.cue.power {
            _ if is_cleared => "Cleared".into(),
            Some(power) => format!("Power {:.0}%", 100.0 * power),
            None if game.can_shoot && game.shots == 0 => "Your break".into(),
            None if game.can_shoot => "Your shot".into(),
            None => "Rolling".into(),
        };
        ui.colored_label(ACCENT_TEXT, status);
        if is_cleared {
            cx.requests
                .extend(ui.add(main_button("Play again")).clicked().then_some(Request::PlayAgain));
            cx.messages.info_once(format!("Table cleared: {} points", game.score));
        }
    });
}
