//! The workers behind the plots.

use std::sync::Arc;

use reprise_formats::scenario::view::Plot;
use reprise_formats::snapshot::BodyId;
use reprise_sim::Machine;
use reprise_sim::analysis::plots::{self, Chart, History, State};
use reprise_sim::replay::Seeker;

use super::TIME_SLICE;
use crate::error::Result;
use crate::playback::revision::RecordingRevision;
use crate::scene::frame::Frame;
use crate::worker::{BackgroundValue, Progressive, time_limit};

/// The recording, the selected body, and the range of time unless that is all.
pub type HistoryRequest = (RecordingRevision, Option<BodyId>, Option<[f64; 2]>);

/// The chart comes with the body that it is of.
pub type HistoryWorker = Progressive<HistoryRequest, (Chart, Option<BodyId>)>;

pub fn history_worker(plot: Plot, machine: &Machine) -> HistoryWorker {
    Progressive::isolated(machine, plot, |plot, machine| {
        let mut history = History::new(plot, machine);
        move |(recording, selected, range): &HistoryRequest| {
            let limit = time_limit(TIME_SLICE);
            let (chart, is_whole) = history.update(recording.reader(), *selected, *range, limit)?;
            Ok(((chart, *selected), is_whole))
        }
    })
}

#[derive(Clone)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct InstantRequest {
    pub recording: RecordingRevision,
    pub frame: Frame,
    pub plots: Vec<Plot>,
    pub selected: Option<BodyId>,
}

impl PartialEq for InstantRequest {
    fn eq(&self, other: &Self) -> bool {
        // A blended frame stands only for its time, but inputs change an exact one within an instant.
        let key = |it: &Self| {
            let frame = &it.frame;
            (frame.time(), frame.is_exact.then_some(Arc::as_ptr(&frame.bodies)), it.selected)
        };
        key(self) == key(other)
            && (&self.recording, &self.plots) == (&other.recording, &other.plots)
    }
}

/// What the plots show of the play head, where that takes true velocities or more than one frame.
#[derive(Default)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct InstantValues {
    pub speeds: Option<Chart>,
    /// With the primary.
    pub orbit: Option<(Chart, BodyId)>,
    pub temperatures: Option<Vec<f64>>,
    pub pressures: Option<Vec<f64>>,
}

pub type InstantWorker = BackgroundValue<InstantRequest, Result<InstantValues>>;

pub fn instant_worker(machine: &Machine) -> InstantWorker {
    BackgroundValue::isolated(machine, (), |(), machine| {
        let mut seeker = Seeker::new(machine, 0);
        move |InstantRequest { recording, mut frame, plots, selected }| {
            let (reader, has) = (recording.reader(), |plot| plots.contains(&plot));
            let number = reader.frame_at(frame.time()).unwrap_or(0).max(1);
            let [earlier_stats, stats] = [number - 1, number].map(|frame| reader.stats(frame).ok());
            // Between stored frames, a body's velocity is only its mean over its bounces.
            if !frame.is_exact
                && [Plot::Speeds, Plot::Orbit, Plot::Temperature].into_iter().any(has)
                && let Some(simulation) = seeker.seek(reader, frame.time(), &mut ())?
            {
                frame = Frame::exact(simulation, &frame);
            }
            let (bodies, rules, dimensions) = (&*frame.bodies, &*frame.rules, reader.dimensions());
            let state = State {
                dimensions,
                bodies: Some(bodies),
                stats,
                earlier_stats,
                ..State::default()
            };
            let readings =
                |plot| has(plot).then(|| plots::readings(plot, &state, rules.species.len()))?;
            let orbiting = selected.filter(|_| has(Plot::Orbit));
            Ok(InstantValues {
                speeds: has(Plot::Speeds).then(|| plots::speeds(bodies, rules)).flatten(),
                orbit: orbiting.and_then(|id| plots::orbit(bodies, rules, id)),
                temperatures: readings(Plot::Temperature),
                pressures: readings(Plot::Pressure),
            })
        }
    })
}
