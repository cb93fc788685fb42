//! The adaptive integrator: Gauss-Radau steps of order 15, each of which ends at its first contact.
//!
//! It needs smooth forces, so it always sums gravity directly.

mod accelerations;
mod contacts;
mod faces;
mod path;
mod radau;
mod state;
mod step;
mod step_size;

use fearless_simd::{Level, dispatch};

use crate::error::Error;
use crate::event_sink::EventSink;
use crate::flight::{Partner, StallGuard, resolve_contact};
use crate::forces::acceleration_of;
use crate::math::lesser;
use crate::observer::Progress;
use crate::world::World;
use accelerations::ForceParameters;
pub(crate) use contacts::Contact;
use contacts::Search;
use state::{Body, Compensated};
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
    /// No step goes past this time.
    horizon: f64,
    stepper: Stepper<D>,
    /// The next step, once it is known.
    plan: Option<Plan>,
    /// The bodies after it, if it had to be taken to look for contacts.
    trial: Vec<Body<D>>,
    /// Samples are integrated on this copy, so that they do not change the steps.
    copy: Vec<Body<D>>,
    stall_guard: StallGuard,
}

#[derive(Clone, Copy)]
struct Plan {
    length: f64,
    end: Compensated,
    /// The contact at which it ends.
    contact: Option<Contact>,
    /// Those of the trial, if there was one.
    iterations: Option<u64>,
    /// The pair that set the length.
    rows: [usize; 2],
}

/// Where [`Adaptive::integrate`] stopped. The world holds the state of that time.
pub(crate) enum Stop {
    At(Progress),
    /// Pass it to [`Adaptive::resolve`].
    Contact(Contact),
}

impl<const D: usize> Adaptive<D> {
    /// Starts from the world as it is: at time 0, and again after each input.
    pub fn start(world: &mut World<D>, tolerance: f64) -> Self {
        world.prepare_for_curved_paths();
        let bodies: Vec<_> = (0..world.bodies.len()).map(|slot| Body::of(world, slot)).collect();
        Self {
            time: Compensated::new(world.time),
            last_step: f64::INFINITY,
            parameters: ForceParameters::of(world),
            fraction: step_size::fraction_for(tolerance),
            horizon: f64::INFINITY,
            stepper: Stepper::new(bodies.len(), tolerance, world.physics),
            bodies,
            plan: None,
            trial: Vec::new(),
            copy: Vec::new(),
            stall_guard: StallGuard::default(),
        }
    }

    /// Like [`Self::start`] with the same rules, tolerance and horizon, in the same memory.
    pub fn restart(&mut self, world: &mut World<D>) {
        world.prepare_for_curved_paths();
        self.bodies.clear();
        self.bodies.extend((0..world.bodies.len()).map(|slot| Body::of(world, slot)));
        self.parameters.find_sources(world);
        self.stepper.resize(self.bodies.len());
        (self.time, self.last_step, self.plan) =
            (Compensated::new(world.time), f64::INFINITY, None);
    }

    /// Call when the time has gone back.
    pub fn forget_stalls(&mut self) {
        self.stall_guard = StallGuard::default();
    }

    /// The last step ends exactly at `horizon`.
    pub fn up_to(self, horizon: f64) -> Self {
        Self { horizon, ..self }
    }

    /// Advances to `until`, or to the first instant before it that has contacts.
    pub fn advance(
        &mut self,
        world: &mut World<D>,
        level: Level,
        mut until: f64,
        sink: &mut EventSink,
    ) -> Result<Progress, Error> {
        loop {
            match self.integrate(world, level, until, sink)? {
                Stop::At(progress) => return Ok(progress),
                Stop::Contact(contact) => self.resolve(world, contact, sink)?,
            }
            until = world.time;
            if !sink.keep_going(world.time) {
                return Ok(Progress::Interrupted);
            }
        }
    }

    /// Takes the whole steps that end by `until`, up to a contact. Without one, it writes into the
    /// world the result of a shortened step on a copy.
    pub fn integrate(
        &mut self,
        world: &mut World<D>,
        level: Level,
        until: f64,
        sink: &mut EventSink,
    ) -> Result<Stop, Error> {
        loop {
            let plan = match self.plan.take() {
                Some(plan) => plan,
                None => self.plan_step(world, level)?,
            };
            if plan.length == f64::INFINITY || plan.end.value > until {
                self.plan = Some(plan);
                break;
            }
            let iterations = self.take(level, plan);
            world.ledger.work += iterations * self.bodies.len() as u64;
            let (time, is_contact) = (plan.end.value, plan.contact.is_some());
            if let Some(warning) = sink.checks.crawl.count_step(world, time, plan.rows, is_contact)
            {
                sink.warn(warning);
            }
            let stop = match plan.contact {
                Some(contact) => Stop::Contact(contact),
                None if time == self.horizon => Stop::At(Progress::Reached),
                None if sink.keep_going(time) => continue,
                None => Stop::At(Progress::Interrupted),
            };
            write(&self.bodies, time, world);
            return world.check_all_finite().map(|()| stop);
        }
        if until == f64::INFINITY {
            return Ok(Stop::At(Progress::Settled));
        }
        let length = (until - self.time.value) - self.time.residual;
        self.copy.clone_from(&self.bodies);
        if length != 0.0 || self.last_step < f64::INFINITY {
            let ratio = length / self.last_step;
            take_step(level, &mut self.stepper, &self.parameters, &mut self.copy, length, ratio);
        }
        write(&self.copy, until, world);
        world.check_all_finite().map(|()| Stop::At(Progress::Reached))
    }

