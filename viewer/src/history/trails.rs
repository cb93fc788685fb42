//! Where the bodies have just been.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use macroquad::math::DVec3;
use reprise_formats::recording::FrameDecoder;
use reprise_formats::snapshot::{BodyId, Snapshot};
use reprise_sim::Machine;
use reprise_sim::replay::Seeker;

use crate::playback::Playback;
use crate::playback::revision::RecordingRevision;
use crate::scene::colors::Palette;
use crate::scene::frame::{is_sampled, to_world};
use crate::scene::geometry::Line;
use crate::scene::scene_view::SceneView;
use crate::worker::BackgroundValue;

/// In a larger scene, about this many bodies have a trail.
const MAX_TRAILS: usize = 1200;
const MAX_SEGMENTS: usize = 36_000;
const MAX_SEGMENTS_EACH: usize = 400;
/// Up to this many bodies, trails come from a replay, which is finer than the stored frames.
const MAX_REPLAYED_BODIES: usize = 100;

/// Some of the bodies at one time, in id order.
struct Sample {
    time: f64,
    places: Vec<(BodyId, DVec3)>,
}

impl Sample {
    /// One body in `stride`, which is a power of two so that the choice seldom changes.
    fn of(bodies: &Snapshot, stride: u32) -> Arc<Self> {
        let rows = (0..bodies.len())
            .filter(|&row| is_sampled(bodies.ids[row], stride) && !bodies.fixed[row]);
        let places = rows.map(|row| (bodies.ids[row], to_world(bodies.position(row)))).collect();
        Arc::new(Self { time: bodies.time, places })
    }
}

#[derive(Clone, PartialEq)]
struct Request {
    recording: RecordingRevision,
    /// Samples are at these multiples of `spacing`.
    ticks: std::ops::RangeInclusive<u64>,
    spacing: f64,
    stride: u32,
    is_replayed: bool,
}

pub struct Trails {
    recorded: BackgroundValue<Request, Vec<Arc<Sample>>>,
    /// Frames that were shown after the last recorded sample, as a live run's are.
    recent: VecDeque<Arc<Sample>>,
}

impl Trails {
    pub fn new(machine: &Machine) -> Self {
        let mut sampler = Sampler {
            seeker: Seeker::new(machine, 0),
            decoder: FrameDecoder::default(),
            samples: BTreeMap::new(),
            samples_for: (0.0, 0),
        };
        Self {
            recorded: BackgroundValue::new(move |request| sampler.sample(&request)),
            recent: VecDeque::new(),
        }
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
        if !scene.view.trails {
            self.recorded.update(None);
            return self.recent.clear();
        }
        let (bodies, now, length) =
            (&*scene.frame().bodies, scene.frame().time(), scene.trail_length());
        let count = bodies.len().max(1).next_power_of_two();
        let stride = count.div_ceil(MAX_TRAILS).next_power_of_two();
        let spacing = length / (MAX_SEGMENTS * stride / count).min(MAX_SEGMENTS_EACH) as f64;
        let last = (now.min(playback.recording().end_time()) / spacing) as u64;
        self.recorded.update(Some(Request {
            recording: playback.recording().clone(),
            ticks: ((now - length) / spacing) as u64..=last,
            spacing,
            stride: stride as u32,
            is_replayed: count <= MAX_REPLAYED_BODIES,
        }));
        let recorded = self.recorded.latest().map_or(&[][..], Vec::as_slice);
        let recorded = recorded.iter().filter(|sample| (now - length..now).contains(&sample.time));
        let covered = recorded.clone().next_back().map_or(now - length, |sample| sample.time);
        let is_continuous = playback.follows_engine() || playback.timeline.is_playing;
        self.recent.retain(|sample| is_continuous && covered < sample.time && sample.time < now);
        let current = Sample::of(bodies, stride as u32);
        let samples: Vec<&Arc<Sample>> = recorded.chain(&self.recent).chain([&current]).collect();

        let wraps = super::wraps(&scene.frame().rules);
        let (width, max_opacity) =
            if count <= MAX_REPLAYED_BODIES { (1.8, 230.0) } else { (1.0, 130.0) };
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
                    into.push(Line { from, to, color: [red, green, blue, opacity], width });
                }
            }
        }
        if self.recent.back().is_none_or(|last| now - last.time >= spacing) {
            self.recent.push_back(current);
        }
    }
}

struct Sampler {
    seeker: Seeker,
    decoder: FrameDecoder,
    samples: BTreeMap<u64, Option<Arc<Sample>>>,
    samples_for: (f64, u32),
}

impl Sampler {
    fn sample(&mut self, request: &Request) -> Vec<Arc<Sample>> {
        let Request { recording, ticks, spacing, stride, .. } = request;
        let reader = recording.reader();
        let is_same =
            std::mem::replace(&mut self.samples_for, (*spacing, *stride)) == self.samples_for;
        self.samples.retain(|tick, _| is_same && ticks.contains(tick));
        let mut bodies = Snapshot::default();
        for tick in ticks.clone() {
            self.samples.entry(tick).or_insert_with(|| {
                let time = tick as f64 * spacing;
                if request.is_replayed
                    && let Ok(Some(simulation)) = self.seeker.seek(reader, time, &mut ())
                {
                    return Some(Sample::of(&simulation.snapshot(), *stride));
                }
                let frame = reader
                    .frame_at(time)
                    .filter(|&frame| Some(frame) != reader.frame_at(time - spacing))?;
                self.decoder.read(reader, frame, &mut bodies).ok()?;
                Some(Sample::of(&bodies, *stride))
            });
        }
        self.samples.values().flatten().cloned().collect()
    }
}
