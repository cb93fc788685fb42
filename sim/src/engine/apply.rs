//! Applying the inputs that are due.

use reprise_formats::scenario::Action;
use reprise_formats::snapshot::Happening;

use super::{Engine, method_of};
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::forces::StepContext;
use crate::integrators::{Method, Stepper};
use crate::math::{Vector, greater};
use crate::stop::PendingStop;
use crate::warning::Warning;
use crate::{inputs, totals};

impl<const D: usize> Engine<D> {
    pub fn apply_due_inputs(&mut self, sink: &mut EventSink) -> Result<(), Error> {
        let now = self.world.time;
        if self.is_interrupted || self.input_queue.next_time() > now {
            return Ok(());
        }
        self.last_input_time = now;
        let mut energy = totals::total_energy(&self.world, &mut self.forces.gravity);
        let mut happenings = Vec::new();
        let (applied_before, method_before) = (self.inputs_applied, method_of(&self.segment));
        while let Some((number, input)) = self.input_queue.pop_due(now) {
            if let Action::Configure(_) = input.action {
                self.start_segment(number)?;
                continue;
            }
            happenings.clear();
            let species_before = inputs::SpeciesSizes::of(&self.world);
            if let Err(error) = inputs::apply(
                &mut self.world,
                &input.action,
                &self.segment.run,
                self.seed,
                self.inputs_applied,
                &mut happenings,
            ) {
                let reason = error.to_string();
                sink.observer.warning(&Warning::InputRefused { number, time: now, reason });
                continue;
            }
            self.inputs_applied += 1;
            let repeats = inputs::dropped_repeats(&input, number, self.segments.dt_at(now), now);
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
                self.note_stop(happening, sink);
                sink.emit(&mut self.world, happening);
            }
        }
        let (has_changed, method) =
            (self.inputs_applied != applied_before, method_of(&self.segment));
        if method != method_before {
            self.change_method(method);
        } else if has_changed {
            self.flight.invalidate();
            self.forces.invalidate();
            self.stepper.restart(&mut self.world, method);
        }
        if has_changed { self.measure_rest_scale() } else { Ok(()) }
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
        self.flight.invalidate();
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
                .filter(|((_, properties), _)| !properties.flags.is_immovable());
            let largest =
                movable.map(|(_, &stepped)| (field + stepped).norm()).fold(field.norm(), greater);
            self.world.rest_scale = self.world.natural_rest_scale(largest);
        }
        Ok(())
    }
}
