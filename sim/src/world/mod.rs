//! The state of a run: its bodies, rules and ledger.

mod absorbers;
mod anchor;
mod bodies;
mod boundary;
mod cache_line;
mod checks;
mod columns;
mod contact_history;
mod flags;
mod gauge;
mod growth;
mod on_demand;
mod rest;
mod sleep;
mod slide;
mod thermostat;

use std::sync::Arc;

pub(crate) use absorbers::Absorber;
pub(crate) use anchor::Anchor;
pub(crate) use bodies::{Bodies, BodyProperties, Motion, Slot};
pub(crate) use boundary::{Boundary, ROUNDER, ball_volume};
pub(crate) use columns::NewBody;
pub(crate) use contact_history::ContactHistory;
pub(crate) use flags::Flags;
use gauge::Gauge;
pub(crate) use gauge::{Measured, Readings, Surface};
pub(crate) use growth::{CLOSE_PACKING, Growth, WIDEST};
use reprise_formats::scenario::{CollisionMode, Physics, Rules};
use reprise_formats::snapshot::{BodyId, Ledger, Names};
pub(crate) use rest::{SLOW_DEPTH, hop_speed};
pub(crate) use slide::{Slide, Support};

use crate::geometry::Walls;
use crate::math::Vector;

#[derive(Clone, Debug)]
pub(crate) struct World<const D: usize> {
    /// Now. Each body is stored as of its own last event, which is no later.
    pub time: f64,
    pub physics: Physics,
    pub seed: u64,
    pub bodies: Bodies<D>,
    /// Change them through [`Self::set_rules`], which also updates the next three.
    pub rules: Rules,
    pub boundary: Boundary<D>,
    pub walls: Arc<Walls<D>>,
    /// Zero without `[field]`.
    pub field: Vector<D>,
    /// For as long as the radii grow.
    pub growth: Option<Growth>,
    pub gauge: Option<Box<Gauge>>,
    /// The speed from which the default rest speed is derived.
    pub rest_scale: f64,
    /// The time between the checks of `collisions.sleep`; 0 if there are none.
    pub sleep_interval: f64,
    /// The integrator never uses the tree, so the potential energy does not either.
    pub sums_gravity_directly: bool,
    pub names: Names,
    pub ledger: Ledger,
    pub next_id: u32,
}

impl<const D: usize> World<D> {
    /// A world with no bodies, at time 0, under the newest physics.
    pub fn new(rules: Rules) -> Self {
        let walls = Walls::new(&rules.walls, Vector::from_slice(&rules.periods()));
        Self::with_walls(rules, Arc::new(walls))
    }

    /// Like [`Self::new`], where the walls of these rules have been built already.
    pub fn with_walls(rules: Rules, walls: Arc<Walls<D>>) -> Self {
        Self {
            time: 0.0,
            seed: 0,
            walls,
            growth: None,
            gauge: None,
            physics: Physics::NEWEST,
            bodies: Bodies::default(),
            boundary: Boundary::new(rules.boundary.as_ref()),
            field: rules.field.map_or(Vector::ZERO, |field| Vector::from_slice(&field)),
            rules,
            rest_scale: 0.0,
            sleep_interval: 0.0,
            sums_gravity_directly: false,
            names: Names::new(),
            ledger: Ledger::default(),
            next_id: 0,
        }
    }

    /// The same rules at the same time, with no bodies, names or ledger.
    pub fn without_bodies(&self) -> Self {
        let (bodies, names, ledger, gauge) = Default::default();
        let (rules, walls) = (self.rules.clone(), Arc::clone(&self.walls));
        Self { bodies, names, ledger, gauge, rules, walls, ..*self }
    }

    /// Where the field, the boundary or the walls change, bring every body up to date first.
    pub fn set_rules(&mut self, rules: Rules) {
        let is_same = (&rules.walls, rules.boundary) == (&self.rules.walls, self.rules.boundary);
        let new = if is_same {
            Self::with_walls(rules, Arc::clone(&self.walls))
        } else {
            self.close_gauge_interval();
            Self::new(rules)
        };
        Self {
            rules: self.rules,
            boundary: self.boundary,
            walls: self.walls,
            field: self.field,
            ..
        } = new;
    }

    /// What a checkpoint holds of flights besides the bodies and their contacts.
    pub fn store_flights(&self) -> Vec<f64> {
        let mut stored = self.store_sleep();
        self.store_slides(&mut stored);
        self.store_growth(&mut stored);
        self.store_thermostat(&mut stored);
        stored
    }

