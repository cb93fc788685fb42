//! The events round the play head. A click jumps to one.

use egui_macroquad::egui::{Label, RichText, Sense, Ui};
use reprise_formats::export::events::cause_word;
use reprise_formats::export::report::PercentG;
use reprise_formats::snapshot::{Event, Happening};

use super::track::color_of;
use crate::state::ViewerState;

pub fn show(ui: &mut Ui, state: &mut ViewerState, events: &[Event]) {
    if let Some(id) = state.selected {
        ui.weak(format!("of {}", state.frame.title_of(id)));
    }
    if events.is_empty() {
        ui.weak("None near this time");
    }
    for event in events {
        let bodies: Vec<String> =
            event.what.bodies().into_iter().flatten().map(|id| state.frame.title_of(id)).collect();
        let detail = match event.what {
            Happening::Remove { cause, .. } => format!(" ({})", cause_word(cause)),
            Happening::Input { number } => number.to_string(),
            _ => String::new(),
        };
        let (kind, is_past) = (event.what.kind(), event.time <= state.timeline.time());
        let text =
            format!("{:<9} {} {}{detail}", PercentG(event.time), kind.name(), bodies.join(", "));
        let text = RichText::new(text)
            .monospace()
            .size(11.0)
            .color(color_of(kind).gamma_multiply(if is_past { 1.0 } else { 0.6 }));
        if ui.add(Label::new(text).truncate().sense(Sense::click())).clicked() {
            state.timeline.stop_at(event.time);
        }
    }
}
