//! The events around the play head, in words. A click jumps to one.

use egui::{Label, RichText, Sense, Ui};
use reprise_formats::export::report::PercentG;
use reprise_formats::snapshot::{BodyId, Event, EventKind};
use reprise_sim::Machine;
use reprise_sim::analysis::event_text::EventDescriber;
use reprise_sim::analysis::timeline_summary::events_around;

use super::UiContext;
use super::track::color_of;
use crate::playback::revision::RecordingRevision;
use crate::worker::BackgroundValue;

pub type NearbyEvents =
    BackgroundValue<(RecordingRevision, f64, Option<BodyId>), Vec<(Event, String)>>;

pub fn nearby_events(machine: &Machine) -> NearbyEvents {
    BackgroundValue::isolated(machine, (), |(), _| {
        let mut describer = EventDescriber::default();
        move |(recording, time, body): (RecordingRevision, _, _)| {
            let events = events_around(recording.reader(), time, body).into_iter();
            events.map(|event| (event, describer.describe(recording.reader(), &event))).collect()
        }
    })
}

pub fn show(ui: &mut Ui, cx: &mut UiContext, nearby: &mut NearbyEvents) {
    let now = cx.playback.timeline.time();
    nearby.update(Some((cx.playback.recording().clone(), now, cx.scene.selected)));
    let events = nearby.latest().map_or(&[][..], Vec::as_slice);
    if let Some(id) = cx.scene.selected {
        ui.weak(format!("of {}", cx.scene.frame().title_of(id)));
    }
    if events.is_empty() {
        let scenario = cx.playback.recording().scenario();
        let is_off = scenario.is_some_and(|it| !it.record.events.contains(EventKind::Collision));
        ui.weak(if is_off {
            "This run does not record its collisions"
        } else {
            "None near this time"
        });
    }
    ui.spacing_mut().interact_size.y = 10.0;
    for (event, words) in events {
        let color =
            color_of(event.what.kind()).gamma_multiply(if event.time <= now { 1.0 } else { 0.6 });
        let row = ui.horizontal_top(|ui| {
            let time = RichText::new(format!("{:<8}", PercentG(event.time))).monospace();
            let [time, words] = [time.size(11.0), RichText::new(words).size(12.0)]
                .map(|text| ui.add(Label::new(text.color(color)).wrap().sense(Sense::click())));
            time.clicked() || words.clicked()
        });
        if row.inner {
            cx.playback.timeline.stop_at(event.time);
        }
    }
}
