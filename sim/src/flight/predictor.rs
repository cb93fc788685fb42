//! A body's next event: the earliest of its contacts, unless it reaches its horizon first.

use fearless_simd::Level;
use reprise_formats::scenario::Collisions;

use super::broad_phase::SweptBvh;
use super::broad_phase::{NeighborLists, exit_time};
use super::event_queue::{PackedTarget, Prediction};
use super::obstacles::{absorber_contact, next_wall, way_out_of_wall};
use super::predict::{TRAVEL_PER_PERIOD, pair_contact};
use super::scan::{Limits, Scan, scan};
use crate::math::{Vector, lesser};
use crate::world::{Absorber, Flags, Slot, World};

/// The contact rules, which are constant from one input to the next, and the broad phase.
pub(super) struct Predictor<const D: usize> {
    level: Level,
    pub collisions: Option<Collisions>,
    pub rest_speed: f64,
    pub absorbers: Vec<Absorber<D>>,
    has_walls: bool,
    /// A merger can leave a body partly in a wall, and that is an event.
    pub clears_walls: bool,
    limits: Limits,
    /// With `[collisions]`, one of these two is present.
    pub neighbor_lists: Option<NeighborLists<D>>,
    pub bvh: Option<SweptBvh<D>>,
}

impl<const D: usize> Predictor<D> {
    pub fn new(world: &mut World<D>, level: Level) -> Self {
        let (collisions, rest_speed) = (world.rules.collisions, world.rest_speed());
        let bvh = SweptBvh::is_applicable(world).then(|| SweptBvh::new(level));
        Self {
            level,
            collisions,
            rest_speed,
            absorbers: world.absorbers().collect(),
            has_walls: world.boundary.has_solid_walls(),
            clears_walls: world.has_mergers() && world.physics.keeps_mergers_inside_walls(),
            limits: Limits::new(world, rest_speed),
            neighbor_lists: collisions
                .filter(|_| bvh.is_none())
                .map(|_| NeighborLists::build(world, level)),
            bvh,
        }
    }

    /// Whether a body can meet anything at all.
    pub fn has_events(&self) -> bool {
        self.collisions.is_some() || self.has_walls || !self.absorbers.is_empty()
    }

    /// A body's next event. One after `end` may be left out.
    #[inline]
    pub fn predict(&self, world: &World<D>, slot: usize, end: f64) -> Prediction {
        if world.bodies.properties[slot].flags.has(Flags::INERT) {
            return Prediction::NOTHING;
        }
        let mut prediction = Prediction::new(self.horizon(world, slot), PackedTarget::HORIZON);
        if self.has_walls {
            let (time, axis) = match self.clears_walls.then(|| way_out_of_wall(world, slot)) {
                Some(Some((axis, _))) => (world.bodies.motion[slot].time, axis),
                _ => next_wall(world, slot),
            };
            if time < prediction.time {
                prediction = Prediction::new(time, PackedTarget::wall(axis));
            }
        }
        for (number, absorber) in self.absorbers.iter().enumerate() {
            if let Some(time) =
                absorber_contact(world, slot, absorber, lesser(prediction.time, end))
                && time < prediction.time
            {
                prediction = Prediction::new(time, PackedTarget::absorber(number));
            }
        }
        self.predict_pairs(world, slot, prediction, end)
    }

    /// The earlier of `own` and the body's first contact with a neighbour, which wins a tie.
    #[inline(always)]
    pub fn predict_pairs(
        &self,
        world: &World<D>,
        slot: usize,
        own: Prediction,
        end: f64,
    ) -> Prediction {
        let swept;
        let neighbors = match (&self.neighbor_lists, &self.bvh) {
            (Some(neighbor_lists), _) => neighbor_lists.neighbors(slot),
            (None, Some(bvh)) => {
                swept = bvh.neighbors(slot);
                &swept
            }
            (None, None) => return own,
        };
        let passes_tracers = !world.can_touch(world.bodies.properties[slot].mass, 0.0);
        let scanned = if world.has_field() || passes_tracers {
            Scan::NeedsScalar
        } else {
            scan(self.level, world, &self.limits, slot, neighbors)
        };
        let (time, partner) = match scanned {
            Scan::Earliest { time, partner } => (time, partner),
            Scan::NeedsScalar => self.scan_scalar(world, slot, neighbors, lesser(own.time, end)),
        };
        std::hint::select_unpredictable(
            time <= own.time,
            Prediction::new(time, PackedTarget::body(partner)),
            own,
        )
    }

    /// The earliest contact, one pair at a time. Of simultaneous ones, the lowest id wins.
    #[inline(never)]
    fn scan_scalar(
        &self,
        world: &World<D>,
        slot: usize,
        neighbors: &[Slot],
        horizon: f64,
    ) -> (f64, Slot) {
        let mut first = (f64::INFINITY, 0);
        let Some(Collisions { mode, .. }) = self.collisions else { return first };
        let properties = |slot: Slot| &world.bodies.properties[slot as usize];
        for &other in
            neighbors.iter().filter(|&&other| !properties(other).flags.has(Flags::REMOVED))
        {
            if let Some(contact) = pair_contact(
                world,
                [slot, other as usize],
                mode,
                self.rest_speed,
                lesser(horizon, first.0),
            ) && (contact.time, properties(other).id) < (first.0, properties(first.1).id)
            {
                first = (contact.time, other);
            }
        }
        first
    }

    /// When the body needs a new prediction, even if it meets nothing.
    #[inline(always)]
    fn horizon(&self, world: &World<D>, slot: usize) -> f64 {
        match &self.neighbor_lists {
            Some(neighbor_lists) => neighbor_lists.exit_time(world, slot),
            // Only the nearby periodic images of an absorber are tested.
            None if !self.absorbers.is_empty() && world.boundary.is_periodic() => {
                let skin = TRAVEL_PER_PERIOD * world.boundary.shortest_period;
                exit_time(
                    world,
                    slot,
                    Vector::ZERO,
                    world.motion_at(slot, world.time).velocity,
                    skin,
                )
            }
            None => f64::INFINITY,
        }
    }
}
