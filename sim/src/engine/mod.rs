//! Advances a world through steps, events and inputs.
//!
//! The order within an instant is: events, closing kick, sleep check, sample, inputs, mergers and captures of
//! bodies that overlap, opening kick.

mod advance;
mod apply;
mod sleep;

use reprise_formats::checkpoint::Checkpoint;
use reprise_formats::export::restart::EngineState;
use reprise_formats::scenario::{Action, Configuration, Input, Scenario, Segment, Segments};
use reprise_formats::snapshot::{Point, Stats};

use crate::checkpoint::{self, BodyChunks, restore_world};
use crate::error::Error;
use crate::flight::{Flight, check_respawn_points};
use crate::forces::Forces;
use crate::geometry::Balance;
use crate::input_queue::InputQueue;
use crate::integrators::{Method, Stepper};
use crate::machine::{DomainCounts, Machine};
use crate::math::Vector;
use crate::setup::Census;
use crate::stop::PendingStop;
use crate::world::{Flags, World};
use crate::{setup, totals};

fn method_of(Segment { run, clock, .. }: &Segment) -> Method {
    Method { integrator: run.integrator, tolerance: run.tolerance, clock: *clock }
}

pub(crate) struct Engine<const D: usize> {
    pub world: World<D>,
    pub segments: Segments,
    /// The one in force.
    segment: Segment,
    seed: u64,
    input_queue: InputQueue,
    inputs_applied: u64,
    stepper: Stepper<D>,
    forces: Forces<D>,
    flight: Flight<D>,
    census: Census,
    /// The present instant or step may have events left.
    is_interrupted: bool,
    /// The last instant that had inputs, or 0: its events come after the state at it.
    last_input_time: f64,
    pending_stop: Option<PendingStop>,
    /// Where the present advance ends.
    target_time: f64,
    next_sleep_check: f64,
}

impl<const D: usize> Engine<D> {
    /// The engine at time 0, and the resolved scenario.
    pub fn start(scenario: &Scenario, machine: &Machine) -> Result<(Self, Scenario), Error> {
        let built = setup::build::<D>(scenario, &machine.cancellation.clone().unwrap_or_default());
        machine.check_cancellation()?;
        let (mut world, scenario) = built?;
        check_respawn_points::<D>(&world.rules, world.physics).map_err(Error::Refused)?;
        let segments = Segments::of(&scenario);
        let stepper = Stepper::start(&mut world, method_of(segments.before(0.0)));
        let mut engine = Self::assemble(world, &scenario, segments, stepper, machine)?;
        engine.world.check_all_finite()?;
        if engine.world.rules.gravity.is_some() {
            // Finds coincident points before anything is written.
            engine.forces.accelerations(&engine.world)?;
        }
        engine.measure_rest_scale()?;
        engine.plan_sleep_check();
        Ok((engine, scenario))
    }

    pub fn restore(
        scenario: &Scenario,
        checkpoint: &Checkpoint,
        chunks: BodyChunks,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let mut world = restore_world(checkpoint, chunks, scenario)?;
        let segments = Segments::of(scenario);
        let method = method_of(segments.before(world.time));
        let stepper = Stepper::restore(&mut world, method, &checkpoint.stepper)
            .map_err(checkpoint::invalid)?;
        let mut engine = Self::assemble(world, scenario, segments, stepper, machine)?;
        engine.plan_sleep_check();
        Ok(Self { inputs_applied: checkpoint.inputs_applied, ..engine })
    }

    fn assemble(
        world: World<D>,
        scenario: &Scenario,
        segments: Segments,
        stepper: Stepper<D>,
        machine: &Machine,
    ) -> Result<Self, Error> {
        Ok(Self {
            segment: *segments.before(world.time),
            seed: scenario.seed,
            input_queue: InputQueue::new(&scenario.inputs, segments.clone(), world.time),
            segments,
            inputs_applied: scenario.run.inputs_before,
            stepper,
            forces: Forces::new(&world, machine)?,
            flight: Flight::new(&world, machine),
            census: Census::default(),
            is_interrupted: false,
            last_input_time: 0.0,
            pending_stop: None,
            target_time: 0.0,
            next_sleep_check: f64::INFINITY,
            world,
        })
    }

    /// A copy without the caches.
    pub fn branch(&self, machine: &Machine) -> Result<Self, Error> {
        Ok(Self {
            world: self.world.clone(),
            segments: self.segments.clone(),
            input_queue: self.input_queue.clone(),
            stepper: self.stepper.clone(),
            forces: Forces::new(&self.world, machine)?,
            flight: Flight::new(&self.world, machine),
            census: Census::default(),
            ..*self
        })
    }

    pub fn skip_due_inputs(&mut self) {
        while self.input_queue.pop_due(self.world.time).is_some() {}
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
            growth_rate: self.world.growth.map(|it| it.rate / self.world.swelling(self.world.time)),
        }
    }

    pub fn domain_counts(&self) -> DomainCounts {
        self.flight.domain_counts
    }

    pub fn stats(&mut self) -> Stats {
        totals::stats(&self.world, &mut self.forces.gravity)
    }

    /// Each body's acceleration by the field and the stepped forces, in id order.
    pub fn accelerations(&mut self) -> Result<Vec<Point>, Error> {
        let stepped = self.forces.accelerations(&self.world)?;
        let world = &self.world;
        let total = world.bodies.rows().iter().zip(stepped).map(|(&slot, &stepped)| {
            let slot = slot as usize;
            if !world.is_sliding(slot) {
                return world.bodies.properties[slot].flags.constrain(world.field + stepped);
            }
            let normals: Vec<_> =
                world.supports(slot).iter().map(|support| support.normal).collect();
            world.acceleration(slot) + Balance::of(&normals, world.field + stepped).along(stepped)
        });
        let total = total.map(Vector::to_point).collect();
        if self.is_interrupted {
            self.forces.invalidate();
        }
        Ok(total)
    }

    pub fn push_input(&mut self, input: Input) -> Result<u32, Error> {
        if let Action::Configure(_) = input.action {
            return Err(Error::Refused(Configuration::NOT_LIVE.to_owned()));
        }
        let now = self.world.time;
        if input.every.is_none() && (input.time.is_nan() || self.segments.snap(input.time) < now) {
            return Err(Error::Refused(format!(
                "an input at t = {} comes too late: the run is at t = {now}",
                input.time
            )));
        }
        Ok(self.input_queue.push(input, now))
    }
}
