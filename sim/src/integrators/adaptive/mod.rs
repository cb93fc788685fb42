//! The adaptive integrator, for gravity and the field alone: Gauss-Radau steps of order 15.
//!
//! It needs smooth forces, so it always sums gravity directly.

mod accelerations;
mod radau;
mod state;
mod step;
mod step_size;

use std::array::from_fn;

use fearless_simd::{Level, dispatch};

use crate::error::Error;
use crate::event_sink::EventSink;
use crate::math::Vector;
use crate::observer::Progress;
use crate::world::World;
use accelerations::ForceParameters;
use radau::AtNodes;
use state::{AccelerationPolynomial, Body, Compensated};
use step::Stepper;
use step_size::ShortestTimescale;

/// The integrator's own state, as of its last whole step. The world holds a sample of it.
#[derive(Clone)]
pub(crate) struct Adaptive<const D: usize> {
    time: Compensated,
    /// The length of the last step; infinite before the first.
    last_step: f64,
    bodies: Vec<Body<D>>,
    parameters: ForceParameters<D>,
    /// A step's length as a fraction of the shortest timescale.
    fraction: f64,
    stepper: Stepper<D>,
    /// Samples are integrated on this copy, so that they do not change the steps.
    copy: Vec<Body<D>>,
}

impl<const D: usize> Adaptive<D> {
    /// Starts from the world as it is: at time 0, and again after each input.
    pub fn start(world: &World<D>, tolerance: f64) -> Self {
        let body = |&slot: &u32| {
            let motion = world.motion_at(slot as usize, world.time);
            let properties = &world.bodies.properties[slot as usize];
            Body {
                position: motion.position.0.map(Compensated::new),
                velocity: motion.velocity.0.map(Compensated::new),
                acceleration: AccelerationPolynomial {
                    start: [0.0; D],
                    change: [AtNodes::default(); D],
                },
                mass: properties.mass,
                moves: !properties.flags.is_immovable(),
            }
        };
        Self {
            time: Compensated::new(world.time),
            last_step: f64::INFINITY,
            bodies: world.bodies.rows().iter().map(body).collect(),
            parameters: ForceParameters::of(world),
            fraction: step_size::fraction_for(tolerance),
            stepper: Stepper::new(world.bodies.len(), tolerance, world.physics),
            copy: Vec::new(),
        }
    }

    /// Takes the whole steps that end by `until`, then writes into the world (bodies, their times
    /// and `world.time`) the result of a shortened step on a copy.
    pub fn advance(
        &mut self,
        world: &mut World<D>,
        level: Level,
        until: f64,
        sink: &mut EventSink,
    ) -> Result<Progress, Error> {
        loop {
            let shortest = ShortestTimescale::find(&self.parameters, &self.bodies);
            let length = self.fraction * shortest.time();
            let end = self.time.plus(length, 0.0);
            if length == f64::INFINITY || end.value > until {
                break;
            }
            if self.time.value + length == self.time.value {
                return Err(self.collision(world, shortest));
            }
            let ratio = length / self.last_step;
            let iterations = take_step(
                level,
                &mut self.stepper,
                &self.parameters,
                &mut self.bodies,
                length,
                ratio,
            );
            (self.time, self.last_step) = (end, length);
            world.ledger.work += iterations * self.bodies.len() as u64;
            if let Some(warning) = sink.checks.crawl.count_step(world, end.value, shortest.rows) {
                sink.warn(warning);
            }
            if !sink.keep_going(end.value) {
                write(&self.bodies, end.value, world)?;
                return Ok(Progress::Interrupted);
            }
        }
        if until == f64::INFINITY {
            return Ok(Progress::Settled);
        }
        let length = (until - self.time.value) - self.time.residual;
        self.copy.clone_from(&self.bodies);
        take_step(
            level,
            &mut self.stepper,
            &self.parameters,
            &mut self.copy,
            length,
            length / self.last_step,
        );
        write(&self.copy, until, world)?;
        Ok(Progress::Reached)
    }

    pub fn save(&self) -> Vec<f64> {
        let mut saved = vec![self.time.value, self.time.residual, self.last_step];
        for mut body in self.bodies.iter().copied() {
            saved.extend(body.numbers().map(|number| *number));
        }
        saved
    }

    /// Adopts what [`Self::save`] gave, if it fits, and returns the numbers that follow it.
    pub fn restore<'a>(&mut self, world: &World<D>, saved: &'a [f64]) -> Option<&'a [f64]> {
        let (&[value, residual, last_step], rest) = saved.split_first_chunk()?;
        let (numbers, rest) = rest.split_at_checked(self.bodies.len() * Body::<D>::NUMBERS)?;
        (value <= world.time && residual.is_finite() && last_step > 0.0).then_some(())?;
        (self.time, self.last_step) = (Compensated { value, residual }, last_step);
        let fields = self.bodies.iter_mut().flat_map(Body::numbers);
        fields.zip(numbers).for_each(|(field, number)| *field = *number);
        Some(rest)
    }

    #[cold]
    fn collision(
        &self,
        world: &World<D>,
        ShortestTimescale { rows, .. }: ShortestTimescale,
    ) -> Error {
        let name = |row: usize| world.describe(world.bodies.row(row).1.id);
        let reason = format!(
            "{} and {} collide, so the steps have become too short to advance the time; set \
             gravity.softening, or merge them with [collisions] and \"leapfrog\"",
            name(rows[0].min(rows[1])),
            name(rows[0].max(rows[1])),
        );
        Error::Stopped { time: self.time.value, reason }
    }
}

#[inline(never)]
fn take_step<const D: usize>(
    level: Level,
    stepper: &mut Stepper<D>,
    parameters: &ForceParameters<D>,
    bodies: &mut [Body<D>],
    length: f64,
    ratio: f64,
) -> u64 {
    dispatch!(level, simd => stepper.step(simd, parameters, bodies, length, ratio))
}

fn write<const D: usize>(bodies: &[Body<D>], time: f64, world: &mut World<D>) -> Result<(), Error> {
    world.time = time;
    for (row, body) in bodies.iter().enumerate() {
        let slot = world.bodies.rows()[row] as usize;
        let motion = &mut world.bodies.motion[slot];
        motion.position = Vector(from_fn(|axis| body.position[axis].value));
        motion.velocity = Vector(from_fn(|axis| body.velocity[axis].value));
        motion.time = time;
    }
    world.check_all_finite()
}
