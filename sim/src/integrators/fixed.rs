//! Fixed-step integrators: sequences of kicks and flights.

use reprise_formats::scenario::{Integrator, StepClock};

use super::kick::{Kick, bring_all_up_to_date, drift};
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::flight::Flight;
use crate::forces::{Forces, StepContext};
use crate::observer::Progress;
use crate::self_check::EncounterCheck;
use crate::warning::Concern;
use crate::world::World;

/// Yoshida's outer weight, `1 / (2 - 2^(1/3))`. Three leapfrog steps of `w`, `1 - 2 w` and `w`
/// cancel each other's third-order errors.
const YOSHIDA_WEIGHT: f64 = 1.351_207_191_959_657_8;

/// Where a step goes on. It can be interrupted in either flight.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// At time 0 and after inputs, when bodies may overlap what they merge with or are captured by.
    BeforeOverlaps,
    InOverlaps,
    BeforeKick,
    InFlight,
}

#[derive(Clone, Copy)]
pub(crate) struct FixedSteps {
    integrator: Integrator,
    clock: StepClock,
    /// Whole steps so far.
    steps: u64,
    phase: Phase,
    encounters: EncounterCheck,
}

impl FixedSteps {
    pub fn start(integrator: Integrator, clock: StepClock, time: f64) -> Self {
        Self {
            integrator,
            clock,
            steps: clock.steps_to(time),
            phase: Phase::BeforeOverlaps,
            encounters: EncounterCheck::default(),
        }
    }

    /// Call after [`Self::start`] from a checkpoint. Only the first one may hold overlaps.
    pub fn resume_at(&mut self, time: f64) {
        if time > 0.0 {
            self.phase = Phase::BeforeKick;
        }
    }

    /// Call after inputs.
    pub fn expect_overlaps(&mut self) {
        self.phase = Phase::BeforeOverlaps;
    }

    /// Takes a step, or the rest of an interrupted one.
    pub fn step<const D: usize>(
        &mut self,
        world: &mut World<D>,
        forces: &mut Forces<D>,
        flight: &mut Flight<D>,
        sink: &mut EventSink,
    ) -> Result<Progress, Error> {
        let (dt, end) = (self.clock.dt, self.clock.time_after(self.steps + 1));
        if matches!(self.phase, Phase::BeforeOverlaps | Phase::InOverlaps)
            && self.resolve_overlaps(world, forces, flight, end, sink)? == Progress::Interrupted
        {
            return Ok(Progress::Interrupted);
        }
        if self.phase == Phase::BeforeKick {
            // Computed before the time moves on, while it still matches the bodies. The first kick
            // reuses the result.
            forces.accelerations(world)?;
            if world.rules.has_point_forces()
                && !sink.checks.has_reported(Concern::LongStep)
                && let Some(warning) = self.encounters.before_step(world, forces, dt)
            {
                sink.warn(warning);
            }
        }
        if self.integrator == Integrator::Yoshida4 {
            world.time = end;
            for weight in [YOSHIDA_WEIGHT, 1.0 - 2.0 * YOSHIDA_WEIGHT, YOSHIDA_WEIGHT] {
                leapfrog_without_events(world, forces, weight * dt)?;
            }
        } else {
            let is_leapfrog = self.integrator == Integrator::Leapfrog;
            let duration = if is_leapfrog { 0.5 * dt } else { dt };
            if self.phase == Phase::BeforeKick {
                let accelerations = forces.accelerations(world)?;
                Kick::opening(world, duration).apply(world, accelerations)?;
                world.note_accelerations(accelerations);
                forces.invalidate();
                flight.invalidate_predictions();
                let has_mid_step = is_leapfrog && world.physics.books_mergers_at_mid_step();
                flight.step = StepContext {
                    tree_snapshot: forces.gravity.take_snapshot(world),
                    middle: has_mid_step.then_some(world.time + duration),
                };
                self.phase = Phase::InFlight;
            }
            if flight.run(world, end, end, sink)? == Progress::Interrupted {
                return Ok(Progress::Interrupted);
            }
            self.end_flight(forces, flight);
            world.time = end;
            bring_all_up_to_date(world)?;
            if is_leapfrog {
                let accelerations = forces.accelerations(world)?;
                Kick::closing(world, duration).apply(world, accelerations)?;
            }
        }
        self.steps += 1;
        world.ledger.work += world.bodies.len().max(1) as u64;
        Ok(Progress::Reached)
    }

    /// Runs the events of the present instant. A kick would first fling bodies that overlap at a
    /// speed that no force gives them.
    #[cold]
    fn resolve_overlaps<const D: usize>(
        &mut self,
        world: &mut World<D>,
        forces: &mut Forces<D>,
        flight: &mut Flight<D>,
        end: f64,
        sink: &mut EventSink,
    ) -> Result<Progress, Error> {
        if self.phase == Phase::BeforeOverlaps {
            let may_overlap = world.has_mergers() || world.has_body_in_absorber();
            if !(may_overlap && world.physics.merges_overlaps_before_kick()) {
                self.phase = Phase::BeforeKick;
                return Ok(Progress::Reached);
            }
            let accelerations = forces.accelerations(world)?;
            world.note_accelerations(accelerations);
            let tree_snapshot = forces.gravity.take_snapshot(world);
            flight.step = StepContext { tree_snapshot, middle: None };
            forces.invalidate();
            self.phase = Phase::InOverlaps;
        }
        let progress = flight.run(world, world.time, end, sink)?;
        if progress != Progress::Interrupted {
            self.end_flight(forces, flight);
        }
        Ok(progress)
    }

    fn end_flight<const D: usize>(&mut self, forces: &mut Forces<D>, flight: &mut Flight<D>) {
        forces.gravity.recycle(flight.step.tree_snapshot.take());
        self.phase = Phase::BeforeKick;
    }
}

fn leapfrog_without_events<const D: usize>(
    world: &mut World<D>,
    forces: &mut Forces<D>,
    duration: f64,
) -> Result<(), Error> {
    let half_kick = Kick::opening(world, 0.5 * duration);
    let accelerations = forces.accelerations(world)?;
    half_kick.apply(world, accelerations)?;
    drift(world, |_| duration)?;
    forces.invalidate();
    let accelerations = forces.accelerations(world)?;
    half_kick.apply(world, accelerations)
}
