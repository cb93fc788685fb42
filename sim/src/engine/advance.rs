//! Moving the time on.

use reprise_formats::scenario::StepClock;
use reprise_formats::snapshot::{EventKind, EventKinds};

use super::{Engine, method_of};
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::integrators::{Method, Stepper};
use crate::math::{greater, lesser};
use crate::observer::Progress;
use crate::self_check::SelfCheck;
use crate::stop::{Stepping, StopObserver};
use crate::world::World;

impl<const D: usize> Engine<D> {
    pub fn advance(&mut self, until: f64, sink: &mut EventSink) -> Result<Progress, Error> {
        let until = self.segments.snap(until);
        if until.is_nan() || until < self.world.time {
            return Err(Error::Refused(format!(
                "cannot advance to t = {until}: the run is at t = {}",
                self.world.time
            )));
        }
        self.target_time = until;
        sink.checks.crawl.end = greater(until, self.segment.run.duration.unwrap_or(0.0));
        let progress = self.advance_to(until, sink)?;
        if let Some(warning) = sink.checks.rest.judge(&self.world) {
            sink.warn(warning);
        }
        Ok(progress)
    }

    /// Goes to a `time` within the next fixed step, by a shortened step. The run is then no longer
    /// the one that its scenario describes, so this is for a copy.
    pub fn take_shortened_step(&mut self, time: f64, sink: &mut EventSink) -> Result<(), Error> {
        self.apply_due_inputs(sink)?;
        let clock = StepClock { origin: self.world.time, dt: time - self.world.time };
        self.change_method(Method { clock: Some(clock), ..method_of(&self.segment) });
        self.integrate(clock.time_after(1), sink).map(drop)
    }

    fn advance_to(&mut self, until: f64, sink: &mut EventSink) -> Result<Progress, Error> {
        let obeys_stop = sink.subscription.stops_from < f64::INFINITY;
        while self.world.time < until || self.is_interrupted {
            self.apply_due_inputs(sink)?;
            let next = lesser(lesser(until, self.next_sleep_check), self.input_queue.next_time());
            let progress = if obeys_stop && self.stop_kinds() != EventKinds::NONE {
                self.integrate_until_stop(next, sink)?
            } else {
                self.integrate(next, sink)?
            };
            self.is_interrupted = progress == Progress::Interrupted;
            if !self.is_interrupted && self.world.time >= self.next_sleep_check {
                self.check_sleep()?;
            }
            if progress != Progress::Reached {
                return Ok(progress);
            }
            if self.world.time < until && !sink.keep_going(self.world.time) {
                return Ok(Progress::Interrupted);
            }
        }
        Ok(Progress::Reached)
    }

    /// The events that end a session.
    fn stop_kinds(&self) -> EventKinds {
        let limit = self.world.growth.and(self.world.rules.growth).and_then(|it| it.until_pressure);
        let kinds = self.segment.run.stop;
        limit.map_or(kinds, |_| kinds.with(EventKind::Pressure))
    }

    /// Advances towards `until`, before which there is no input. It may reach less.
    #[inline(always)]
    fn integrate(&mut self, until: f64, sink: &mut EventSink) -> Result<Progress, Error> {
        let Self { stepper, world, forces, flight, .. } = self;
        let stepped = stepper.advance(world, forces, flight, until, sink);
        stepped.unwrap_or_else(|| self.fly(until, sink))
    }

    /// Like [`Self::integrate`], but not past the place where `run.stop` ends the run.
    #[inline(never)]
    fn integrate_until_stop(
        &mut self,
        until: f64,
        sink: &mut EventSink,
    ) -> Result<Progress, Error> {
        let stepping = match (&self.stepper, self.segment.clock) {
            (Stepper::None, _) => Stepping::None,
            (_, Some(_)) => Stepping::Fixed,
            (_, None) => Stepping::Adaptive,
        };
        let stop_time = |engine: &Self| engine.pending_stop.and_then(|stop| stop.time);
        let until = stop_time(self).map_or(until, |time| lesser(until, time));
        let before = (stepping == Stepping::None).then(|| self.world.clone());
        let mut observer = StopObserver {
            observer: sink.observer,
            subscription: sink.subscription,
            kinds: self.stop_kinds(),
            stepping,
            last_input_time: self.last_input_time,
            found: self.pending_stop,
            has_overrun: false,
        };
        let stop_kinds = observer.kinds;
        let watched = &mut EventSink { stop_kinds, ..EventSink::new(&mut observer, sink.checks) };
        let mut progress = self.integrate(until, watched);
        self.pending_stop = observer.found;
        if let (Some(before), Some(time)) = (before, stop_time(self))
            && self.world.time > time
        {
            progress = self.fly_again(before, time, sink.checks);
        }
        let (progress, now) = (progress?, self.world.time);
        let is_due =
            progress != Progress::Interrupted && stop_time(self).is_none_or(|it| now >= it);
        let stop = self.pending_stop.take_if(|_| is_due).filter(|_| {
            now >= sink.subscription.stops_from
                && !self.segments.iter().any(|segment| segment.start == now && segment.resets_stop)
        });
        Ok(stop.map_or(progress, |stop| Progress::StoppedBy(stop.kind)))
    }

    /// Repeats a flight that went too far. Its events up to `until` have been reported.
    #[cold]
    fn fly_again(
        &mut self,
        start: World<D>,
        until: f64,
        checks: &mut SelfCheck,
    ) -> Result<Progress, Error> {
        self.world = start;
        self.forget_flight();
        let mut fresh = SelfCheck::default();
        let progress = self.fly(until, &mut EventSink::new(&mut (), &mut fresh));
        // The old counts include contacts that now never happen.
        checks.rest = fresh.rest;
        progress
    }

    /// One flight, in a scene without steps.
    fn fly(&mut self, stop: f64, sink: &mut EventSink) -> Result<Progress, Error> {
        let (start, work_before) = (self.world.time, self.world.ledger.work);
        self.forces.invalidate();
        self.flight.undisturbed_until = lesser(sink.checks.crawl.end, self.input_queue.next_time());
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
            // Its window may have begun after the last event.
            self.flight.invalidate(world);
            return Ok(Progress::Settled);
        }
        world.time = lesser(stop, f64::MAX);
        // An input is to cost what it touches, and no sample comes before the next flight ends.
        if stop == self.target_time || stop < self.input_queue.next_time() {
            world.check_all_finite()?;
        }
        Ok(if stop == f64::INFINITY { Progress::Settled } else { Progress::Reached })
    }
}
