//! Inputs, except those that draw positions or a matrix at random.

use reprise_formats::scenario::{self, Action, BodyRef, Matrix, Rules, Wall};
use reprise_formats::snapshot::{Happening, Point, RemovalCause};

use super::rest::History;
use super::vector::Vector;
use super::{Body, Reference};

impl<const D: usize> Reference<D> {
    /// The times of an input up to `end`.
    fn occurrences(&self, input: &scenario::Input, end: f64) -> Vec<f64> {
        let count = if input.every.is_some() { u32::MAX } else { 1 };
        (0..count)
            .map(|repeat| input.time + f64::from(repeat) * input.every.unwrap_or(0.0))
            .take_while(|&time| input.until.is_none_or(|until| time <= until * (1.0 + 1e-12)))
            .map(|time| self.run.dt.map_or(time, |dt| (time / dt).round() * dt))
            .take_while(|&time| time <= end)
            .collect()
    }

    /// The time of the first input after the present, or else `end`.
    pub fn next_stop(&self, end: f64) -> f64 {
        let times = self.inputs.iter().flat_map(|input| self.occurrences(input, end));
        times.filter(|&time| time > self.time).min_by(f64::total_cmp).unwrap_or(end)
    }

    pub fn apply_due_inputs(&mut self) {
        let mut needs_rest_scale = false;
        for (number, input) in (0..).zip(self.inputs.clone()) {
            if !self.occurrences(&input, self.time).contains(&self.time) {
                continue;
            }
            let target = match &input.action {
                Action::SetBody { body, .. } | Action::Hold(body) | Action::Release(body) => {
                    self.find(body)
                }
                _ => None,
            };
            let is_small = target.is_some()
                || matches!(input.action, Action::RemoveBody(_) | Action::SpawnBody(_));
            let is_local = is_small
                && self.run.physics().keeps_small_inputs_local()
                && self.bodies.len() > 256
                && self.rules.gravity.is_none();
            let (place, count) = (target.and_then(|i| self.bearing_place(i)), self.bodies.len());
            self.log(Happening::Input { number });
            // Inputs move the end of the growth.
            self.is_unsure.set(self.is_unsure.get() || self.rules.growth.is_some());
            if self.apply(&input.action).is_none() {
                self.events.pop();
                continue;
            }
            (self.inputs_applied, self.may_overlap) = (self.inputs_applied + 1, true);
            self.wake_unsupported(place.as_slice(), Vec::new());
            for i in (0..self.bodies.len()).filter(|_| !is_small) {
                if self.bodies[i].asleep {
                    self.wake(i);
                }
                self.bodies[i].anchor = None;
            }
            let touched = target.into_iter().chain(count..self.bodies.len());
            let touched: Vec<_> = touched.map(|i| self.bodies[i]).collect();
            needs_rest_scale |= !is_local || self.needs_new_rest_scale(&touched);
        }
        if needs_rest_scale {
            self.measure_rest_scale();
        }
    }

    /// None if it is refused.
    fn apply(&mut self, action: &Action) -> Option<()> {
        match action {
            Action::SpawnBody(body) => self.spawn(body)?,
            Action::RemoveBody(body) => self.remove(self.find(body)?, RemovalCause::Input),
            Action::RemoveSpecies { species, count } => {
                let species = self.rules.species_id(species)?;
                let members = self.bodies.iter().filter(|body| body.species == species);
                let newest = members.rev().take(count.unwrap_or(usize::MAX));
                for id in newest.map(|body| body.id).collect::<Vec<_>>().into_iter().rev() {
                    self.remove(self.find(&BodyRef::Id(id))?, RemovalCause::Input);
                }
            }
            &Action::SetBody { ref body, position, velocity, mass, radius } => {
                self.set_body(self.find(body)?, [position, velocity], [mass, radius])?;
            }
            Action::SetMass { species, mass } => {
                let species = self.rules.species_id(species)?;
                for i in 0..self.bodies.len() {
                    if self.bodies[i].species == species {
                        self.bodies[i] = Body { mass: *mass, ..self.restarted(&self.bodies[i]) };
                    }
                }
            }
            Action::Hold(body) | Action::Release(body) => {
                let (i, is_held) = (self.find(body)?, matches!(action, Action::Hold(_)));
                let body = Some(self.bodies[i]).filter(|body| !body.fixed)?;
                if body.is_pinned() != is_held {
                    let restarted = self.restarted(&body);
                    self.bodies[i] =
                        Body { immovable: is_held, velocity: Vector::ZERO, ..restarted };
                }
            }
            Action::AddSpecies(species) => {
                self.set_rules(self.rules.with_species(species).ok()?)?;
                self.is_unsure.set(self.is_unsure.get() || self.rules.life.is_some());
            }
            Action::Set { key, value } => {
                self.set_rules(self.rules.with_setting(key, value, &self.run, D).ok()?)?;
            }
            Action::SpawnGroup(_) | Action::Scatter | Action::Perturb { .. } => {
                self.is_unsure.set(true)
            }
            Action::Configure(_) => unimplemented!("the method is the same throughout here"),
        }
        Some(())
    }

