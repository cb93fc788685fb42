//! Fixed-step integrators: sequences of kicks and flights.

use reprise_formats::scenario::Integrator;

use super::kick::{Kick, bring_all_up_to_date, drift};
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::flight::Flight;
use crate::forces::Forces;
use crate::observer::Progress;
use crate::world::World;

/// Yoshida's outer weight, `1 / (2 - 2^(1/3))`. Three leapfrog steps of `w`, `1 - 2 w` and `w`
/// cancel each other's third-order errors.
const YOSHIDA_WEIGHT: f64 = 1.351_207_191_959_657_8;

#[derive(Clone, Copy)]
pub(crate) struct FixedSteps {
    integrator: Integrator,
    dt: f64,
    /// Whole steps so far. Times are `steps * dt`, never a running sum.
    steps: u64,
    is_in_flight: bool,
}

impl FixedSteps {
    pub fn new(integrator: Integrator, dt: f64, time: f64) -> Self {
        Self { integrator, dt, steps: (time / dt).round() as u64, is_in_flight: false }
    }

    /// Takes a step, or the rest of an interrupted one.
    pub fn step<const D: usize>(
        &mut self,
        world: &mut World<D>,
        forces: &mut Forces<D>,
        flight: &mut Flight<D>,
        sink: &mut EventSink,
    ) -> Result<Progress, Error> {
        let end = (self.steps + 1) as f64 * self.dt;
        if self.integrator == Integrator::Yoshida4 {
            // Computed before the time moves on, while it still matches the bodies. The first kick
            // reuses the result.
            forces.accelerations(world)?;
            world.time = end;
            for weight in [YOSHIDA_WEIGHT, 1.0 - 2.0 * YOSHIDA_WEIGHT, YOSHIDA_WEIGHT] {
                leapfrog_without_events(world, forces, weight * self.dt)?;
            }
        } else {
            let is_leapfrog = self.integrator == Integrator::Leapfrog;
            let duration = if is_leapfrog { 0.5 * self.dt } else { self.dt };
            if !self.is_in_flight {
                let accelerations = forces.accelerations(world)?;
                Kick::opening(world, duration).apply(world, accelerations)?;
                forces.invalidate();
                flight.invalidate_predictions();
                flight.tree_snapshot = forces.gravity.take_snapshot(world);
            }
            self.is_in_flight = flight.run(world, end, end, sink)? == Progress::Interrupted;
            if self.is_in_flight {
                return Ok(Progress::Interrupted);
            }
            forces.gravity.recycle(flight.tree_snapshot.take());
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
