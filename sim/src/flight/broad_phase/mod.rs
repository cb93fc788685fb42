//! The broad phase: which pairs to test for contact. No result depends on it.
//!
//! Every method keeps one promise. If two bodies can touch before either reaches its horizon, then
//! the one that was updated last has the other among its neighbours. Of two that were last updated by
//! [`BroadPhase::begin`], a movable one has.

mod lattice;
mod neighbor_lists;
mod survey;
mod swept_bvh;
mod swept_grid;

use fearless_simd::Level;
pub(super) use neighbor_lists::exit_time;
use neighbor_lists::{NeighborLists, Verdict};
pub(super) use survey::Survey;
use swept_bvh::SweptBvh;
use swept_grid::SweptGrid;

use crate::machine::{BroadPhaseMethod, Tuning};
use crate::math::{Vector, lesser};
use crate::world::{Slot, World};

/// Up to this many bodies all list each other.
const FEW_BODIES: usize = 24;

/// Fewer bodies do not fill the cells of the swept grid.
const GRID_FROM: usize = 100;

/// By dimension from 2, the packing below which a run starts with the swept grid. From then on the
/// work that each method has counted decides.
const DILUTE_PACKING: [f64; 3] = [0.12, 0.08, 0.03];

pub(super) enum BroadPhase<const D: usize> {
    /// Bodies pass through each other.
    None,
    NeighborLists(NeighborLists<D>),
    SweptGrid(SweptGrid<D>),
    SweptBvh(SweptBvh<D>),
}

impl<const D: usize> BroadPhase<D> {
    /// The method that suits the scene: by the work that `previous` had, or else by the density. This
    /// moves bodies to other slots.
    pub fn build(world: &mut World<D>, previous: Self, level: Level, tuning: &Tuning) -> Self {
        let verdict = match &previous {
            Self::NeighborLists(lists) => Some(lists.verdict()),
            Self::SweptGrid(grid) if grid.is_mostly_colliding() => Some(Verdict::Usual),
            Self::SweptGrid(_) => Some(Verdict::Dilute),
            Self::None | Self::SweptBvh(_) => None,
        };
        // So that the peak of memory holds only one.
        drop(previous);
        if world.rules.collisions.is_none() {
            return Self::None;
        } else if SweptBvh::is_applicable(world) && tuning.broad_phase.is_none() {
            return Self::SweptBvh(SweptBvh::new(level));
        }
        world.bodies.drop_removed_rows();
        let survey = Survey::of(world);
        let is_dilute = survey.packing() < DILUTE_PACKING[D - 2];
        let verdict = verdict.unwrap_or(if is_dilute { Verdict::Dilute } else { Verdict::Usual });
        let wants_grid = match tuning.broad_phase {
            Some(method) => method == BroadPhaseMethod::SweptGrid,
            None => verdict == Verdict::Dilute && world.bodies.len() >= GRID_FROM,
        };
        if wants_grid && SweptGrid::is_applicable(world, &survey) {
            Self::SweptGrid(SweptGrid::build(world, &survey, level))
        } else {
            Self::NeighborLists(NeighborLists::build(world, &survey, verdict, level))
        }
    }

    /// Whether the scene has changed so much that it should be built anew before the next event.
    #[inline(always)]
    pub fn needs_rebuild(&self) -> bool {
        match self {
            Self::NeighborLists(lists) => lists.needs_rebuild(),
            Self::SweptGrid(grid) => grid.needs_rebuild(),
            Self::SweptBvh(bvh) => bvh.needs_rebuild(),
            Self::None => false,
        }
    }

    /// Whether it should be built anew before the next [`Self::begin`].
    pub fn is_worth_rebuilding(&self, now: f64) -> bool {
        self.needs_rebuild()
            || matches!(self, Self::NeighborLists(lists) if now >= lists.outgrown)
            || matches!(self, Self::SweptGrid(grid) if grid.is_last_window())
    }

