//! A body's next event: the earliest of its contacts, unless it reaches its horizon first.

use fearless_simd::Level;
use reprise_formats::scenario::{CollisionMode, Collisions};

use super::broad_phase::Sweep;
use super::broad_phase::{Shells, exit_time};
use super::event_queue::{Encounter, Plan};
use super::obstacles::{Trap, next_wall, traps};
use super::predict::{TRAVEL_PER_PERIOD, pair_contact};
use super::scan::{Limits, Scan, scan};
use crate::math::{Vector, lesser};
use crate::world::{Flags, Slot, World};

/// The rules of flight, which hold from one input to the next, and the shells.
pub(super) struct Planner<const D: usize> {
    level: Level,
    pub collisions: Option<Collisions>,
    pub rest_speed: f64,
    pub traps: Vec<Trap<D>>,
    has_walls: bool,
    limits: Limits,
    /// With `[collisions]`, one of these two is present.
    pub shells: Option<Shells<D>>,
    pub sweep: Option<Sweep<D>>,
}

impl<const D: usize> Planner<D> {
    pub fn new(world: &mut World<D>, level: Level) -> Self {
        let (collisions, rest_speed) = (world.rules.collisions, world.rest_speed());
        let merges = collisions.is_some_and(|collisions| collisions.mode == CollisionMode::Merge);
        let sweep = Sweep::suits(world, merges).then(|| Sweep::new(level));
        Self {
            level,
            collisions,
            rest_speed,
            traps: traps(world),
            has_walls: world.boundary.has_solid_walls(),
            limits: Limits::new(world, merges, rest_speed),
            shells: collisions.filter(|_| sweep.is_none()).map(|_| Shells::build(world, level)),
            sweep,
        }
    }

    /// Whether a body can meet anything at all.
    pub fn has_events(&self) -> bool {
        self.collisions.is_some() || self.has_walls || !self.traps.is_empty()
    }

    /// A body's next event. One after `end` may be left out.
    #[inline]
    pub fn plan(&self, world: &World<D>, slot: usize, end: f64) -> Plan {
        if world.bodies.traits[slot].flags.has(Flags::INERT) {
            return Plan::NOTHING;
        }
        let mut plan = Plan::new(self.horizon(world, slot), Encounter::HORIZON);
        if self.has_walls {
            let (time, axis) = next_wall(world, slot);
            if time < plan.time {
                plan = Plan::new(time, Encounter::wall(axis));
            }
        }
        for (number, trap) in self.traps.iter().enumerate() {
            if let Some(time) = trap.contact_time(world, slot, lesser(plan.time, end))
                && time < plan.time
            {
                plan = Plan::new(time, Encounter::trap(number));
            }
        }
        self.plan_with_pairs(world, slot, plan, end)
    }

    /// The earlier of `own` and the body's first contact with a neighbour, which wins a tie.
    #[inline(always)]
    pub fn plan_with_pairs(&self, world: &World<D>, slot: usize, own: Plan, end: f64) -> Plan {
        let swept;
        let neighbors = match (&self.shells, &self.sweep) {
            (Some(shells), _) => shells.neighbors(slot),
            (None, Some(sweep)) => {
                swept = sweep.neighbors(slot);
                &swept
            }
            (None, None) => return own,
        };
        let scanned = if world.has_field() {
            Scan::NeedsCare
        } else {
            scan(self.level, world, &self.limits, slot, neighbors)
        };
        let (time, partner) = match scanned {
            Scan::Earliest { time, partner } => (time, partner),
            Scan::NeedsCare => self.ask_each(world, slot, neighbors, lesser(own.time, end)),
        };
        std::hint::select_unpredictable(
            time <= own.time,
            Plan::new(time, Encounter::body(partner)),
            own,
        )
    }

    /// The first contact, and of simultaneous ones that with the lowest id.
    #[inline(never)]
    fn ask_each(
        &self,
        world: &World<D>,
        slot: usize,
        neighbors: &[Slot],
        horizon: f64,
    ) -> (f64, Slot) {
        let mut first = (f64::INFINITY, 0);
        let Some(Collisions { mode, .. }) = self.collisions else { return first };
        let traits = |slot: Slot| &world.bodies.traits[slot as usize];
        for &other in neighbors.iter().filter(|&&other| !traits(other).flags.has(Flags::REMOVED)) {
            if let Some(contact) = pair_contact(
                world,
                [slot, other as usize],
                mode,
                self.rest_speed,
                lesser(horizon, first.0),
            ) && (contact.time, traits(other).id) < (first.0, traits(first.1).id)
            {
                first = (contact.time, other);
            }
        }
        first
    }

    /// When the body must be looked at again, even if it meets nothing.
    #[inline(always)]
    fn horizon(&self, world: &World<D>, slot: usize) -> f64 {
        match &self.shells {
            Some(shells) => shells.exit_time(world, slot),
            // Only the nearby images of a trap are asked.
            None if !self.traps.is_empty() && world.boundary.is_periodic() => {
                let leash = TRAVEL_PER_PERIOD * world.boundary.shortest_period;
                exit_time(
                    world,
                    slot,
                    Vector::ZERO,
                    world.motion_at(slot, world.time).velocity,
                    leash,
                )
            }
            None => f64::INFINITY,
        }
    }
}
