//! A body's next event: the earliest of its contacts, unless it reaches its horizon first.

use fearless_simd::Level;
use reprise_formats::scenario::Collisions;

use super::broad_phase::{BroadPhase, exit_time};
use super::event_queue::{PackedTarget, Prediction};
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
            clears_walls: world.has_mergers() && world.physics.keeps_mergers_inside_walls(),
            pair_rules: PairRules::new(world),
        }
    }

    /// Whether a body can meet anything at all.
    pub fn has_events(&self) -> bool {
        self.collisions.is_some() || self.has_walls || !self.absorbers.is_empty()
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
            && (self.clears_walls || may_reach_wall(world, slot, lesser(own.time, end)))
        {
            let (time, axis) = match self.clears_walls.then(|| way_out_of_wall(world, slot)) {
                Some(Some((axis, _))) => (world.bodies.motion[slot].time, axis),
                _ => next_wall(world, slot),
            };
            if time < own.time {
                own = Prediction::new(time, PackedTarget::wall(axis));
            }
        }
        if !self.absorbers.is_empty() {
            own = self.predict_absorbers(world, slot, own, end);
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
    fn predict_absorbers(
        &self,
        world: &World<D>,
        slot: usize,
        mut own: Prediction,
        end: f64,
    ) -> Prediction {
        // Only the nearby periodic images of an absorber are tested.
        if world.boundary.is_periodic() {
            let skin = TRAVEL_PER_PERIOD * world.boundary.shortest_period;
            let velocity = world.motion_at(slot, world.time).velocity;
            let time = exit_time(world, slot, Vector::ZERO, velocity, skin);
            if time <= own.time {
                own = Prediction::new(time, PackedTarget::HORIZON);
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
