//! Advances a world through steps, events and inputs.
//!
//! The order within an instant is: events, closing kick, sample, inputs, mergers and captures of
//! bodies that overlap, opening kick.

use reprise_formats::checkpoint::Checkpoint;
use reprise_formats::export::restart::EngineState;
use reprise_formats::scenario::{Input, Run, Scenario};
use reprise_formats::snapshot::{Happening, Point, Stats};

use crate::checkpoint::{self, BodyChunks, restore_world};
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::flight::{Flight, check_respawn_points};
use crate::forces::Forces;
use crate::input_queue::{InputQueue, snap};
use crate::integrators::{Method, StepClock, Stepper};
use crate::machine::Machine;
use crate::math::{Vector, greater, lesser};
use crate::observer::Progress;
use crate::warning::Warning;
use crate::world::{Flags, World};
use crate::{inputs, setup, totals};

fn method_of(run: &Run) -> Method {
    let clock = run.dt.map(|dt| StepClock { origin: 0.0, dt });
    Method { integrator: run.integrator, tolerance: run.tolerance, clock }
}

pub(crate) struct Engine<const D: usize> {
    pub world: World<D>,
    run: Run,
    seed: u64,
    input_queue: InputQueue,
    inputs_applied: u64,
    stepper: Stepper<D>,
    forces: Forces<D>,
    flight: Flight<D>,
    /// The present instant or step may have events left.
    is_interrupted: bool,
}

impl<const D: usize> Engine<D> {
    /// The engine at time 0, and the resolved scenario.
    pub fn start(scenario: &Scenario, machine: &Machine) -> Result<(Self, Scenario), Error> {
        let (mut world, scenario) = setup::build::<D>(scenario)?;
        check_respawn_points::<D>(&world.rules, world.physics).map_err(Error::Refused)?;
        let stepper = Stepper::start(&mut world, method_of(&scenario.run));
        let mut engine = Self::assemble(world, &scenario, stepper, machine)?;
        engine.world.check_all_finite()?;
        if engine.world.rules.gravity.is_some() {
            // Finds coincident points before anything is written.
            engine.forces.accelerations(&engine.world)?;
        }
        engine.measure_rest_scale()?;
        Ok((engine, scenario))
    }

    pub fn restore(
        scenario: &Scenario,
        checkpoint: &Checkpoint,
        chunks: BodyChunks,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let mut world = restore_world(checkpoint, chunks, &scenario.run)?;
        let stepper = Stepper::restore(&mut world, method_of(&scenario.run), &checkpoint.stepper)
            .map_err(checkpoint::invalid)?;
        let engine = Self::assemble(world, scenario, stepper, machine)?;
        Ok(Self { inputs_applied: checkpoint.inputs_applied, ..engine })
    }

    fn assemble(
        world: World<D>,
        scenario: &Scenario,
        stepper: Stepper<D>,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let run = scenario.run;
        Ok(Self {
            run,
            seed: scenario.seed,
            input_queue: InputQueue::new(&scenario.inputs, run.dt, world.time),
            inputs_applied: run.inputs_before,
            stepper,
            forces: Forces::new(&world, machine)?,
            flight: Flight::new(machine.level),
            is_interrupted: false,
            world,
        })
    }

    /// A copy without the caches.
    pub fn branch(&self, machine: &Machine) -> Result<Self, Error> {
        Ok(Self {
            world: self.world.clone(),
            input_queue: self.input_queue.clone(),
            stepper: self.stepper.clone(),
            forces: Forces::new(&self.world, machine)?,
            flight: Flight::new(machine.level),
            ..*self
        })
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let world = &self.world;
        Checkpoint {
            time: world.time,
            body_count: world.bodies.len() as u64,
            next_id: world.next_id,
            inputs_applied: self.inputs_applied,
            rules: world.rules.clone(),
            rest_scale: world.rest_scale,
            names: world.names.clone(),
            ledger: world.ledger,
            stepper: self.stepper.save(world),
        }
    }

    pub fn state_for_restart(&self) -> EngineState {
        let held = self.world.bodies.iter().filter(|(_, body)| body.flags.has(Flags::HELD));
        EngineState {
            held: held.map(|(_, body)| body.id).collect(),
            next_id: self.world.next_id,
            inputs_applied: self.inputs_applied,
            next_input_time: self.input_queue.next_time(),
        }
    }

    pub fn stats(&mut self) -> Stats {
        totals::stats(&self.world, &mut self.forces.gravity)
    }

    /// Each body's acceleration by the field and the stepped forces, in id order.
    pub fn accelerations(&mut self) -> Result<Vec<Point>, Error> {
        let stepped = self.forces.accelerations(&self.world)?;
        let total = self.world.bodies.iter().zip(stepped).map(|((_, properties), &stepped)| {
            properties.flags.constrain(self.world.field + stepped)
        });
        let total = total.map(Vector::to_point).collect();
        if self.is_interrupted {
            self.forces.invalidate();
        }
        Ok(total)
    }