    fn find(&self, body: &BodyRef) -> Option<usize> {
        let BodyRef::Id(id) = body else { unimplemented!("bodies have no names here") };
        self.bodies.iter().position(|body| body.id == *id)
    }

    fn restarted(&self, body: &Body<D>) -> Body<D> {
        let now = self.wrapped(self.at(body, self.time));
        let awake = Body { immovable: now.is_pinned(), asleep: false, anchor: None, ..now };
        let history = History::default();
        self.with_thermostat_time(Body { struck: false, history, ..awake.lifted() })
    }

    fn fits(&self, radius: f64) -> bool {
        (0..D).all(|axis| {
            let width = self.bounds(axis)[1] - self.bounds(axis)[0];
            match self.rules.boundary.map_or(Wall::Open, |boundary| boundary.walls[axis]) {
                Wall::Open => true,
                Wall::Periodic => 2.0 * radius < width,
                Wall::Reflect | Wall::Remove => 2.0 * radius <= width,
            }
        })
    }

    fn spawn(&mut self, body: &scenario::Body) -> Option<()> {
        assert!(!body.fixed && body.orbit.is_none() && body.species.is_none(), "{body:?}");
        let radius = Some(body.radius.unwrap_or(0.0)).filter(|&radius| self.fits(radius))?;
        let wanted = (Vector::from_slice(&body.position), radius);
        let spot = self.nearest_free(
            wanted,
            &self.absorbers(),
            &self.solid_bodies(None, body.mass.unwrap_or(1.0)),
        )?;
        let velocity = Vector::from_slice(&body.velocity);
        self.add(Default::default(), body.mass.unwrap_or(1.0), (spot, radius), velocity);
        Some(())
    }

    fn set_body(
        &mut self,
        i: usize,
        [position, velocity]: [Option<Point>; 2],
        [mass, radius]: [Option<f64>; 2],
    ) -> Option<()> {
        let (old, mut new) = (self.at(&self.bodies[i], self.time), self.restarted(&self.bodies[i]));
        // Other rules hold for where a fixed body may be.
        self.is_unsure.set(self.is_unsure.get() || old.fixed);
        (new.mass, new.radius) = (mass.unwrap_or(old.mass), radius.unwrap_or(old.radius));
        (radius.is_none() || self.fits(new.radius)).then_some(())?;
        if position.is_some() || new.radius > old.radius {
            let wanted = position.map_or(old.position, |point| Vector::from_slice(&point));
            let spot = self.nearest_free(
                (wanted, new.radius),
                &[],
                &self.solid_bodies(Some(i), new.mass),
            )?;
            if spot != old.position {
                let pushed = new.position + (spot - old.position);
                new.position = if position.is_some() { spot } else { pushed };
                new = self.wrapped(new);
            }
        }
        if let Some(velocity) = velocity.filter(|_| !old.is_pinned()) {
            new.velocity = Vector::from_slice(&velocity);
        }
        self.bodies[i] = new;
        Some(())
    }

    fn set_rules(&mut self, rules: Rules) -> Option<()> {
        (!self.respawns_without_end(&rules)).then_some(())?;
        let old = &self.rules;
        let refits = (rules.boundary, &rules.walls) != (old.boundary, &old.walls)
            || (rules.has_bounces() && !old.has_bounces());
        let draws_matrix =
            rules.life.as_ref().is_some_and(|it| !matches!(it.matrix, Matrix::Rows(_)));
        if refits || draws_matrix || rules.growth != old.growth {
            self.is_unsure.set(true);
            return Some(());
        }
        let of_flight =
            |it: &Rules| (it.field, it.zones.clone(), it.attractors.clone(), it.collisions);
        if of_flight(&rules) != of_flight(old) {
            self.bodies = self.bodies.iter().map(|body| self.restarted(body)).collect();
        }
        let rate = |it: &Rules| it.thermostat.map(|thermostat| thermostat.rate);
        let has_new_rate = rate(&rules) != rate(&self.rules);
        self.rules = rules;
        if has_new_rate {
            self.bodies = self.bodies.iter().map(|&body| self.with_thermostat_time(body)).collect();
        }
        Some(())
    }
}
