//! How far a body has travelled.

use std::time::{Duration, Instant};

use macroquad::math::DVec4;
use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::snapshot::{BodyId, Event, Sample, Snapshot};
use reprise_sim::Machine;
use reprise_sim::replay::Replay;
use reprise_sim::{Observer, StateView, Subscription};

use crate::playback::edition::Edition;
use crate::playback::seeker::SMALL_SCENE;
use crate::scene::frame::Frame;
use crate::stage::Stage;
use crate::worker::Derived;

/// The older half of a longer list of milestones is thinned out.
const MOST_MILESTONES: usize = 16_384;
/// The worker looks up this often, in case another body is selected by then.
const STINT: Duration = Duration::from_millis(200);

/// The length of a path, and the distance that it covers along each axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Distance {
    pub total: f64,
    pub by_axis: DVec4,
}

#[derive(Clone, Copy)]
struct Milestone {
    time: f64,
    position: DVec4,
    distance: Distance,
}

impl Milestone {
    /// The next milestone, by the shortest way.
    fn towards(&self, bodies: &Snapshot, row: usize, periods: DVec4) -> Self {
        let position = position(bodies, row);
        let step = position - self.position;
        let step = step
            - DVec4::select(
                periods.cmpgt(DVec4::ZERO),
                (step / periods).round() * periods,
                DVec4::ZERO,
            );
        let distance = Distance {
            total: self.distance.total + step.length(),
            by_axis: self.distance.by_axis + step.abs(),
        };
        Self { time: bodies.time, position, distance }
    }
}

fn position(bodies: &Snapshot, row: usize) -> DVec4 {
    DVec4::from(std::array::from_fn::<_, 4, _>(|axis| {
        bodies.position(row).get(axis).copied().unwrap_or(0.0)
    }))
}

#[derive(Clone, PartialEq)]
struct Question {
    edition: Edition,
    body: BodyId,
    time: f64,
    is_replayed: bool,
    /// Changes while the worker is behind, so that it is asked again.
    frames_done: usize,
}

struct Answer {
    body: BodyId,
    frames_done: usize,
    /// The last one before the time, once the worker has come that far.
    milestone: Option<Milestone>,
}

pub struct Journey(Derived<Question, Answer>);

impl Journey {
    pub fn new(machine: &Machine) -> Self {
        let (machine, mut log) =
            (Machine::new(Some(1)).unwrap_or_else(|_| machine.clone()), None::<Log>);
        Self(Derived::new(move |question: Question| {
            log.take_if(|log| log.path.body != question.body);
            log.get_or_insert_with(|| Log::new(&question, &machine)).answer(&question)
        }))
    }

    /// That of the selected body up to the play head, once it is known.
    pub fn distance(&mut self, stage: &Stage) -> Option<Distance> {
        let Frame { bodies, rules, .. } = &stage.frame;
        let frames_done = self.0.latest().map_or(0, |answer| answer.frames_done);
        self.0.follow(stage.selected.map(|body| Question {
            edition: stage.edition(),
            body,
            time: bodies.time,
            is_replayed: bodies.len() <= SMALL_SCENE,
            frames_done,
        }));
        let answer = self.0.latest().filter(|answer| Some(answer.body) == stage.selected)?;
        Some(
            answer
                .milestone?
                .towards(bodies, bodies.row_of(answer.body)?, rules.periods().into())
                .distance,
        )
    }
}

/// A body's place at each frame, and with a replay at each of its events too.
struct Path {
    body: BodyId,
    periods: DVec4,
    milestones: Vec<Milestone>,
}

impl Path {
    fn extend(&mut self, state: &dyn Sample) {
        let (Some(row), mut body) = (state.row_of(self.body), Snapshot::default()) else { return };
        state.read(row..row + 1, &mut body);
        let first = Milestone {
            time: body.time,
            position: position(&body, 0),
            distance: Distance::default(),
        };
        self.milestones.push(
            self.milestones.last().map_or(first, |last| last.towards(&body, 0, self.periods)),
        );
        if self.milestones.len() > MOST_MILESTONES {
            let mut index = 0;
            self.milestones.retain(|_| {
                index += 1;
                index > MOST_MILESTONES / 2 || index % 2 == 1
            });
        }
    }
}

impl Observer for Path {
    fn subscription(&self) -> Subscription {
        Subscription::ALL.with_state()
    }

    fn event(&mut self, event: &Event, state: Option<StateView>) {
        if let Some(StateView(state)) =
            state.filter(|_| event.what.bodies().contains(&Some(self.body)))
        {
            self.extend(state);
        }
    }
}

struct Log {
    path: Path,
    frames_done: usize,
    replay: Option<reprise_sim::Simulation>,
    decoder: FrameDecoder,
}

impl Log {
    fn new(question: &Question, machine: &Machine) -> Self {
        let start =
            || Replay::start(&question.edition.0, 0.0, machine).ok().map(Replay::into_simulation);
        Self {
            path: Path { body: question.body, periods: DVec4::ZERO, milestones: Vec::new() },
            frames_done: 0,
            replay: question.is_replayed.then(start).flatten(),
            decoder: FrameDecoder::default(),
        }
    }

    fn answer(&mut self, question: &Question) -> Answer {
        let (reader, started) = (&question.edition.0, Instant::now());
        let wanted =
            reader.frame_at(question.time).map_or(0, |frame| frame + 2).min(reader.frame_count());
        if let Ok(rules) = reader.rules_at(self.frames_done.min(wanted.saturating_sub(1))) {
            self.path.periods = rules.periods().into();
        }
        let mut bodies = Snapshot::default();
        while self.frames_done < wanted && started.elapsed() < STINT {
            if self.replay_frame(reader).is_none()
                && self.decoder.read(reader, self.frames_done, &mut bodies).is_ok()
            {
                self.replay = None;
                self.path.extend(&bodies);
            }
            self.frames_done += 1;
        }
        let passed =
            self.path.milestones.partition_point(|milestone| milestone.time <= question.time);
        let milestone =
            self.path.milestones[..passed].last().copied().filter(|_| self.frames_done >= wanted);
        Answer { body: question.body, frames_done: self.frames_done, milestone }
    }

    fn replay_frame(&mut self, reader: &Reader) -> Option<()> {
        let simulation = self.replay.as_mut()?;
        for input in reader.scenario().ok()?.inputs.get(simulation.scenario().inputs.len()..)? {
            simulation.push_input(input.clone()).ok()?;
        }
        simulation.advance_with(reader.frame_time(self.frames_done), &mut self.path).ok()?;
        self.path.extend(simulation.sample());
        Some(())
    }
}
