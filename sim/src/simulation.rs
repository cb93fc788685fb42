//! The public interface to the engine. It is not generic: the dimension is chosen at run time.

use std::ops::Range;
use std::sync::Arc;

use reprise_formats::checkpoint::Checkpoint;
use reprise_formats::export::restart::EngineState;
use reprise_formats::scenario::{self, Rules, Scenario, Segments};
use reprise_formats::snapshot::{Names, Point, Sample, Snapshot, Stats, StoredBodies, state_hash};

use crate::engine::Engine;
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::input_builder::{Input, RefusalCheck};
use crate::machine::{Device, DomainCounts, Machine};
use crate::observer::{Observer, Progress, UntilCancelled, WarningLog};
use crate::self_check::SelfCheck;
use crate::warning::Warning;
use crate::world::Readings;

enum AnyEngine {
    Two(Box<Engine<2>>),
    Three(Box<Engine<3>>),
    Four(Box<Engine<4>>),
}

/// Evaluates an expression with the engine, whatever its dimension.
macro_rules! with_engine {
    ($any:expr, $engine:ident => $body:expr) => {
        match $any {
            AnyEngine::Two($engine) => $body,
            AnyEngine::Three($engine) => $body,
            AnyEngine::Four($engine) => $body,
        }
    };
}

/// Makes an engine of the dimension asked for.
macro_rules! in_dimensions {
    ($dimensions:expr, $make:expr) => {
        match $dimensions {
            2 => AnyEngine::Two(Box::new($make)),
            3 => AnyEngine::Three(Box::new($make)),
            4 => AnyEngine::Four(Box::new($make)),
            other => {
                return Err(Error::Refused(format!("a scene has 2, 3 or 4 dimensions, not {other}")))
            }
        }
    };
}

/// A running scene.
pub struct Simulation {
    engine: AnyEngine,
    scenario: Arc<Scenario>,
    machine: Machine,
    /// The last advance was interrupted, perhaps in the middle of a step or an instant.
    was_interrupted: bool,
    log: WarningLog,
    checks: SelfCheck,
}

impl Simulation {
    /// Builds the scene at time 0. A scenario that was changed in code is checked as a file is.
    pub fn new(scenario: &Scenario, machine: &Machine) -> Result<Self, Error> {
        let mut simulation = Self::from_validated(scenario.validated()?, machine)?;
        simulation.log.warnings.extend(Warning::of_files(scenario));
        Ok(simulation)
    }

    pub(crate) fn from_validated(mut scenario: Scenario, machine: &Machine) -> Result<Self, Error> {
        scenario.run.physics = Some(scenario.run.physics());
        let counts = scenario.groups.iter().map(|group| group.count);
        machine.install_for(counts.fold(scenario.bodies.len(), usize::saturating_add), || {
            let resolved;
            let engine = in_dimensions!(scenario.dimensions, {
                let engine;
                (engine, resolved) = Engine::start(&scenario, machine)?;
                engine
            });
            Ok(Self::assemble(engine, Arc::new(resolved), machine.clone()))
        })
    }

    fn assemble(engine: AnyEngine, scenario: Arc<Scenario>, machine: Machine) -> Self {
        let mut checks = SelfCheck::default();
        checks.rest.is_first_window = with_engine!(&engine, engine => engine.world.time == 0.0);
        let log = WarningLog::default();
        Self { engine, scenario, machine, was_interrupted: false, log, checks }
    }

    /// The scenario with every default resolved. Inputs that were added later are not in it.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The present time.
    pub fn time(&self) -> f64 {
        self.sample().time()
    }

    /// Advances to `time`, or with fixed steps to the step nearest to it. Where a run stops on the
    /// way never changes a result. Warnings are kept for [`Self::warnings`].
    ///
    /// `run.duration` and `run.stop` end a [`Session`](crate::Session), and have no effect here.
    pub fn advance(&mut self, time: f64) -> Result<(), Error> {
        let mut log = std::mem::take(&mut self.log);
        let outcome = self.advance_with(time, &mut log);
        self.log = log;
        outcome.map(drop)
    }

