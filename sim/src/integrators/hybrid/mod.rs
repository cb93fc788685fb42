//! The hybrid integrator: a Wisdom-Holman map about the heaviest body, with `adaptive` for close
//! encounters. docs/planets.md defines it.

mod barycenter;
mod calm;
mod encounters;
mod groups;
mod kepler;
mod ledger;
mod map;
mod obstacles;
mod orbits;
mod outcomes;
mod perturbation;
mod state;
mod subsystem;
mod universal;

use fearless_simd::Level;
use reprise_formats::scenario::StepClock;

use super::adaptive::Adaptive;
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::observer::Progress;
use crate::warning::{Concern, Warning};
use crate::world::World;
use map::{Declined, Map};

/// Pairs of bodies between two calls of the observer's `keep_going`: some tens of microseconds.
const PAIRS_PER_POLL: usize = 1 << 16;

/// What a body's step costs besides its pairs, in pairs.
const BODY_PAIRS: usize = 16;

/// With fewer bodies or steps than this, steps of `adaptive` for all are quick enough.
const SLOW_BODIES: usize = 32;
const SLOW_STEPS: u64 = 20;

#[derive(Clone, Copy)]
struct Settings {
    level: Level,
    clock: StepClock,
    tolerance: f64,
}

#[derive(Clone)]
pub(crate) struct Hybrid<const D: usize> {
    clock: StepClock,
    tolerance: f64,
    /// Whole steps so far.
    steps: u64,
    /// Between two steps that it takes. The world then holds a sample, perhaps an old one.
    map: Option<Map<D>>,
    /// Within a step that `adaptive` takes for all bodies.
    whole_step: Option<Adaptive<D>>,
    /// `steps` at the start, and how many since then were such steps.
    first_step: u64,
    whole_steps: u64,
}

impl<const D: usize> Hybrid<D> {
    pub fn start(world: &mut World<D>, clock: StepClock, tolerance: f64) -> Self {
        world.prepare_for_curved_paths();
        let steps = clock.steps_to(world.time);
        Self {
            clock,
            tolerance,
            steps,
            map: None,
            whole_step: None,
            first_step: steps,
            whole_steps: 0,
        }
    }

    fn settings(&self, level: Level) -> Settings {
        Settings { level, clock: self.clock, tolerance: self.tolerance }
    }

    /// Advances to `until`, or to the end of an earlier step.
    pub fn advance(
        &mut self,
        world: &mut World<D>,
        level: Level,
        until: f64,
        sink: &mut EventSink,
    ) -> Result<Progress, Error> {
        let (settings, last) = (self.settings(level), self.clock.steps_to(until));
        if self.whole_step.is_none() {
            if self.steps >= last {
                return Ok(Progress::Reached);
            }
            let map = self.map.take().map_or_else(|| state::start(world, settings), Ok);
            let outcome = map
                .map_err(Declined::NoOrbits)
                .and_then(|map| self.take_steps(map, world, last, settings, sink));
            world.check_all_finite()?;
            match outcome {
                Ok(progress) => return Ok(progress),
                Err(cause) => self.count_whole_step(world, cause, sink),
            }
        }
        let end = self.clock.time_after(self.steps + 1);
        let adaptive = self
            .whole_step
            .get_or_insert_with(|| Adaptive::start(world, self.tolerance).up_to(end));
        loop {
            if adaptive.advance(world, level, end, sink)? == Progress::Interrupted {
                return Ok(Progress::Interrupted);
            }
            if world.time == end {
                (self.steps, self.whole_step) = (self.steps + 1, None);
                return Ok(Progress::Reached);
            }
        }
    }

    /// Takes steps of the map, up to number `last`, and stores the state after them in the world.
    fn take_steps(
        &mut self,
        mut map: Map<D>,
        world: &mut World<D>,
        last: u64,
        settings: Settings,
        sink: &mut EventSink,
    ) -> Result<Progress, Declined> {
        let (bodies, mut is_star_heaviest) = (world.bodies.len(), true);
        let steps_per_poll =
            PAIRS_PER_POLL.div_ceil(bodies * (map.orbits.sources + BODY_PAIRS)) as u64;
        let mut next_poll = self.steps + steps_per_poll;
        let outcome = loop {
            let (steps, has_events) =
                match map.advance(world, [self.steps, last.min(next_poll)], settings, sink) {
                    Ok(reached) => reached,
                    Err(declined) => break Err(declined),
                };
            world.ledger.work += (steps - self.steps) * world.bodies.len() as u64;
            self.steps = steps;
            is_star_heaviest = !has_events || state::is_star_heaviest(world, &map.orbits);
            if self.steps == last || sink.has_met_stop || !is_star_heaviest {
                break Ok(Progress::Reached);
            }
            if self.steps == next_poll {
                next_poll += steps_per_poll;
                if !sink.keep_going(self.clock.time_after(steps)) {
                    break Ok(Progress::Interrupted);
                }
            }
        };
        if !map.is_new {
            map.sample(world, self.clock.time_after(self.steps), settings);
        }
        self.map = (outcome.is_ok() && is_star_heaviest).then_some(map);
        outcome
    }

    /// Warns if most steps are taken by `adaptive`.
    fn count_whole_step(&mut self, world: &World<D>, cause: Declined, sink: &mut EventSink) {
        self.whole_steps += 1;
        let is_slow = self.whole_steps >= SLOW_STEPS.max((self.steps - self.first_step) / 2);
        if !is_slow
            || world.bodies.len() < SLOW_BODIES
            || sink.checks.has_reported(Concern::SlowHybrid)
        {
            return;
        }
        let (body, cause) = match cause {
            Declined::NoOrbits(reason) => (None, reason.to_owned()),
            Declined::TooFast(slot) => {
                let id = world.bodies.properties[slot].id;
                let name = world.describe(id);
                (Some(id), format!("{name} passes the heaviest too fast; use a smaller run.dt"))
            }
            Declined::Other => {
                let cause = "most bodies are in one encounter, or masses keep touching the heaviest \
                             body, a wall or a zone";
                (None, cause.to_owned())
            }
        };
        let reason = format!(
            "\"hybrid\" takes most steps with \"adaptive\" for all bodies, which is right but slow: \
             {cause}"
        );
        sink.warn(Warning::suspect(Concern::SlowHybrid, world.time, body, reason));
    }

    /// 1 and the map's state, or 0 if the next step starts from the bodies as they are.
    pub fn save(&self) -> Vec<f64> {
        let mut saved = vec![f64::from(u8::from(self.map.is_some()))];
        self.map.iter().for_each(|map| state::save(map, &mut saved));
        saved
    }

    /// Adopts what [`Self::save`] gave, if it fits, and returns the numbers that follow it.
    pub fn restore<'a>(
        &mut self,
        world: &World<D>,
        level: Level,
        saved: &'a [f64],
    ) -> Option<&'a [f64]> {
        match *saved {
            [0.0, ref rest @ ..] => Some(rest),
            [1.0, ref rest @ ..] => {
                let (map, rest) = state::restore(world, rest, self.settings(level))?;
                self.map = Some(map);
                Some(rest)
            }
            _ => None,
        }
    }
}