    /// Adopts what [`Self::store_flights`] gave, if a run could have stored it, and returns the rest.
    pub fn restore_flights<'a>(&mut self, stored: &'a [f64]) -> Option<&'a [f64]> {
        let parts = [
            Self::restore_sleep,
            Self::restore_slides,
            Self::restore_growth,
            Self::restore_thermostat,
        ];
        parts.into_iter().try_fold(stored, |rest, restore| restore(self, rest))
    }

    #[inline(always)]
    pub fn has_field(&self) -> bool {
        self.rules.field.is_some()
    }

    /// Whether bodies merge when they touch.
    pub fn has_mergers(&self) -> bool {
        self.rules.collisions.is_some_and(|collisions| collisions.mode == CollisionMode::Merge)
    }

    /// Whether two bodies of mass 0 can touch.
    #[inline(always)]
    pub fn tracers_touch(&self) -> bool {
        self.rules.collisions.is_some_and(|collisions| collisions.between_tracers)
    }

    /// Whether bodies of these masses can touch.
    #[inline(always)]
    pub fn can_touch(&self, mass: f64, other: f64) -> bool {
        self.rules.collisions.is_some_and(|collisions| collisions.acts_between(mass, other))
    }

    /// Whether a body can touch a wall, a zone or an attractor.
    pub fn has_obstacles(&self) -> bool {
        self.boundary.has_solid_walls()
            || !self.walls.is_empty()
            || self.absorbers().next().is_some()
    }

    /// A body's acceleration in flight: the field, less what the walls under it take.
    #[inline(always)]
    pub fn acceleration(&self, slot: usize) -> Vector<D> {
        let flags = self.bodies.properties[slot].flags;
        if flags.has(Flags::SLIDING) {
            self.bodies.slide(slot).acceleration
        } else {
            flags.constrain(self.field)
        }
    }

    /// A body's motion at another time of its present flight, not wrapped, and with its stored radius.
    #[inline(always)]
    pub fn motion_at(&self, slot: usize, time: f64) -> Motion<D> {
        let motion = &self.bodies.motion[slot];
        let acceleration = self.has_field().then(|| self.acceleration(slot));
        Motion { time, ..motion.after(time - motion.time, acceleration) }
    }

    /// Whether no body moves, or ever will by itself.
    pub fn is_still(&self) -> bool {
        let is_driven = self.growth.is_some() || self.has_thermostat();
        self.bodies.rows().iter().map(|&slot| slot as usize).all(|slot| {
            let (flags, velocity) =
                (self.bodies.properties[slot].flags, self.bodies.motion[slot].velocity);
            flags.has(Flags::INERT)
                || (velocity == Vector::ZERO
                    && self.acceleration(slot) == Vector::ZERO
                    && !is_driven)
        })
    }

    /// Makes now the time of a body's last event. This changes round-off, so it belongs to events,
    /// kicks and inputs, never to sampling.
    #[inline(always)]
    pub fn bring_up_to_date(&mut self, slot: usize) {
        self.book_supports(slot);
        let mut motion = self.motion_at(slot, self.time);
        self.boundary.wrap(&mut motion.position, &mut self.bodies.images[slot]);
        self.bodies.motion[slot] = motion;
    }

    /// Stores every body as of now, in id order, and none as resting: an integrator that moves
    /// bodies on curved paths does so itself.
    pub fn prepare_for_curved_paths(&mut self) {
        if !self.bodies.is_in_id_order() {
            self.bodies.arrange_by(|_, properties| properties.id);
        }
        for slot in 0..self.bodies.len() {
            if self.bodies.motion[slot].time != self.time {
                self.bring_up_to_date(slot);
            }
            self.bodies.properties[slot].flags.set(Flags::RESTING, false);
        }
    }

    /// Books energy that a removal or an input takes out. Where that cancels all that was booked,
    /// the round-off that is left would be the whole ledger, and look like a gross error.
    pub fn dissipate(&mut self, energy: f64) {
        let sum = self.ledger.dissipated + energy;
        let is_round_off =
            sum.abs() < 1e-13 * energy.abs() && self.physics.clears_ledger_round_off();
        self.ledger.dissipated = if is_round_off { 0.0 } else { sum };
    }

    /// A body as messages name it.
    pub fn describe(&self, id: BodyId) -> String {
        self.names
            .get(&id)
            .map_or_else(|| format!("body {id}"), |name| format!("body {id} ({name:?})"))
    }

    /// Several bodies, as in "body 1, body 2 and body 3".
    pub fn describe_all(&self, ids: &[BodyId]) -> String {
        let mut names: Vec<String> = ids.iter().map(|&id| self.describe(id)).collect();
        let last = names.pop().unwrap_or_default();
        if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
    }
}
