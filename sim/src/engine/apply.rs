//! Applying the inputs that are due.

use reprise_formats::scenario::{Action, Input};
use reprise_formats::snapshot::Happening;

use super::{Engine, method_of};
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::flight::sleep;
use crate::forces::{StepContext, own_energy};
use crate::inputs::{self, Scope, SpeciesSizes};
use crate::integrators::{Method, Stepper};
use crate::math::{Vector, greater};
use crate::setup::{Census, Placement, find_body};
use crate::stop::PendingStop;
use crate::totals;
use crate::warning::Warning;
use crate::world::Flags;

/// The bodies that an input may sum over, on average, where it is to cost what it touches. Results
/// depend on it.
const BODIES_PER_INPUT: usize = 256;

/// What the inputs of one instant share.
#[derive(Default)]
struct Batch {
    /// The total after the last input, if that was summed.
    energy: Option<f64>,
    changes_rest_scale: bool,
    may_change_rules: bool,
    /// Before the last input.
    species: SpeciesSizes,
    happenings: Vec<Happening>,
}

impl<const D: usize> Engine<D> {
    pub fn apply_due_inputs(&mut self, sink: &mut EventSink) -> Result<(), Error> {
        let now = self.world.time;
        if self.is_interrupted || self.input_queue.next_time() > now {
            return Ok(());
        }
        self.last_input_time = now;
        let mut batch = Batch::default();
        let (applied_before, method_before) = (self.inputs_applied, method_of(&self.segment));
        if self.segment.clock.is_some() {
            // The closing kick has changed every velocity.
            self.flight.invalidate_predictions();
        }
        while let Some((number, input)) = self.input_queue.pop_due(now) {
            if let Action::Configure(_) = input.action {
                self.start_segment(number)?;
            } else if let Err(error) = self.apply_while_growing(&input.action, &mut batch) {
                let reason = error.to_string();
                sink.observer.warning(&Warning::InputRefused { number, time: now, reason });
            } else {
                self.report(number, &input, &mut batch, sink);
            }
        }
        let method = method_of(&self.segment);
        if method != method_before {
            self.change_method(method);
        } else if self.inputs_applied != applied_before {
            self.forces.invalidate();
            if batch.may_change_rules || !matches!(self.stepper, Stepper::None) {
                self.stepper.restart(&mut self.world, method);
            }
        }
        if !self.stepper.has_flights() {
            self.forget_flight();
        }
        if batch.changes_rest_scale {
            self.measure_rest_scale()?;
            self.flight.update_rest_speed(&self.world);
        }
        self.plan_sleep_check();
        Ok(())
    }

    /// Like [`Self::apply`]. An input sees the present radii, and changes when their growth ends.
    fn apply_while_growing(&mut self, action: &Action, batch: &mut Batch) -> Result<(), Error> {
        let (rules, before) =
            (self.world.rules.growth, self.world.growth.map(|_| self.world.clone()));
        if before.is_some() {
            self.world.store_grown_radii();
            self.forget_flight();
        }
        let outcome = self.apply(action, batch);
        match (before, &outcome) {
            (Some(before), Err(_)) => self.world = before,
            (None, _) if self.world.rules.growth == rules => return outcome,
            (before, _) => {
                let rate = self.world.rules.growth.map_or(0.0, |growth| growth.rate);
                let goes_on = before.is_some() && rules.is_some_and(|old| old.rate == rate);
                self.world.grow_at(if goes_on { self.world.growth_rate() } else { rate });
            }
        }
        self.forget_flight();
        outcome
    }

