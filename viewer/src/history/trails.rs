//! Where the bodies have just been.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use macroquad::math::DVec3;
use reprise_formats::recording::FrameDecoder;
use reprise_formats::snapshot::{BodyId, Snapshot};
use reprise_sim::Machine;
use reprise_sim::replay::Seeker;

use crate::playback::Playback;
use crate::playback::revision::RecordingRevision;
use crate::playback::source::Motion;
use crate::scene::colors::Palette;
use crate::scene::geometry::Line;
use crate::scene::scene_view::SceneView;
use crate::scene::trail_samples::{Sample, Samples, Sampling};
use crate::worker::BackgroundValue;

/// Up to this many bodies, trails come from a replay, which is finer than the stored frames.
const MAX_REPLAYED_BODIES: usize = 64;

#[derive(Clone, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
struct Request {
    recording: RecordingRevision,
    sampling: Sampling,
    ticks: RangeInclusive<u64>,
    is_replayed: bool,
}

pub struct Trails {
    recorded: BackgroundValue<Request, Samples>,
}

impl Trails {
    pub fn new(machine: &Machine) -> Self {
        let recorded = BackgroundValue::isolated(machine, (), |(), machine| {
            let mut sampler = Sampler {
                seeker: Seeker::new(machine, 0),
                decoder: FrameDecoder::default(),
                samples: BTreeMap::new(),
                sampling: None,
            };
            move |request| sampler.sample(&request)
        });
        Self { recorded }
    }

    pub fn is_current(&self) -> bool {
        self.recorded.is_current()
    }

    /// Replaces `into` by the trails, which fade with age.
    pub fn update(
        &mut self,
        scene: &SceneView,
        playback: &Playback,
        palette: &Palette,
        into: &mut Vec<Line>,
    ) {
        into.clear();
        let Some(sampling @ Sampling { length, .. }) = Sampling::of(scene) else {
            self.recorded.update(None);
            return;
        };
        let (bodies, now) = (&*scene.frame().bodies, scene.frame().time());
        let (live, is_few) = (&playback.live_samples().0, bodies.len() <= MAX_REPLAYED_BODIES);
        let live_from = live.front().map_or(f64::INFINITY, |sample| sample.time);
        // What the play head comes to next is sampled early, or a slow frame would cut its corners.
        let [from, to] = match playback.motion() {
            Motion::Playing(speed) if speed < 0.0 => [now - 2.0 * length, now],
            Motion::Playing(_) => [now - length, now + length],
            _ => [now - length, now],
        };
        let to = to.min(live_from).min(playback.recording().end_time());
        self.recorded.update((from < to).then(|| Request {
            recording: playback.recording().clone(),
            sampling,
            ticks: sampling.ticks(from, to),
            is_replayed: is_few,
        }));
        let recorded = self.recorded.latest().into_iter().flat_map(|samples| &samples.0);
        let past = recorded.filter(|sample| sample.time < live_from).chain(live);
        let current = sampling.sample(bodies);
        let samples: Vec<&Arc<Sample>> = past
            .filter(|sample| (now - length..now).contains(&sample.time))
            .chain([&current])
            .collect();

        let wraps = super::wraps(&scene.frame().rules);
        let (width, max_opacity) = if is_few { (1.8, 230.0) } else { (1.0, 130.0) };
        let projection = scene.projection();
        let color = |&(id, _): &(BodyId, DVec3)| {
            let row = bodies.row_of(id).filter(|&row| projection.ball(bodies, row).is_some())?;
            Some((id, palette.color(bodies, row)))
        };
        let colors: Vec<(BodyId, [u8; 3])> = current.places.iter().filter_map(color).collect();
        for pair in samples.windows(2) {
            let opacity = (max_opacity * (1.0 - (now - pair[1].time) / length)) as u8;
            let mut ends = [pair[0], pair[1]].map(|sample| sample.places.iter().peekable());
            for &(id, [red, green, blue]) in &colors {
                let [from, to] = ends.each_mut().map(|places| {
                    while places.next_if(|place| place.0 < id).is_some() {}
                    places.next_if(|place| place.0 == id).map(|place| place.1)
                });
                if let Some((from, to)) =
                    from.zip(to).filter(|&(from, to)| from != to && !wraps(from, to))
                {
                    let [from, to] = [from, to].map(|end| projection.place(end));
                    into.push(Line { from, to, color: [red, green, blue, opacity], width });
                }
            }
        }
    }
}

struct Sampler {
    seeker: Seeker,
    decoder: FrameDecoder,
    samples: BTreeMap<u64, Option<Arc<Sample>>>,
    sampling: Option<Sampling>,
}

impl Sampler {
    fn sample(&mut self, request: &Request) -> Samples {
        let Request { recording, ticks, sampling, .. } = request;
        let (reader, spacing) = (recording.reader(), sampling.spacing);
        let is_same = self.sampling.replace(*sampling) == Some(*sampling);
        self.samples.retain(|tick, _| is_same && ticks.contains(tick));
        let mut bodies = Snapshot::default();
        for tick in ticks.clone() {
            self.samples.entry(tick).or_insert_with(|| {
                let time = tick as f64 * spacing;
                if request.is_replayed
                    && let Ok(Some(simulation)) = self.seeker.seek(reader, time, &mut ())
                {
                    return Some(sampling.sample(&simulation.snapshot()));
                }
                let frame = reader
                    .frame_at(time)
                    .filter(|&frame| Some(frame) != reader.frame_at(time - spacing))?;
                self.decoder.read(reader, frame, &mut bodies).ok()?;
                Some(sampling.sample(&bodies))
            });
        }
        Samples(self.samples.values().flatten().cloned().collect())
    }
}