    /// Call before predicting for all bodies. Returns the time, no later than `end`, at which to call
    /// it again. The BVH may move bodies to other slots.
    pub fn begin(&mut self, world: &mut World<D>, end: f64) -> f64 {
        match self {
            Self::SweptGrid(grid) => return grid.refit(world, end),
            Self::SweptBvh(bvh) => bvh.refit(world, end),
            Self::NeighborLists(lists) => {
                lists.count_work(0, world.bodies.len() / 2);
                return lesser(end, lists.outgrown);
            }
            Self::None => {}
        }
        end
    }

    /// The bodies to test this one against. Some may be far away, removed or listed twice.
    #[inline(always)]
    pub fn neighbors<'a>(&'a self, slot: usize, scratch: &'a mut Vec<Slot>) -> &'a [Slot] {
        match self {
            Self::NeighborLists(lists) => lists.neighbors(slot),
            Self::SweptGrid(grid) => grid.neighbors(slot),
            Self::SweptBvh(bvh) => {
                *scratch = bvh.neighbors(slot);
                scratch
            }
            Self::None => &[],
        }
    }

    /// When the body must be renewed, even if it meets nothing.
    #[inline(always)]
    pub fn horizon(&self, world: &World<D>, slot: usize) -> f64 {
        match self {
            Self::NeighborLists(lists) => lists.exit_time(world, slot),
            Self::SweptGrid(grid) => grid.horizon(slot),
            Self::None | Self::SweptBvh(_) => f64::INFINITY,
        }
    }

    /// Updates a body whose velocity has changed.
    #[inline(always)]
    pub fn deflect(&mut self, world: &World<D>, slot: usize) {
        match self {
            Self::None => {}
            Self::NeighborLists(lists) => lists.count_work(0, 1),
            Self::SweptGrid(grid) => grid.deflect(world, slot),
            Self::SweptBvh(bvh) => bvh.update(world, slot),
        }
    }

    /// Updates a body that has reached its horizon, or has changed in any way. It is expected to fly
    /// on for `look_ahead`.
    #[inline]
    pub fn renew(&mut self, world: &World<D>, slot: usize, look_ahead: f64) {
        match self {
            Self::NeighborLists(lists) => lists.renew(world, slot, look_ahead),
            Self::SweptGrid(grid) => grid.update(world, slot),
            Self::None | Self::SweptBvh(_) => self.deflect(world, slot),
        }
    }

    /// Takes in the body in the next slot.
    pub fn add(&mut self, world: &World<D>, slot: usize) {
        match self {
            Self::None => {}
            Self::NeighborLists(lists) => lists.add(world, slot),
            Self::SweptGrid(grid) => grid.add(world, slot),
            Self::SweptBvh(bvh) => bvh.update(world, slot),
        }
    }

    pub fn remove(&mut self, slot: usize) {
        match self {
            Self::NeighborLists(lists) => lists.remove(slot),
            Self::SweptGrid(grid) => grid.note_removal(),
            Self::None | Self::SweptBvh(_) => {}
        }
    }

    /// Like [`Self::neighbors`], for a ball at this instant. None if the method cannot tell.
    pub fn near(&self, world: &World<D>, center: Vector<D>, radius: f64) -> Option<Vec<Slot>> {
        match self {
            Self::NeighborLists(lists) => Some(lists.near(center, radius, world.time)),
            Self::SweptGrid(grid) => Some(grid.near(center, radius, world.time)),
            Self::None | Self::SweptBvh(_) => None,
        }
    }

    /// Whether it moves with the bodies, so that it cannot take an immovable one.
    pub fn is_drifting(&self) -> bool {
        match self {
            Self::NeighborLists(lists) => lists.lattice.is_drifting(),
            Self::SweptGrid(grid) => grid.lattice.is_drifting(),
            Self::None | Self::SweptBvh(_) => false,
        }
    }

    /// Starts loading what [`Self::neighbors`] reads.
    #[inline(always)]
    pub fn prefetch(&self, slot: usize) {
        if let Self::NeighborLists(lists) = self {
            lists.prefetch(slot);
        }
    }

    /// The neighbours that a body will have after its next collision, if they are known already.
    #[inline(always)]
    pub fn lasting_neighbors(&self, slot: usize) -> &[Slot] {
        if let Self::NeighborLists(lists) = self { lists.neighbors(slot) } else { &[] }
    }
}