    /// Applies one input, books its energy, and updates the flight.
    fn apply(&mut self, action: &Action, batch: &mut Batch) -> Result<(), Error> {
        let Self { world, flight, census, forces, .. } = self;
        if Scope::is_small(action, world.bodies.len()) && self.stepper.has_flights() {
            flight.prepare(world);
        } else {
            flight.invalidate(world);
            *census = Census::default();
        }
        let (scope, first_new) = (Scope::of(action), world.bodies.motion.len());
        let target = match scope {
            Scope::Body(body) => find_body(world, body).ok(),
            Scope::NewBodies | Scope::Everything => None,
        };
        // Under gravity a sum over all costs no more than a step.
        let is_local = world.physics.keeps_small_inputs_local()
            && world.bodies.len() > BODIES_PER_INPUT
            && world.rules.gravity.is_none()
            && !matches!(scope, Scope::Everything);
        if !is_local && batch.energy.is_none() {
            batch.energy = totals::total_energy(world, &mut forces.gravity);
        }
        let own_before = target.map_or(0.0, |slot| own_energy(world, slot));

        let place = target.and_then(|slot| sleep::bearing_place(world, slot));
        batch.happenings.clear();
        batch.species = match action {
            Action::SetMass { .. } => SpeciesSizes::default(),
            _ => SpeciesSizes::of(world),
        };
        let bodies_at = |world: &_, center, radius| flight.bodies_at(world, center, radius);
        let (key, run) = ((self.seed, self.inputs_applied), &self.segment.run);
        let placement = &mut Placement { bodies_at: &bodies_at, census };
        inputs::apply(world, action, run, key, placement, &mut batch.happenings)?;
        self.inputs_applied += 1;
        batch.may_change_rules |= matches!(scope, Scope::Everything);
        world.bodies.drop_removed_rows();
        target.into_iter().for_each(|slot| flight.update(world, slot));
        flight.add(world, first_new);
        if let Some(place) = place {
            flight.wake_around(world, place);
        } else if matches!(scope, Scope::Everything) {
            world.wake_all();
        }

        let touched = target.into_iter().chain(first_new..world.bodies.motion.len());
        let mut touched =
            touched.filter(|&slot| !world.bodies.properties[slot].flags.has(Flags::REMOVED));
        if is_local {
            let own_after = touched.clone().fold(0.0, |sum, slot| sum + own_energy(world, slot));
            let period = world.bodies.len().div_ceil(BODIES_PER_INPUT) as u64;
            batch.changes_rest_scale |= world.uses_rest_scale()
                && (self.inputs_applied.is_multiple_of(period)
                    || !matches!(self.stepper, Stepper::None)
                    || touched.any(|slot| world.would_change_rest_scale(slot)));
            world.dissipate(own_before - own_after);
            batch.energy = None;
        } else {
            let after = totals::total_energy(world, &mut forces.gravity);
            if let (Some(before), Some(after)) = (batch.energy, after) {
                world.dissipate(before - after);
            }
            (batch.energy, batch.changes_rest_scale) = (after, true);
        }
        Ok(())
    }

    fn report(&mut self, number: u32, input: &Input, batch: &mut Batch, sink: &mut EventSink) {
        let now = self.world.time;
        let repeats = inputs::dropped_repeats(input, number, self.segments.dt_at(now), now);
        let unchanged = std::mem::take(&mut batch.species).unchanged_bodies(&self.world, number);
        repeats.into_iter().chain(unchanged).for_each(|warning| sink.warn(warning));
        for happening in [Happening::Input { number }].into_iter().chain(batch.happenings.drain(..))
        {
            self.note_stop(happening, sink);
            sink.emit(&mut self.world, happening);
        }
    }

    pub(super) fn forget_flight(&mut self) {
        self.flight.invalidate(&self.world);
        self.census = Census::default();
    }

    /// This input cannot be refused, since all later times are rounded to its steps.
    fn start_segment(&mut self, input: u32) -> Result<(), Error> {
        let segment = *self.segments.started_by(input).expect("only the scenario has such inputs");
        if method_of(&segment) != method_of(&self.segment) {
            self.world.rules.check_run(&segment.run, D).map_err(|error| Error::Stopped {
                time: self.world.time,
                reason: format!("input {input} cannot change [run]: {error}"),
            })?;
        }
        self.segment = segment;
        Ok(())
    }

    pub(super) fn change_method(&mut self, method: Method) {
        // A step starts with every body at its time, which a flight without steps does not leave.
        for row in 0..self.world.bodies.len() {
            self.world.bring_up_to_date(self.world.bodies.rows()[row] as usize);
        }
        // What the last step left is in no checkpoint, and the next method may not replace it.
        self.world.note_accelerations(&vec![Vector::ZERO; self.world.bodies.len()]);
        self.flight.step = StepContext::default();
        self.forget_flight();
        self.forces.invalidate();
        self.stepper = Stepper::start(&mut self.world, method);
    }

    fn note_stop(&mut self, happening: Happening, sink: &EventSink) {
        let (now, kind) = (self.world.time, happening.kind());
        let end = self.segments.instant_after(now);
        if self.segments.after(now).run.stop.contains(kind) && end >= sink.subscription.stops_from {
            self.pending_stop.get_or_insert(PendingStop { kind, time: Some(end) });
        }
    }

    /// Derives the default rest speed. It runs after inputs too, which can add motion or a field.
    pub(super) fn measure_rest_scale(&mut self) -> Result<(), Error> {
        if self.world.needs_rest_speed() {
            let field = self.world.field;
            let stepped = self.forces.accelerations(&self.world)?;
            let movable = self
                .world
                .bodies
                .iter()
                .zip(stepped)
                .filter(|((_, properties), _)| !properties.flags.is_pinned());
            let largest =
                movable.map(|(_, &stepped)| (field + stepped).norm()).fold(field.norm(), greater);
            self.world.rest_scale = self.world.natural_rest_scale(largest);
            self.world.sleep_interval = sleep::check_interval(self.world.rest_scale, largest);
        }
        Ok(())
    }
}