    pub fn push_input(&mut self, input: Input) -> Result<u32, Error> {
        let now = self.world.time;
        if input.every.is_none() && (input.time.is_nan() || snap(input.time, self.run.dt) < now) {
            return Err(Error::Refused(format!(
                "an input at t = {} comes too late: the run is at t = {now}",
                input.time
            )));
        }
        Ok(self.input_queue.push(input, now))
    }

    pub fn advance(&mut self, until: f64, sink: &mut EventSink) -> Result<Progress, Error> {
        let until = snap(until, self.run.dt);
        if until.is_nan() || until < self.world.time {
            return Err(Error::Refused(format!(
                "cannot advance to t = {until}: the run is at t = {}",
                self.world.time
            )));
        }
        sink.checks.crawl.end = greater(until, self.run.duration.unwrap_or(0.0));
        let progress = self.advance_to(until, sink)?;
        if let Some(warning) = sink.checks.rest.judge(&self.world) {
            sink.warn(warning);
        }
        Ok(progress)
    }

    fn advance_to(&mut self, until: f64, sink: &mut EventSink) -> Result<Progress, Error> {
        while self.world.time < until || self.is_interrupted {
            self.apply_due_inputs(sink)?;
            let stop = lesser(until, self.input_queue.next_time());
            let Self { stepper, world, forces, flight, .. } = self;
            let stepped = stepper.advance(world, forces, flight, stop, sink);
            let progress = stepped.unwrap_or_else(|| self.fly(stop, sink))?;
            self.is_interrupted = progress == Progress::Interrupted;
            if progress != Progress::Reached {
                return Ok(progress);
            }
            if self.world.time < until && !sink.keep_going(self.world.time) {
                return Ok(Progress::Interrupted);
            }
        }
        Ok(Progress::Reached)
    }

    /// One flight, in a scene without steps.
    fn fly(&mut self, stop: f64, sink: &mut EventSink) -> Result<Progress, Error> {
        let (start, work_before) = (self.world.time, self.world.ledger.work);
        self.forces.invalidate();
        if self.flight.run(&mut self.world, stop, f64::INFINITY, sink)? == Progress::Interrupted {
            return Ok(Progress::Interrupted);
        }
        let world = &mut self.world;
        if sink.subscription.stop_when_settled
            && self.input_queue.next_time() == f64::INFINITY
            && world.is_still()
        {
            // Events at the very start of a flight come after the state at that instant.
            if world.time == start && world.ledger.work > work_before {
                world.time = start.next_up();
            }
            return Ok(Progress::Settled);
        }
        world.time = lesser(stop, f64::MAX);
        world.check_all_finite()?;
        Ok(if stop == f64::INFINITY { Progress::Settled } else { Progress::Reached })
    }

    pub fn apply_due_inputs(&mut self, sink: &mut EventSink) -> Result<(), Error> {
        let now = self.world.time;
        if self.is_interrupted || self.input_queue.next_time() > now {
            return Ok(());
        }
        let mut energy = totals::total_energy(&self.world, &mut self.forces.gravity);
        let mut happenings = Vec::new();
        let applied_before = self.inputs_applied;
        while let Some((number, input)) = self.input_queue.pop_due(now) {
            happenings.clear();
            let species_before = inputs::SpeciesSizes::of(&self.world);
            if let Err(error) = inputs::apply(
                &mut self.world,
                &input.action,
                &self.run,
                self.seed,
                self.inputs_applied,
                &mut happenings,
            ) {
                let reason = error.to_string();
                sink.observer.warning(&Warning::InputRefused { number, time: now, reason });
                continue;
            }
            self.inputs_applied += 1;
            let repeats = inputs::dropped_repeats(&input, number, self.run.dt, now);
            let unchanged = species_before.unchanged_bodies(&self.world, number);
            repeats.into_iter().chain(unchanged).for_each(|warning| sink.warn(warning));
            self.world.bodies.drop_removed_rows();
            let before = std::mem::replace(
                &mut energy,
                totals::total_energy(&self.world, &mut self.forces.gravity),
            );
            if let (Some(before), Some(after)) = (before, energy) {
                self.world.dissipate(before - after);
            }
            for happening in [Happening::Input { number }].into_iter().chain(happenings.drain(..)) {
                sink.emit(&mut self.world, happening);
            }
        }
        if self.inputs_applied == applied_before {
            return Ok(());
        }
        self.flight.invalidate();
        self.forces.invalidate();
        self.stepper.restart(&mut self.world, method_of(&self.run));
        self.measure_rest_scale()
    }

    /// Derives the default rest speed. It runs after inputs too, which can add motion or a field.
    fn measure_rest_scale(&mut self) -> Result<(), Error> {
        if self.world.needs_rest_speed() {
            let field = self.world.field;
            let stepped = self.forces.accelerations(&self.world)?;
            let movable = self
                .world
                .bodies
                .iter()
                .zip(stepped)
                .filter(|((_, properties), _)| !properties.flags.is_immovable());
            let largest =
                movable.map(|(_, &stepped)| (field + stepped).norm()).fold(field.norm(), greater);
            self.world.rest_scale = self.world.natural_rest_scale(largest);
        }
        Ok(())
    }
}
