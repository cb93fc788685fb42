//! The events around the play head. A click jumps to one.

use egui_macroquad::egui::{Label, RichText, Sense, Ui};
use reprise_formats::export::events::cause_word;
use reprise_formats::export::report::PercentG;
use reprise_formats::snapshot::{Event, Happening};

use super::track::color_of;
use crate::playback::timeline::Timeline;
use crate::scene::scene_view::SceneView;

fn has_input_between(events: &[Event], [a, b]: [f64; 2]) -> bool {
    let is_between = |event: &&Event| (a.min(b)..=a.max(b)).contains(&event.time);
    events.iter().filter(is_between).any(|event| matches!(event.what, Happening::Input { .. }))
}

pub fn show(ui: &mut Ui, scene: &SceneView, timeline: &mut Timeline, events: &[Event]) {
    if let Some(id) = scene.selected {
        ui.weak(format!("of {}", scene.frame().title_of(id)));
    }
    if events.is_empty() {
        ui.weak("None near this time");
    }
    for event in events {
        let bodies: Vec<String> = event
            .what
            .bodies()
            .into_iter()
            .flatten()
            .map(|id| scene.frame().title_of(id))
            .collect();
        let detail = match event.what {
            Happening::Remove { cause, .. } => format!(" ({})", cause_word(cause)),
            Happening::MeshWall { wall, .. } => {
                let (number, walls) = (wall as usize, &scene.frame().rules.walls);
                // Across an input, the number may be that of another wall.
                let is_same = !has_input_between(events, [event.time, timeline.time()]);
                walls
                    .get(number)
                    .filter(|_| is_same)
                    .map_or(String::new(), |it| format!(" ({})", it.label(number)))
            }
            Happening::Input { number } => number.to_string(),
            _ => String::new(),
        };
        let (kind, is_past) = (event.what.kind(), event.time <= timeline.time());
        let text =
            format!("{:<9} {} {}{detail}", PercentG(event.time), kind.name(), bodies.join(", "));
        let text = RichText::new(text)
            .monospace()
            .size(11.0)
            .color(color_of(kind).gamma_multiply(if is_past { 1.0 } else { 0.6 }));
        if ui.add(Label::new(text).truncate().sense(Sense::click())).clicked() {
            timeline.stop_at(event.time);
        }
    }
}
