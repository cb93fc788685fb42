//! A body's next event: the earliest of its contacts, unless it reaches its horizon first.

use fearless_simd::Level;
use reprise_formats::scenario::Collisions;

use super::broad_phase::{BroadPhase, exit_time};
use super::event_queue::{PackedTarget, Prediction};
use super::mesh_walls;
use super::obstacles::{absorber_contact, may_reach_wall, next_wall, way_out_of_wall};
use super::predict::TRAVEL_PER_PERIOD;
use super::scan::{PairRules, scan};
use crate::math::{Vector, lesser};
use crate::world::{Absorber, Flags, World};

/// The contact rules, which only an input changes.
pub(super) struct Predictor<const D: usize> {
    level: Level,
    pub collisions: Option<Collisions>,
    pub rest_speed: f64,
    pub absorbers: Vec<Absorber<D>>,
    has_walls: bool,
    /// Anything but bodies and the boundary gives events.
    has_others: bool,
    /// A merger can leave a body partly in a wall, and that is an event.
    pub clears_walls: bool,
    pair_rules: PairRules,
}

impl<const D: usize> Predictor<D> {
    pub fn new(world: &World<D>, level: Level) -> Self {
        Self {
            level,
            collisions: world.rules.collisions,
            rest_speed: world.rest_speed(),
            absorbers: world.absorbers().collect(),
            has_walls: world.boundary.has_solid_walls(),
            has_others: world.absorbers().next().is_some()
                || !world.walls.is_empty()
                || world.has_thermostat(),
            clears_walls: world.has_mergers() && world.physics.keeps_mergers_inside_walls(),
            pair_rules: PairRules::new(world),
        }
    }

    /// Whether a body can meet anything at all.
    pub fn has_events(&self) -> bool {
        self.collisions.is_some() || self.has_walls || self.has_others
    }

    /// A body's next event. One after `end` may be left out. A contact with a body wins a tie.
    #[inline]
    pub fn predict(
        &self,
        world: &World<D>,
        broad_phase: &BroadPhase<D>,
        slot: usize,
        end: f64,
    ) -> Prediction {
        if world.bodies.properties[slot].flags.has(Flags::INERT) {
            return Prediction::NOTHING;
        }
        let mut own = Prediction::new(broad_phase.horizon(world, slot), PackedTarget::HORIZON);
        if self.has_walls
            && (self.clears_walls
                || world.growth.is_some()
                || may_reach_wall(world, slot, lesser(own.time, end)))
        {
            let (time, axis) = match self.clears_walls.then(|| way_out_of_wall(world, slot)) {
                Some(Some((axis, _))) => (world.bodies.motion[slot].time, axis),
                _ => next_wall(world, slot),
            };
            if time < own.time {
                own = Prediction::new(time, PackedTarget::wall(axis));
            }
        }
        if self.has_others {
            own = self.predict_others(world, slot, own, end);
        }
        let mut scratch = Vec::new();
        let body = (slot, broad_phase.neighbors(slot, &mut scratch));
        let pair = scan(self.level, world, &self.pair_rules, body, lesser(own.time, end));
        std::hint::select_unpredictable(
            pair.time <= own.time,
            Prediction::new(pair.time, PackedTarget::body(pair.partner)),
            own,
        )
    }

    #[inline(never)]
    fn predict_others(
        &self,
        world: &World<D>,
        slot: usize,
        mut own: Prediction,
        end: f64,
    ) -> Prediction {
        // Only the nearby periodic images of a wall or an absorber are tested.
        if world.boundary.is_periodic() && !(self.absorbers.is_empty() && world.walls.is_empty()) {
            let skin = TRAVEL_PER_PERIOD * world.boundary.shortest_period;
            let velocity = world.motion_at(slot, world.time).velocity;
            let time = exit_time(world, slot, Vector::ZERO, velocity, skin);
            if time <= own.time {
                own = Prediction::new(time, PackedTarget::HORIZON);
            }
        }
        let slide_end =
            if world.is_sliding(slot) { world.bodies.slide(slot).until } else { f64::INFINITY };
        let drawn =
            if world.has_thermostat() { world.bodies.thermostat_time(slot) } else { f64::INFINITY };
        let limit = lesser(lesser(own.time, end), lesser(slide_end, drawn));
        let contact =
            (!world.walls.is_empty()).then(|| mesh_walls::first_contact(world, slot, limit));
        let contact = contact.flatten().map(|(it, _)| {
            (mesh_walls::time_of(world, slot, it.delay), PackedTarget::face(it.face, it.feature))
        });
        let timed = [(slide_end, PackedTarget::SLIDE), (drawn, PackedTarget::THERMOSTAT)];
        for (time, target) in contact.into_iter().chain(timed) {
            if time < own.time {
                own = Prediction::new(time, target);
            }
        }
        for (number, absorber) in self.absorbers.iter().enumerate() {
            if let Some(time) = absorber_contact(world, slot, absorber, lesser(own.time, end))
                && time < own.time
            {
                own = Prediction::new(time, PackedTarget::absorber(number));
            }
        }
        own
    }
}
