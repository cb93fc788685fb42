//! The buttons above the track, and the status beside them.

use egui_macroquad::egui::{Button, Color32, Label, RichText, Ui, vec2};
use reprise_formats::export::report::PercentG;
use reprise_formats::units::Dimension;

use super::UiContext;
use super::widgets::{rest_of_line, short, slider};
use crate::takes::Command;

pub fn show(ui: &mut Ui, cx: &mut UiContext, seconds_per_frame: f64) {
    let UiContext { scene, playback, live, takes, .. } = cx;
    ui.add_space(3.0);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let mut button = |icon: &str, hint: &str| {
            ui.add(Button::new(icon).min_size(vec2(26.0, 20.0))).on_hover_text(hint).clicked()
        };
        let plays = |is_reversed| {
            playback.timeline.is_playing && playback.timeline.is_reversed == is_reversed
        };
        let icons = [if plays(true) { "⏸" } else { "◀" }, if plays(false) { "⏸" } else { "▶" }];
        if button("⏮", "Start (Home)") {
            playback.timeline.seek(0.0);
        }
        if button("⏪", "Previous event ([)") {
            playback.step_event(true);
        }
        if button("‹", "Frame back (,)") {
            playback.step_frame(true);
        }
        if button(icons[0], "Play backwards (Backspace)") {
            playback.timeline.toggle_towards(true);
        }
        if button(icons[1], "Play or pause (Space)") {
            playback.timeline.toggle_towards(false);
        }
        if button("›", "Frame on (.)") {
            live.step_if_live(playback);
            playback.step_frame(false);
        }
        if button("⏩", "Next event (])") {
            playback.step_event(false);
        }
        if button("⏭", "End (End)") {
            playback.timeline.seek(playback.timeline.end());
        }
        let is_looping = playback.timeline.loop_range().is_some();
        if ui
            .selectable_label(is_looping, "Loop")
            .on_hover_text("Shift-drag on the track for a part")
            .clicked()
        {
            playback.timeline.set_loop_range((!is_looping).then(|| playback.timeline.visible()));
        }
        ui.spacing_mut().item_spacing.x = 8.0;
        ui.spacing_mut().slider_width = 80.0;
        // A slider does not wrap by itself.
        if ui.available_size_before_wrap().x < 140.0 {
            ui.end_row();
        }
        let mut factor = playback.timeline.speed / scene.base_speed();
        if ui
            .add(slider(&mut factor, 0.01..=100.0).suffix("×"))
            .on_hover_text("Speed (- and +)")
            .changed()
        {
            playback.timeline.speed = factor.clamp(1e-6, 1e6) * scene.base_speed();
        }
        if live.is_live(playback) {
            ui.label(RichText::new("LIVE").strong().color(Color32::from_rgb(255, 95, 95)));
        } else {
            if ui.button("Go live").on_hover_text("Run on from the end").clicked() {
                live.continue_from_end(playback);
            }
            let hint = "Run on without the later gestures, in a new take (Ctrl+Enter)";
            if ui.button("Continue from here").on_hover_text(hint).clicked() {
                takes.push(Command::ContinueFromHere);
            }
        }
        let time = scene.view.units.value(PercentG(playback.timeline.time()), Dimension::TIME);
        ui.add(Label::new(RichText::new(format!("t = {time:<9}")).monospace()).extend());
        if !live.has_engine() && !playback.recording().is_complete() {
            ui.colored_label(ui.visuals().warn_fg_color, "unfinished");
        }
        let state =
            if live.is_live(playback) && playback.timeline.is_playing && live.speed_share() < 0.9 {
                format!(
                    "slowed to {}×   ",
                    short((100.0 * factor * live.speed_share()).round() / 100.0)
                )
            } else if scene.frame().is_exact {
                "exact   ".into()
            } else {
                String::new()
            };
        let count = scene.frame().bodies.len();
        let (bodies, rate) =
            (if count == 1 { "body" } else { "bodies" }, seconds_per_frame.recip());
        let status = RichText::new(format!("{count} {bodies}   {state}{rate:.0} fps")).weak();
        if let Some(line) = rest_of_line(ui, status).filter(|_| scene.frame().is_exact) {
            line.on_hover_text("This is the engine's state, not a stored frame");
        }
    });
}
