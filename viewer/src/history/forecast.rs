//! The worker that forecasts a body's path.

use std::time::Duration;

use reprise_formats::recording::FrameDecoder;
use reprise_sim::Machine;
use reprise_sim::analysis::forecast::{Forecast, ForecastRequest, from_frames, run_ahead};
use reprise_sim::replay::Seeker;

use super::engine_copy::EngineCopy;
use crate::playback::revision::RecordingRevision;
use crate::worker::{BackgroundValue, time_limit};

/// A forecast is cut short after this long, so that it keeps up with the pointer.
const SIMULATION_LIMIT: Duration = Duration::from_millis(150);
const DECODING_LIMIT: Duration = Duration::from_millis(1500);

/// The state that a forecast starts from.
#[derive(Clone, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum Origin {
    Live(EngineCopy),
    Replay(RecordingRevision, f64),
    /// The stored frames after a time, for a scene that is too large to run ahead.
    Frames(RecordingRevision, f64),
}

pub type Forecaster = BackgroundValue<(Origin, ForecastRequest), Forecast>;

pub fn forecaster(machine: &Machine) -> Forecaster {
    BackgroundValue::isolated(machine, (), |(), machine| {
        let (mut seeker, mut decoder) = (Seeker::new(machine, 0), FrameDecoder::default());
        let machine = machine.clone();
        move |(origin, request)| {
            let copy = match origin {
                Origin::Live(engine) => engine.simulation(&machine),
                Origin::Replay(recording, time) => {
                    let replayed = seeker.seek(recording.reader(), time, &mut ()).ok().flatten();
                    replayed.and_then(|simulation| simulation.branch().ok())
                }
                Origin::Frames(recording, time) => {
                    let limit = time_limit(DECODING_LIMIT);
                    return from_frames(recording.reader(), &mut decoder, time, &request, limit);
                }
            };
            copy.map(|copy| run_ahead(copy, &request, time_limit(SIMULATION_LIMIT)))
                .unwrap_or_default()
        }
    })
}
