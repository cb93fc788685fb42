//! The buttons above the track, and the time.

use egui::{Label, RichText, Sense, Ui, vec2};
use egui_phosphor::regular as icons;
use reprise_formats::export::report::PercentG;
use reprise_formats::units::Dimension;

use super::UiContext;
use super::theme::{LIVE_COLOR, STRONG_TEXT, WARNING_COLOR};
use super::widgets::{flat_button, main_button, slider};
use crate::takes::Command;

pub fn show(ui: &mut Ui, cx: &mut UiContext) {
    ui.spacing_mut().interact_size.y = 26.0;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        buttons(ui, cx);
        ui.spacing_mut().item_spacing.x = 8.0;
        ui.spacing_mut().interact_size.y = 20.0;
        ui.add_space(8.0);
        let UiContext { scene, playback, live, takes, .. } = cx;
        let time = scene.view.units.value(PercentG(playback.timeline.time()), Dimension::TIME);
        ui.add(
            Label::new(RichText::new(format!("t = {time:<12}")).monospace().color(STRONG_TEXT))
                .extend(),
        );
        // A slider does not wrap by itself.
        if ui.available_size_before_wrap().x < 140.0 {
            ui.end_row();
        }
        ui.spacing_mut().slider_width = 70.0;
        let mut factor = playback.timeline.speed / scene.base_speed();
        let speed = ui.add(slider(&mut factor, 0.01..=100.0).suffix("×"));
        if speed.on_hover_text("Speed (- and +)").changed() {
            playback.timeline.speed = factor.clamp(1e-6, 1e6) * scene.base_speed();
        }
        if live.is_live(playback) {
            let (dot, _) = ui.allocate_exact_size(vec2(4.0, 8.0), Sense::hover());
            ui.painter().circle_filled(dot.center(), 3.5, LIVE_COLOR);
            ui.colored_label(LIVE_COLOR, "Live");
        } else {
            if ui.button("Go live").on_hover_text("Run on from the end").clicked() {
                live.continue_from_end(playback);
            }
            let hint = "Run on without the later gestures, in a new take (Ctrl+Enter)";
            let is_narrow = ui.ctx().screen_rect().width() < 800.0;
            if ui
                .button(if is_narrow { "From here" } else { "Continue from here" })
                .on_hover_text(hint)
                .clicked()
            {
                takes.push(Command::ContinueFromHere);
            }
        }
        if !live.has_engine() && !playback.recording().is_complete() {
            ui.colored_label(WARNING_COLOR, "unfinished");
        }
    });
}

fn buttons(ui: &mut Ui, UiContext { playback, live, .. }: &mut UiContext) {
    let button = |ui: &mut Ui, icon: &str, hint: &str, is_on| {
        flat_button(ui, RichText::new(icon).size(15.0), is_on).on_hover_text(hint).clicked()
    };
    let (is_playing, is_reversed) = (playback.timeline.is_playing, playback.timeline.is_reversed);
    if button(ui, icons::SKIP_BACK, "Start (Home)", false) {
        playback.timeline.seek(0.0);
    }
    if button(ui, icons::CARET_DOUBLE_LEFT, "Previous event ([)", false) {
        playback.step_event(true);
    }
    if button(ui, icons::CARET_LEFT, "Frame back (,)", false) {
        playback.step_frame(true);
    }
    let icon = if is_playing && !is_reversed { icons::PAUSE } else { icons::PLAY };
    let play = ui.add(main_button(icon).min_size(vec2(40.0, 26.0)));
    if play.on_hover_text("Play or pause (Space)").clicked() {
        playback.timeline.toggle_towards(false);
    }
    if button(ui, icons::CARET_RIGHT, "Frame on (.)", false) {
        live.step_if_live(playback);
        playback.step_frame(false);
    }
    if button(ui, icons::CARET_DOUBLE_RIGHT, "Next event (])", false) {
        playback.step_event(false);
    }
    if button(ui, icons::SKIP_FORWARD, "End (End)", false) {
        playback.timeline.seek(playback.timeline.end());
    }
    if button(ui, icons::REWIND, "Play backwards (Backspace)", is_playing && is_reversed) {
        playback.timeline.toggle_towards(true);
    }
    let is_looping = playback.timeline.loop_range().is_some();
    if button(ui, icons::REPEAT, "Loop. Shift-drag on the track for a part.", is_looping) {
        playback.timeline.set_loop_range((!is_looping).then(|| playback.timeline.visible()));
    }
}
