//! A replay that goes back and forth cheaply, and follows a recording as it grows.

use reprise_formats::recording::Reader;
use reprise_sim::replay::Replay;
use reprise_sim::{Machine, Simulation};
use reprise_sim::{Observer, Progress, Subscription};

use crate::error::{Error, Result};

/// Up to this many bodies, a replay runs on one thread and leaves copies of itself to go back to.
pub const SMALL_SCENE: usize = 2000;

/// Body-steps and events between those copies: a few milliseconds' worth.
const WORK_BETWEEN_COPIES: u64 = 10_000;
const MAX_COPIES: usize = 48;

pub struct Seeker {
    machine: Machine,
    present: Option<Simulation>,
    /// It was interrupted, perhaps in the middle of a step.
    is_midway: bool,
    copies: Vec<Simulation>,
    /// How many of the recording's inputs the simulations know.
    known_inputs: usize,
}

/// Watches no event, and interrupts when told to.
pub struct Until<F>(pub F);

impl<F: FnMut() -> bool + Send> Observer for Until<F> {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn keep_going(&mut self, _: f64) -> bool {
        !self.0()
    }
}

impl Seeker {
    pub fn new(machine: &Machine, bodies: usize) -> Self {
        // A thread of its own cannot be held up by other replays.
        let own = (bodies <= SMALL_SCENE).then(|| Machine::new(Some(1)).ok()).flatten();
        let machine = own.unwrap_or_else(|| machine.clone());
        Self { machine, present: None, is_midway: false, copies: Vec::new(), known_inputs: 0 }
    }

    /// The run at `time`, or at the step nearest to it; `None` if `observer` interrupts. The observer
    /// may see events from before the last stop.
    pub fn seek(
        &mut self,
        reader: &Reader,
        time: f64,
        observer: &mut dyn Observer,
    ) -> Result<Option<&mut Simulation>> {
        self.learn_inputs(reader)?;
        let mut simulation = self.nearest_start(reader, time.min(reader.end_time()))?;
        let time = simulation.snap(time).min(reader.end_time());
        let machine = self.machine.clone();
        let progress = machine.install(|| self.advance(reader, &mut simulation, time, observer))?;
        self.is_midway = progress == Progress::Interrupted;
        Ok(Some(self.present.insert(simulation)).filter(|_| !self.is_midway))
    }

    /// Gives back the memory.
    pub fn release(&mut self) {
        self.present = None;
        self.copies.clear();
    }

    fn learn_inputs(&mut self, reader: &Reader) -> Result<()> {
        let inputs = &reader.scenario()?.inputs;
        for input in inputs.iter().skip(self.known_inputs) {
            let learn = |simulation: &mut Simulation| {
                simulation.time() <= input.time && simulation.push_input(input.clone()).is_ok()
            };
            self.present.take_if(|simulation| !learn(simulation));
            self.copies.retain_mut(learn);
        }
        self.known_inputs = inputs.len();
        Ok(())
    }

    fn nearest_start(&mut self, reader: &Reader, time: f64) -> Result<Simulation> {
        let is_useful = |simulation: &Simulation| {
            let (now, time) = (simulation.time(), simulation.snap(time));
            now <= time && reader.checkpoints_until(now) == reader.checkpoints_until(time)
        };
        let present = self.present.take().filter(|present| {
            is_useful(present) && !(self.is_midway && present.time() == present.snap(time))
        });
        let copies = self.copies.iter().filter(|copy| is_useful(copy));
        Ok(match (present, copies.max_by(|a, b| a.time().total_cmp(&b.time()))) {
            (Some(present), copy) if copy.is_none_or(|copy| copy.time() <= present.time()) => {
                present
            }
            (_, Some(copy)) => copy.branch()?,
            (_, None) => Replay::start(reader, time, &self.machine)?.into_simulation(),
        })
    }

    fn advance(
        &mut self,
        reader: &Reader,
        simulation: &mut Simulation,
        time: f64,
        observer: &mut dyn Observer,
    ) -> Result<Progress> {
        let after = |time| reader.frame_at(time).map_or(0, |frame| frame + 1);
        let frames = after(simulation.time())..after(time);
        for frame in frames.clone() {
            let stop = reader.frame_time(frame).max(simulation.time());
            if simulation.advance_with(stop, observer)? == Progress::Interrupted
                || !observer.keep_going(stop)
            {
                return Ok(Progress::Interrupted);
            }
            // A difference never heals, so the last frame checks those before it.
            if frame + 1 == frames.end
                && reader.state_hash(frame).is_ok_and(|hash| hash != simulation.state_hash())
            {
                let path = reader.path().display();
                return Err(Error::Message(format!(
                    "the replay of {path} differs from its frames"
                )));
            }
            self.leave_copy(simulation)?;
        }
        Ok(simulation.advance_with(time, observer)?)
    }

    fn leave_copy(&mut self, simulation: &Simulation) -> Result<()> {
        let distance = |copy: &Simulation| copy.work().abs_diff(simulation.work());
        if simulation.sample().body_count() > SMALL_SCENE
            || self.copies.iter().any(|copy| distance(copy) < WORK_BETWEEN_COPIES)
        {
            return Ok(());
        }
        self.copies.sort_by_key(distance);
        self.copies.truncate(MAX_COPIES - 1);
        self.copies.push(simulation.branch()?);
        Ok(())
    }
}