    /// Acts on the contact at which [`Self::integrate`] has just stopped, and starts afresh.
    pub fn resolve(
        &mut self,
        world: &mut World<D>,
        contact: Contact,
        sink: &mut EventSink,
    ) -> Result<(), Error> {
        let slots = contact.rows().map(|row| world.bodies.rows()[row] as usize);
        self.stall_guard.count(world, slots)?;
        if let Some(partner) = contact.partner {
            if world.needs_rest_speed() && !matches!(partner, Partner::Absorber(_)) {
                for slot in slots {
                    world.bodies.history_mut(slot).acceleration = acceleration_of(world, slot);
                }
            }
            resolve_contact(world, contact.row, partner, sink)?;
            world.ledger.work += 1;
        }
        self.restart(world);
        Ok(())
    }

    fn plan_step(&mut self, world: &World<D>, level: Level) -> Result<Plan, Error> {
        let (parameters, bodies) = (&self.parameters, &self.bodies[..]);
        let search = Search { world, parameters, bodies, step: None };
        let has_contacts = parameters.has_obstacles || world.rules.collisions.is_some();
        // Bodies that overlap must merge before a step, which would fling them apart.
        if has_contacts
            && self.last_step == f64::INFINITY
            && let Some(contact) = search.first()
        {
            let (end, rows) = (self.time, contact.rows());
            return Ok(Plan { length: 0.0, end, contact: Some(contact), iterations: None, rows });
        }
        let shortest = ShortestTimescale::find(parameters, bodies);
        let mut length = self.fraction * shortest.time();
        // The time keeps its residual, so such short steps do no harm if a contact ends the fall.
        let is_too_short = self.time.value + length == self.time.value;
        if is_too_short && !(length > 0.0 && search.has_surface(shortest.rows)) {
            return Err(self.collision(world, shortest));
        }
        if has_contacts {
            length = lesser(length, search.crossing_time());
        }
        let (mut end, rows) = (self.time.plus(length, 0.0), shortest.rows);
        if self.horizon < f64::INFINITY && (length == f64::INFINITY || end.value >= self.horizon) {
            length = (self.horizon - self.time.value) - self.time.residual;
            end = Compensated::new(self.horizon);
        }
        let mut plan = Plan { length, end, contact: None, iterations: None, rows };
        if !has_contacts || length == f64::INFINITY {
            return Ok(plan);
        }
        self.trial.clone_from(&self.bodies);
        let ratio = length / self.last_step;
        plan.iterations =
            Some(take_step(level, &mut self.stepper, parameters, &mut self.trial, length, ratio));
        let search = Search { step: Some((&self.trial, length)), ..search };
        Ok(search.first().map_or(plan, |contact| {
            let length = contact.fraction * length;
            let early = self.time.plus(length, 0.0);
            let end = if early.value < end.value { early } else { end };
            Plan { length, end, contact: Some(contact), iterations: None, rows: contact.rows() }
        }))
    }

    /// Takes a step, and returns its number of iterations.
    fn take(&mut self, level: Level, Plan { length, end, iterations, .. }: Plan) -> u64 {
        let ratio = length / self.last_step;
        (self.time, self.last_step) = (end, length);
        match iterations {
            Some(iterations) => {
                std::mem::swap(&mut self.bodies, &mut self.trial);
                iterations
            }
            None if length == 0.0 => 0,
            None => take_step(
                level,
                &mut self.stepper,
                &self.parameters,
                &mut self.bodies,
                length,
                ratio,
            ),
        }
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
        let (first, second) = (name(rows[0].min(rows[1])), name(rows[0].max(rows[1])));
        let (second, remedy) = if rows[0] == rows[1] {
            ("an attractor", "give the attractor a radius")
        } else {
            (&second[..], "set gravity.softening, or give them radii and [collisions]")
        };
        let reason = format!(
            "{first} and {second} collide, so the steps have become too short to advance the time; \
             {remedy}"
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

fn write<const D: usize>(bodies: &[Body<D>], time: f64, world: &mut World<D>) {
    world.time = time;
    for (motion, body) in world.bodies.motion.iter_mut().zip(bodies) {
        (motion.position, motion.velocity, motion.time) = (body.position(), body.velocity(), time);
    }
}