    /// Like [`Self::advance`], but `observer` gets the events and warnings, and may interrupt.
    ///
    /// At the present time this does nothing: events at time 0, and those that inputs cause, come
    /// after the state at their instant.
    pub fn advance_with(
        &mut self,
        time: f64,
        observer: &mut dyn Observer,
    ) -> Result<Progress, Error> {
        self.machine.check_cancellation()?;
        let bodies = self.sample().body_count();
        let mut advance = |observer: &mut dyn Observer| {
            let sink = &mut EventSink::new(observer, &mut self.checks);
            let engine = &mut self.engine;
            self.machine.install_for(bodies, || with_engine!(engine, it => it.advance(time, sink)))
        };
        let progress = match &self.machine.cancellation {
            Some(cancellation) => advance(&mut UntilCancelled(observer, cancellation)),
            None => advance(observer),
        }?;
        self.was_interrupted = progress == Progress::Interrupted;
        // A caller that passed no observer of its own does not expect an interruption.
        if self.was_interrupted {
            self.machine.check_cancellation()?;
        }
        Ok(progress)
    }

    /// What the scenario's files and [`Self::advance`] have warned of so far, such as a column that
    /// was not read, a step that is too long, or scripted inputs that were refused. An input that
    /// repeats is listed once.
    pub fn warnings(&self) -> &[Warning] {
        &self.log.warnings
    }

    /// Applies an input now, after any others that are due. If it cannot be applied, that is an
    /// error, and it changes nothing. An interrupted run first completes its step.
    ///
    /// `observer` gets the events, which tell the ids of new bodies.
    pub fn apply(&mut self, input: &Input, observer: &mut dyn Observer) -> Result<(), Error> {
        let action = input.action(self.scenario.dimensions)?;
        Warning::of_action(&action, &self.scenario).for_each(|it| observer.warning(&it));
        let mut check = RefusalCheck::new(observer);
        if let Some(time) = self.end_of_interrupted_step() {
            self.advance_with(time, &mut check)?;
        }
        check.first_new = Some(self.push_input(scenario::Input::once(self.time(), action))?);
        self.apply_due_inputs(&mut check)?;
        check.finish()
    }

    /// Adds an input for now or later, as if the scenario had it, and returns its number. It may
    /// repeat, with the keys `every` and `until`. If it is refused when due, that is a warning.
    pub fn schedule(&mut self, time: f64, input: &Input) -> Result<u32, Error> {
        let input = input.at(time, self.scenario.dimensions)?;
        self.log.warnings.extend(Warning::of_action(&input.action, &self.scenario));
        self.push_input(input)
    }

    /// The exact state of all bodies.
    pub fn snapshot(&self) -> Snapshot {
        self.sample().snapshot()
    }

    /// Energy, momentum and the running totals.
    pub fn stats(&mut self) -> Stats {
        let bodies = self.sample().body_count();
        self.machine.install_for(bodies, || with_engine!(&mut self.engine, it => it.stats()))
    }

    /// A hash of the exact state.
    pub fn state_hash(&self) -> u64 {
        state_hash(self.sample())
    }
}

#[doc(hidden)]
impl Simulation {
    /// Continues from a checkpoint. `scenario` is the resolved one, with every input so far.
    pub fn restore(
        scenario: &Scenario,
        checkpoint: Checkpoint,
        bodies: &mut dyn Iterator<Item = Result<StoredBodies, Error>>,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let engine = in_dimensions!(
            scenario.dimensions,
            Engine::restore(scenario, &checkpoint, bodies, machine)?
        );
        Ok(Self::assemble(engine, Arc::new(scenario.clone()), machine.clone()))
    }

    /// The same allocation for as long as the simulation runs.
    pub fn shared_scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    /// For one that was restored from a state after the inputs of its instant: forgets those.
    pub fn skip_due_inputs(&mut self) {
        with_engine!(&mut self.engine, engine => engine.skip_due_inputs())
    }

    /// An independent copy, pending inputs included: for previews and predicted paths.
    pub fn branch(&self) -> Result<Self, Error> {
        self.branch_on(self.machine.clone().with_device(Device::Cpu))
    }

