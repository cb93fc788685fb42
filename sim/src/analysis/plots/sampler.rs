//! The readings of one plot at each frame of a recording, and where they jump between frames.

use reprise_formats::limits::MAX_SPECIES;
use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::scenario::Input;
use reprise_formats::scenario::view::Plot;
use reprise_formats::snapshot::{BodyId, Snapshot, Stats};

use super::choice::is_of_body;
use super::quantities::{State, readings, squared_speed};
use crate::error::Error;
use crate::machine::Machine;
use crate::math::{Vector, greater, lesser};
use crate::replay::{SMALL_SCENE, Seeker};

/// A replay gives a finished or magnified stretch at least this many samples.
const LEAST_SAMPLES: f64 = 200.0;
/// In radians: how far a body in orbit turns from one sample to the next.
const MAX_TURN: f64 = 0.15;
/// Between two frames, for an orbit and likewise for an input that repeats.
const MAX_PARTS: u32 = 256;

pub(super) struct Sampler {
    plot: Plot,
    selected: Option<BodyId>,
    /// Without one, all of the recording.
    range: Option<[f64; 2]>,
    next_frame: Option<usize>,
    /// The totals and the readings of the last frame.
    last: Option<(Stats, Option<Vec<f64>>)>,
    can_replay: bool,
    seeker: Seeker,
    decoder: FrameDecoder,
    bodies: Snapshot,
}

impl Sampler {
    pub fn new(plot: Plot, machine: &Machine) -> Self {
        let (selected, range, next_frame, last, decoder, bodies) = Default::default();
        let seeker = Seeker::new(machine, 0);
        Self { plot, selected, range, next_frame, last, can_replay: true, seeker, decoder, bodies }
    }

    /// Starts again, and returns true, unless it has these already.
    pub fn choose(&mut self, selected: Option<BodyId>, range: Option<[f64; 2]>) -> bool {
        let selected = selected.filter(|_| is_of_body(self.plot));
        let is_new = (self.selected, self.range) != (selected, range);
        if is_new {
            (self.selected, self.range, self.next_frame, self.last) = (selected, range, None, None);
        }
        is_new
    }

