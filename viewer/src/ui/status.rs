//! Messages, the tool's hint, and how the playing goes.

use egui::{Align, Context, Frame, Label, Layout, Margin, RichText, Sense, Ui};
use egui_phosphor::regular as icons;

use super::theme::{ACCENT_TEXT, STRONG_TEXT, WARNING_COLOR, WARNING_FILL, WEAK_TEXT};
use super::widgets::rest_of_line;
use super::{UiContext, tool_bar};
use crate::messages::Messages;
use crate::text::short;

pub const HEIGHT: f32 = 24.0;

/// Frames a second, counted over half a second or one frame, whichever is longer.
#[derive(Default)]
pub struct FrameRate {
    frames: u32,
    seconds: f64,
    latest: Option<f64>,
}

impl FrameRate {
    pub fn count(&mut self, seconds: f64) {
        (self.frames, self.seconds) = (self.frames + 1, self.seconds + seconds);
        if self.seconds >= 0.5 {
            *self = Self { latest: Some(f64::from(self.frames) / self.seconds), ..Self::default() };
        }
    }

    pub fn text(&self) -> Option<String> {
        self.latest.map(|rate| format!("{rate:.0$} fps", usize::from(rate < 9.95)))
    }
}

pub fn show(ui: &mut Ui, cx: &UiContext, frame_rate: &FrameRate) {
    let UiContext { scene, playback, live, .. } = cx;
    let small = |text: String| RichText::new(text).size(12.0).color(WEAK_TEXT);
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = 14.0;
        frame_rate.text().map(|text| ui.label(small(text)));
        let count = scene.frame().bodies.len();
        ui.label(small(format!("{count} {}", if count == 1 { "body" } else { "bodies" })));
        if live.is_live(playback) && playback.timeline.is_playing && live.speed_share() < 0.9 {
            let factor = playback.timeline.speed / scene.base_speed() * live.speed_share();
            ui.label(small(format!("slowed to {}×", short((100.0 * factor).round() / 100.0))));
        } else if scene.frame().is_exact {
            ui.label(small("exact".into()))
                .on_hover_text("This is the engine's state, not a stored frame");
        }
        if let Some([done, count]) = cx.film_progress {
            ui.label(small(format!("filming {}%", 100 * done / count)).color(ACCENT_TEXT));
        }
        let text = match cx.messages.current().filter(|message| !message.is_warning).last() {
            Some(message) => small(message.text.clone()).color(STRONG_TEXT),
            None if scene.camera.is_flying => {
                small("Flying: W A S D, Space, Shift and the mouse. Tab ends it.".into())
            }
            None => small(tool_bar::hint(scene.view.tool).into()),
        };
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| rest_of_line(ui, text));
    });
}

/// A band along the foot of what is left of the window, while there are warnings.
pub fn warnings(context: &Context, messages: &mut Messages) {
    let is_due = messages.current().any(|message| message.is_warning);
    let frame = Frame::new().fill(WARNING_FILL).inner_margin(Margin::symmetric(12, 6));
    if is_due {
        egui::TopBottomPanel::bottom("warnings").frame(frame).show(context, |ui| {
            let mut is_dismissed = false;
            // The scene keeps most of the room.
            egui::ScrollArea::vertical()
                .max_height(0.2 * context.screen_rect().height())
                .auto_shrink([false, true])
                .show(ui, |ui| {
                    for message in messages.current().filter(|message| message.is_warning) {
                        let text = RichText::new(format!("{}  {}", icons::WARNING, message.text));
                        let label =
                            Label::new(text.size(12.5).color(WARNING_COLOR)).sense(Sense::click());
                        is_dismissed |= ui.add(label).on_hover_text("Click to dismiss").clicked();
                    }
                });
            if is_dismissed {
                messages.dismiss_warnings();
            }
        });
    }
}