    /// Like [`Self::branch`], on another machine.
    pub fn branch_on(&self, machine: Machine) -> Result<Self, Error> {
        let engine = match &self.engine {
            AnyEngine::Two(engine) => AnyEngine::Two(Box::new(engine.branch(&machine)?)),
            AnyEngine::Three(engine) => AnyEngine::Three(Box::new(engine.branch(&machine)?)),
            AnyEngine::Four(engine) => AnyEngine::Four(Box::new(engine.branch(&machine)?)),
        };
        let copy = Self::assemble(engine, Arc::clone(&self.scenario), machine);
        Ok(Self { was_interrupted: self.was_interrupted, ..copy })
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The time that `advance(time)` reaches.
    pub fn snap(&self, time: f64) -> f64 {
        self.segments().snap(time)
    }

    /// The `[run]` and `[record]` in force at each time.
    pub fn segments(&self) -> &Segments {
        with_engine!(&self.engine, engine => &engine.segments)
    }

    /// The state at a time within the next fixed step, by a shortened step on a copy.
    pub(crate) fn after_shortened_step(&self, time: f64) -> Result<Snapshot, Error> {
        let mut copy = self.branch()?;
        let (Self { engine, checks, machine, .. }, mut ignored) = (&mut copy, ());
        let sink = &mut EventSink::new(&mut ignored, checks);
        machine.install(|| with_engine!(engine, it => it.take_shortened_step(time, sink)))?;
        Ok(copy.snapshot())
    }

    /// The same state in a run of another scenario, which must have the same past.
    pub(crate) fn continued_as(self, scenario: &Scenario) -> Result<Self, Error> {
        let (checkpoint, machine) = (self.checkpoint(), self.machine.clone());
        let bodies = self.stored_bodies(0..self.sample().body_count());
        drop(self);
        Self::restore(scenario, checkpoint, &mut [Ok(bodies)].into_iter(), &machine)
    }

    /// After an interruption, the first time at which the state is whole again.
    pub(crate) fn end_of_interrupted_step(&self) -> Option<f64> {
        let now = self.time();
        let step = self.segments().step_around(now).filter(|&[start, _]| start < now);
        self.was_interrupted.then(|| step.map_or(now, |[_, end]| end))
    }

    /// Queues an input for now or later, after all others of its instant, and returns its number.
    pub fn push_input(&mut self, input: scenario::Input) -> Result<u32, Error> {
        with_engine!(&mut self.engine, engine => engine.push_input(input))
    }

    /// Applies the inputs of the present instant, which advancing would do first. The state is then
    /// no longer "the state at t": take no frame or checkpoint before advancing.
    pub fn apply_due_inputs(&mut self, observer: &mut dyn Observer) -> Result<(), Error> {
        let (bodies, engine) = (self.sample().body_count(), &mut self.engine);
        let sink = &mut EventSink::new(observer, &mut self.checks);
        self.machine.install_for(bodies, || with_engine!(engine, it => it.apply_due_inputs(sink)))
    }

    pub fn sample(&self) -> &dyn Sample {
        with_engine!(&self.engine, engine => &engine.world)
    }

    /// Each body's present acceleration, in id order.
    pub fn accelerations(&mut self) -> Result<Vec<Point>, Error> {
        self.machine.install(|| with_engine!(&mut self.engine, engine => engine.accelerations()))
    }

    pub fn rules(&self) -> &Rules {
        with_engine!(&self.engine, engine => &engine.world.rules)
    }

    pub fn names(&self) -> &Names {
        with_engine!(&self.engine, engine => &engine.world.names)
    }

    /// The rest speed in force, given or derived.
    pub fn rest_speed(&self) -> f64 {
        with_engine!(&self.engine, engine => engine.world.rest_speed())
    }

    /// Body-steps plus events so far.
    pub fn work(&self) -> u64 {
        with_engine!(&self.engine, engine => engine.world.ledger.work)
    }

    /// From now on, adds up the impulses on the walls.
    pub(crate) fn add_gauge(&mut self) {
        with_engine!(&mut self.engine, engine => engine.world.gauge = Some(Box::default()));
    }

    /// The impulses per area since the last call, unless a body has slept.
    pub(crate) fn read_gauge(&mut self) -> Option<Readings> {
        with_engine!(&mut self.engine, engine => engine.world.read_gauge())
    }

    pub fn domain_counts(&self) -> DomainCounts {
        with_engine!(&self.engine, engine => engine.domain_counts())
    }

    pub fn checkpoint(&self) -> Checkpoint {
        with_engine!(&self.engine, engine => engine.checkpoint())
    }

    pub fn state_for_restart(&self) -> EngineState {
        with_engine!(&self.engine, engine => engine.state_for_restart())
    }

    pub fn stored_bodies(&self, rows: Range<usize>) -> StoredBodies {
        with_engine!(&self.engine, engine => engine.world.store_bodies(rows))
    }
}