    /// Passes on the samples that follow those of the last call, in order of time. Returns whether
    /// there are no more in this revision of the recording. Damaged frames are left out.
    pub fn run(
        &mut self,
        reader: &Reader,
        mut keep_going: impl FnMut() -> bool,
        mut emit: impl FnMut(f64, &[f64]) -> Result<(), Error>,
    ) -> Result<bool, Error> {
        let [from, to] = self.range.unwrap_or([0.0, reader.end_time()]);
        let first = self.next_frame.unwrap_or(reader.frame_at(from).unwrap_or(0));
        let inputs = reader.scenario().map_or(&[][..], |scenario| &scenario.inputs);
        let snap = |time| reader.segments().map_or(time, |segments| segments.snap(time));
        let mut input_times: Vec<f64> = inputs.iter().map(|input| snap(input.time)).collect();
        input_times.sort_by(f64::total_cmp);
        let repeating: Vec<&Input> = inputs.iter().filter(|input| input.every.is_some()).collect();
        for frame in first..reader.frame_count().min(reader.frames_before(to) + 1) {
            self.next_frame = Some(frame + 1);
            let Ok(stats) = reader.stats(frame) else { continue };
            let (earlier, last_values) = self.last.take().unzip();
            let since = earlier.map_or(stats.time, |earlier| earlier.time);
            let [start, end] =
                [since, stats.time].map(|it| input_times.partition_point(|&t| t < it));
            let mut due = input_times[start..end].to_vec();
            for input in &repeating {
                let from = |time: f64| input.first_occurrence(time, snap).map(snap);
                let repeats = std::iter::successors(from(since), |last| from(last.next_up()));
                due.extend(repeats.take_while(|&time| time < stats.time).take(MAX_PARTS as usize));
            }
            let is_small = stats.bodies <= SMALL_SCENE as u64;
            if is_small && earlier.is_some() && self.can_replay {
                // Totals are stored, so their plot does not depend on a replay.
                let between = self.between(reader, [since, stats.time], &due);
                self.can_replay = between.is_ok();
                between.into_iter().flatten().try_for_each(|(time, values)| emit(time, &values))?;
            }
            let has_same_bodies =
                due.is_empty() && earlier.is_some_and(|earlier| earlier.bodies == stats.bodies);
            let values = match self.plot {
                Plot::Energy | Plot::Momentum | Plot::Pressure => {
                    let (dimensions, stats) = (reader.dimensions(), Some(stats));
                    let state =
                        State { dimensions, stats, earlier_stats: earlier, ..State::default() };
                    readings(self.plot, &state, 0)
                }
                Plot::Counts if has_same_bodies => last_values.flatten(),
                Plot::Counts => self.stored(reader, frame),
                Plot::Position if !is_small => self.stored(reader, frame),
                _ => self.replayed(reader, stats.time)?,
            };
            values.as_ref().map_or(Ok(()), |values| emit(stats.time, values))?;
            self.last = Some((stats, values));
            if !keep_going() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Strictly between two frames: both sides of each input and of each event of the selected
    /// body, and more where the frames are too few.
    fn between(
        &mut self,
        reader: &Reader,
        [since, until]: [f64; 2],
        input_times: &[f64],
    ) -> Result<Vec<(f64, Vec<f64>)>, Error> {
        let (segments, has_ledger) = (reader.segments()?, reader.scenario()?.rules.has_ledger());
        if matches!(self.plot, Plot::Pressure | Plot::Counts) || !has_ledger {
            return Ok(Vec::new());
        }
        let [from, to] = self.range.unwrap_or([0.0, reader.end_time()]);
        let [low, high] = [greater(since, from), lesser(until, to)];
        let mut instants: Vec<f64> =
            input_times.iter().flat_map(|&it| [it, segments.instant_after(it)]).collect();
        if self.selected.is_some() {
            let events = reader.events(low, high).flatten();
            let own = events.filter(|event| event.what.bodies().contains(&self.selected));
            let sides = |time: f64| {
                segments.step_around(time).unwrap_or([time.next_down(), time.next_up()])
            };
            instants.extend(own.flat_map(|event| sides(event.time)));
        }
        let spacing = (to - from) / LEAST_SAMPLES;
        if (self.range.is_some() || reader.is_complete()) && until - since > 2.0 * spacing {
            let ticks = ((low - from) / spacing) as u32..=((high - from) / spacing) as u32;
            instants.extend(ticks.map(|tick| segments.snap(from + f64::from(tick) * spacing)));
        }
        let parts = self.parts_for_orbit(reader, [since, until])?;
        let part = |index| since + (until - since) * f64::from(index) / f64::from(parts);
        instants.extend((1..parts).map(|index| segments.snap(part(index))));
        instants.retain(|&time| since < time && time < until);
        instants.sort_by(f64::total_cmp);
        instants.dedup();
        let sample = |time| self.replayed(reader, time).map(|it| Some((time, it?))).transpose();
        instants.into_iter().filter_map(sample).collect()
    }

    /// Into how many parts to cut the time between two frames, which may be orbits apart.
    fn parts_for_orbit(&mut self, reader: &Reader, [since, until]: [f64; 2]) -> Result<u32, Error> {
        let has_gravity = reader.scenario()?.rules.gravity.is_some();
        let Some(id) = self.selected.filter(|_| has_gravity) else { return Ok(1) };
        let Some(simulation) = self.seeker.seek(reader, since, &mut ())? else { return Ok(1) };
        let bodies = simulation.snapshot();
        let Some(row) = bodies.row_of(id) else { return Ok(1) };
        let pull = Vector(simulation.accelerations()?[row]).norm();
        let speed = squared_speed(&bodies, row).unwrap_or(0.0).sqrt();
        Ok((((until - since) * pull / (speed * MAX_TURN)) as u32).clamp(1, MAX_PARTS))
    }

    fn stored(&mut self, reader: &Reader, frame: usize) -> Option<Vec<f64>> {
        self.decoder.read(reader, frame, &mut self.bodies).ok()?;
        let (dimensions, bodies) = (reader.dimensions(), Some(&self.bodies));
        let state = State { dimensions, bodies, selected: self.selected, ..State::default() };
        readings(self.plot, &state, MAX_SPECIES)
    }

    fn replayed(&mut self, reader: &Reader, time: f64) -> Result<Option<Vec<f64>>, Error> {
        let Some(simulation) = self.seeker.seek(reader, time, &mut ())? else { return Ok(None) };
        let (bodies, accelerations, stats) = match (self.plot, self.selected) {
            (Plot::Energy | Plot::Momentum, _) => (None, None, Some(simulation.stats())),
            (Plot::Acceleration, _) => {
                (Some(simulation.snapshot()), Some(simulation.accelerations()?), None)
            }
            (_, Some(id)) => (simulation.sample().body(id), None, None),
            (_, None) => (Some(simulation.snapshot()), None, None),
        };
        let state = State {
            dimensions: reader.dimensions(),
            bodies: bodies.as_ref(),
            accelerations: accelerations.as_deref(),
            stats,
            earlier_stats: None,
            selected: self.selected,
        };
        Ok(readings(self.plot, &state, simulation.rules().species.len()))
    }
}
