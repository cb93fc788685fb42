//! The integrator in use, behind one interface.

use fearless_simd::Level;
use reprise_formats::scenario::{Integrator, StepClock};

use super::adaptive::Adaptive;
use super::fixed::FixedSteps;
use super::hybrid::Hybrid;
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::flight::Flight;
use crate::forces::Forces;
use crate::observer::Progress;
use crate::world::World;

/// How a run is integrated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Method {
    pub integrator: Integrator,
    pub tolerance: f64,
    /// Present exactly when the run has fixed steps.
    pub clock: Option<StepClock>,
}

#[derive(Clone)]
pub(crate) enum Stepper<const D: usize> {
    /// No stepped force, so no steps: one flight from input to input.
    None,
    Fixed(FixedSteps),
    Adaptive(Box<Adaptive<D>>),
    Hybrid(Box<Hybrid<D>>),
}

impl<const D: usize> Stepper<D> {
    /// Starts from the world as it is: at time 0, after inputs, and when the method changes.
    pub fn start(world: &mut World<D>, method: Method) -> Self {
        // Without forces between bodies paths are parabolas, and flight finds contacts faster.
        let is_flight = !world.rules.has_point_forces() && world.rules.has_contacts(D);
        world.sums_gravity_directly = method.integrator == Integrator::Hybrid;
        world.bodies.clear_stepped_accelerations();
        match (method.integrator, method.clock) {
            (Integrator::Adaptive, _) if is_flight => Self::None,
            (Integrator::Adaptive, _) => {
                Self::Adaptive(Box::new(Adaptive::start(world, method.tolerance)))
            }
            (Integrator::Hybrid, Some(clock)) => {
                Self::Hybrid(Box::new(Hybrid::start(world, clock, method.tolerance)))
            }
            (integrator, Some(clock)) => {
                Self::Fixed(FixedSteps::start(integrator, clock, world.time))
            }
            (_, None) => Self::None,
        }
    }

    /// Like [`Self::start`] with the same method, but the self-checks keep their counts.
    pub fn restart(&mut self, world: &mut World<D>, method: Method) {
        match self {
            Self::Fixed(steps) => steps.expect_overlaps(),
            _ => *self = Self::start(world, method),
        }
    }

    /// Whether bodies move by flights, and not on curved paths.
    pub fn has_flights(&self) -> bool {
        matches!(self, Self::None | Self::Fixed(_))
    }

    /// What a checkpoint holds besides the bodies: the integrator's state or that of the flights, and
    /// then what the Rest rules remember of contacts.
    pub fn save(&self, world: &World<D>) -> Vec<f64> {
        let mut saved = match self {
            Self::None | Self::Fixed(_) => world.store_flights(),
            Self::Adaptive(adaptive) => adaptive.save(),
            Self::Hybrid(hybrid) => hybrid.save(),
        };
        saved.extend(world.store_histories());
        saved
    }

    /// Continues from what [`Self::save`] gave, or says what is wrong with it.
    pub fn restore(
        world: &mut World<D>,
        method: Method,
        saved: &[f64],
    ) -> Result<Self, &'static str> {
        let mut stepper = Self::start(world, method);
        let histories = match &mut stepper {
            Self::None => world.restore_flights(saved),
            Self::Fixed(steps) => {
                steps.resume_at(world.time);
                world.restore_flights(saved)
            }
            Self::Adaptive(adaptive) => adaptive.restore(world, saved),
            // Any level gives the same bits.
            Self::Hybrid(hybrid) => hybrid.restore(world, Level::new(), saved),
        };
        let histories = histories.ok_or("the state of its integrator does not fit its bodies")?;
        world.restore_histories(histories).ok_or("its record of contacts is impossible")?;
        Ok(stepper)
    }

    /// Advances towards `until`, which with fixed steps is the end of one. It may reach less: after
    /// an event of the sink's `stop_kinds`, it returns at the end of that fixed step, or of that
    /// instant of `adaptive`. Nothing happens without steps.
    pub fn advance(
        &mut self,
        world: &mut World<D>,
        forces: &mut Forces<D>,
        flight: &mut Flight<D>,
        until: f64,
        sink: &mut EventSink,
    ) -> Option<Result<Progress, Error>> {
        Some(match self {
            Self::None => return None,
            Self::Fixed(steps) => steps.step(world, forces, flight, sink),
            Self::Adaptive(adaptive) => {
                forces.invalidate();
                adaptive.advance(world, forces.gravity.level(), until, sink)
            }
            Self::Hybrid(hybrid) => {
                forces.invalidate();
                hybrid.advance(world, forces.gravity.level(), until, sink)
            }
        })
    }
}
