//! Verlet neighbour lists. Each body stays inside a bounding sphere, its *shell*, and lists the
//! bodies whose shells overlap it. Before it would leave, it gets a new shell and a new list.
//!
//! A list may also hold bodies that are no longer near, or hold one twice: an extra pair test is
//! harmless, and cheaper than keeping every list exact.

mod grid;
mod lists;
mod review;
mod size;

use std::array::from_fn;

use fearless_simd::Level;
use grid::{Ball, Grid, SearchResults};
use lists::{Lists, Shell};
use review::Review;
pub(super) use review::Verdict;
use size::{ListSize, MIN_SHELL_RATIO, TIERS, tightest_shell, usual_shell};

use super::FEW_BODIES;
use super::lattice::Lattice;
use super::survey::Survey;
use crate::flight::predict::TRAVEL_PER_PERIOD;
use crate::math::{Vector, greater, lesser};
use crate::prefetch::prefetch;
use crate::world::{Flags, Slot, World};

/// Covers the rounding of centres to the lattice and of distances to `f32`.
const OVERLAP_MARGIN: f32 = 1.0 + 1.0 / 256.0;

/// All lists are rebuilt after this many renewals for each body. By then the density may have
/// changed, and neighbours in space are no longer neighbours in memory.
const RENEWALS_PER_BUILD: i64 = 96;

pub(crate) struct NeighborLists<const D: usize> {
    level: Level,
    pub lattice: Lattice<D>,
    /// Infinite where there are few bodies.
    smallest: f64,
    /// Only a fixed or held body takes a lower tier.
    usual_tier: usize,
    /// An upper limit on the skin, so that only nearby periodic images need testing.
    max_skin: f64,
    /// Those of the [`Survey`].
    swelling: f64,
    pub outgrown: f64,
    /// By tier, up to the highest in use.
    grids: Vec<Grid<D>>,
    lists: Lists<D>,
    results: SearchResults,
    scratch: Vec<Slot>,
    /// None for tight lists, which have any length.
    usual_neighbors: Option<usize>,
    /// A rebuild is due once this is negative.
    rebuild_countdown: i64,
    review: Review,
}

/// The distance within which shells of two tiers overlap, in radii of the smallest.
#[inline(always)]
fn reach(tier: usize, other: usize) -> f32 {
    ((1u32 << tier) + (1u32 << other)) as f32 * OVERLAP_MARGIN
}

impl<const D: usize> NeighborLists<D> {
    /// Gives every body a shell. This moves bodies to other slots.
    pub fn build(world: &mut World<D>, survey: &Survey<D>, verdict: Verdict, level: Level) -> Self {
        let (count, list_size) = (world.bodies.len(), ListSize::new::<D>());
        // Points have no size to fit a shell to.
        let is_tight = verdict == Verdict::Tight && tightest_shell(survey) > 0.1 * survey.spacing;
        let neighbors = if is_tight { 0 } else { list_size.neighbors };
        let (usual, usual_tier) = usual_shell(survey, &world.boundary, neighbors);
        let (smallest, lattice) = if count <= FEW_BODIES && !world.boundary.is_periodic() {
            (f64::INFINITY, Lattice::POINT)
        } else {
            let smallest = usual / f64::from(1u32 << usual_tier);
            (smallest, Lattice::new(world, survey, smallest))
        };
        lattice.arrange(world);
        let mut lists = Self {
            level,
            lattice,
            smallest,
            usual_tier,
            max_skin: 0.5 * TRAVEL_PER_PERIOD * world.boundary.shortest_period,
            swelling: survey.swelling,
            outgrown: survey.outgrown,
            grids: Vec::new(),
            lists: Lists::new(count, list_size.stride),
            results: SearchResults::default(),
            scratch: Vec::new(),
            usual_neighbors: (!is_tight).then_some(list_size.neighbors),
            rebuild_countdown: 0,
            review: Review::new(verdict, count),
        };
        lists.make_grids(world, survey);
        for slot in 0..count {
            lists.insert(world, slot, None, 0.0);
        }
        lists.rebuild_countdown = RENEWALS_PER_BUILD * (count + FEW_BODIES) as i64;
        lists
    }

    fn make_grids(&mut self, world: &World<D>, survey: &Survey<D>) {
        let mut tiers = [(0, Vector([f64::INFINITY; D]), Vector([f64::NEG_INFINITY; D])); TIERS];
        for slot in 0..world.bodies.len() {
            let position = world.motion_at(slot, world.time).position;
            let (count, low, high) = &mut tiers[self.tier_for(world, slot)];
            *count += 1;
            *low = Vector::from_fn(|axis| lesser(low[axis], position[axis]));
            *high = Vector::from_fn(|axis| greater(high[axis], position[axis]));
        }
        let used = tiers.iter().rposition(|&(count, ..)| count > 0).map_or(0, |tier| tier + 1);
        for (tier, &(count, low, high)) in tiers[..used].iter().enumerate() {
            let extent =
                from_fn(|axis| lesser(high[axis] - low[axis], survey.extent[axis]) / self.smallest);
            self.grids.push(Grid::new(&self.lattice, reach(tier, tier), count, extent));
        }
    }

    /// Whether to rebuild all lists before the next event.
    #[inline(always)]
    pub fn needs_rebuild(&self) -> bool {
        self.rebuild_countdown < 0
    }

    #[inline(always)]
    fn radius_of(&self, tier: usize) -> f64 {
        self.smallest * f64::from(1u32 << tier)
    }

    #[inline(always)]
    fn tier_for(&self, world: &World<D>, slot: usize) -> usize {
        let radius = world.bodies.motion[slot].radius * self.swelling;
        let is_pinned = world.bodies.properties[slot].flags.is_pinned();
        (if is_pinned { 0 } else { self.usual_tier }..TIERS)
            .find(|&tier| self.radius_of(tier) >= MIN_SHELL_RATIO * radius)
            .unwrap_or(TIERS - 1)
    }

    /// How far a body's centre may be from its shell's.
    #[inline(always)]
    fn skin(&self, tier: usize, radius: f64) -> f64 {
        lesser(self.radius_of(tier) - radius * self.swelling, self.max_skin)
    }

    #[inline(always)]
    pub fn neighbors(&self, slot: usize) -> &[Slot] {
        self.lists.neighbors(slot)
    }

    #[inline(always)]
    pub fn prefetch(&self, slot: usize) {
        let record = self.lists.record(slot);
        prefetch(&record[0]);
        prefetch(&record[record.len() - 1]);
    }

    /// A time at which the body is still inside its shell.
    #[inline(always)]
    pub fn exit_time(&self, world: &World<D>, slot: usize) -> f64 {
        if self.smallest == f64::INFINITY {
            return f64::INFINITY;
        }
        let (shell, motion) = (self.lists.shell(slot), world.motion_at(slot, world.time));
        let offset = self.lattice.offset(shell.center, motion.position, world.time);
        let velocity = motion.velocity - self.lattice.drift;
        exit_time(world, slot, offset, velocity, self.skin(shell.tier, motion.radius))
    }

    /// Gives a body a new shell where it is now. The shell is placed ahead along its path, by up to
    /// `look_ahead` of flight.
    pub fn renew(&mut self, world: &World<D>, slot: usize, look_ahead: f64) {
        let previous = self.lists.shell(slot);
        self.grids[previous.tier].remove(slot as Slot, previous.center);
        self.insert(world, slot, Some(previous), look_ahead);
        self.count_work(1, 0);
    }

    #[inline(always)]
    pub fn count_work(&mut self, renewals: usize, scans: usize) {
        if self.review.count(renewals, scans) {
            self.rebuild_countdown = -1;
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.review.verdict
    }

    /// Gives a shell to a body in a new slot.
    pub fn add(&mut self, world: &World<D>, slot: usize) {
        self.lists.add_slot();
        self.insert(world, slot, None, 0.0);
    }

    pub fn remove(&mut self, slot: usize) {
        let shell = self.lists.shell(slot);
        self.grids[shell.tier].remove(slot as Slot, shell.center);
        // Rebuild by the time that half the slots are empty.
        self.rebuild_countdown -= 2 * RENEWALS_PER_BUILD;
    }

    /// The bodies whose shells a ball overlaps.
    pub fn near(&self, center: Vector<D>, radius: f64, now: f64) -> Vec<Slot> {
        let (center, mut results) = (self.lattice.site(center, now), SearchResults::default());
        let radius = lesser(1e18, radius / self.smallest) as f32;
        for (tier, grid) in self.grids.iter().enumerate().filter(|(_, grid)| grid.count > 0) {
            let ball = Ball { center, reach: (radius + (1u32 << tier) as f32) * OVERLAP_MARGIN };
            grid.search(self.level, &self.lattice, ball, ball, &mut results);
        }
        results.all().to_vec()
    }

    fn insert(
        &mut self,
        world: &World<D>,
        slot: usize,
        previous: Option<Shell<D>>,
        look_ahead: f64,
    ) {
        let motion = world.motion_at(slot, world.time);
        let tier = self.tier_for(world, slot);
        let (mut center, velocity) = (motion.position, motion.velocity - self.lattice.drift);
        if look_ahead > 0.0 && self.smallest < f64::INFINITY && velocity != Vector::ZERO {
            let furthest =
                self.skin(tier, motion.radius) * if world.has_field() { 0.5 } else { 0.9 };
            center += velocity * lesser(look_ahead, furthest / velocity.norm());
        }
        let shell = Shell { center: self.lattice.site(center, world.time), tier };
        while self.grids.len() <= tier {
            self.grids.push(Grid::new(
                &self.lattice,
                reach(self.grids.len(), self.grids.len()),
                0,
                [0.0; D],
            ));
        }

        self.results.clear();
        for (other, grid) in self.grids.iter().enumerate().filter(|(_, grid)| grid.count > 0) {
            let ball =
                |shell: Shell<D>| Ball { center: shell.center, reach: reach(shell.tier, other) };
            let previous = previous.map_or(Ball { center: shell.center, reach: 0.0 }, ball);
            grid.search(self.level, &self.lattice, ball(shell), previous, &mut self.results);
        }
        self.grids[tier].insert(slot as Slot, shell.center);
        self.lists.set_shell(slot, shell, world.bodies.properties[slot].flags.is_pinned());
        self.lists.set_neighbors(slot, self.results.all(), 0);
        for index in 0..self.results.added().len() {
            let other = self.results.added()[index] as usize;
            if !self.lists.try_add(other, slot as Slot) {
                self.prune(world, other);
                self.lists.try_add(other, slot as Slot);
            }
        }

        // Lists that are far too short or too long bring the rebuild forward.
        let found = self.results.all().len();
        let is_unusual = self.usual_neighbors.is_some_and(|it| found < it / 3 || found > 2 * it);
        self.rebuild_countdown -= if is_unusual { 12 } else { 1 };
        if self.grids[tier].count > self.grids[tier].capacity
            || self.radius_of(tier) < MIN_SHELL_RATIO * (motion.radius * self.swelling)
        {
            self.rebuild_countdown = -1;
        }
    }

    /// Makes room in a full list by dropping duplicates and bodies that are no longer near.
    #[inline(never)]
    fn prune(&mut self, world: &World<D>, slot: usize) {
        let shell = self.lists.shell(slot);
        self.scratch.clear();
        self.scratch.extend(self.lists.neighbors(slot).iter().filter(|&&other| {
            let other_shell = self.lists.shell(other as usize);
            let reach = reach(shell.tier, other_shell.tier);
            self.lattice.distance_squared(shell.center, other_shell.center) < reach * reach
                && !world.bodies.properties[other as usize].flags.has(Flags::REMOVED)
        }));
        self.scratch.sort_unstable();
        self.scratch.dedup();
        self.lists.set_neighbors(slot, &self.scratch, 2);
    }
}

/// A lower bound on the time at which a body, now at `offset` from a point, is `skin` away from it.
#[inline(always)]
pub(crate) fn exit_time<const D: usize>(
    world: &World<D>,
    slot: usize,
    offset: Vector<D>,
    velocity: Vector<D>,
    mut skin: f64,
) -> f64 {
    let mut delay = f64::INFINITY;
    if world.has_field() {
        // A quarter of the skin is for the curvature of the path, and the rest for its straight
        // part.
        let acceleration = world.acceleration(slot);
        delay = (0.5 * skin / acceleration.abs_sum()).sqrt();
        skin *= 0.75;
    }
    let (b, slack) = (offset.dot(velocity), skin * skin - offset.norm_squared());
    let speed_squared = velocity.norm_squared();
    let straight = ((b * b + speed_squared * slack).sqrt() - b) / speed_squared;
    delay = if slack > 0.0 { lesser(delay, straight) } else { 0.0 };
    // A delay below the resolution of the time would repeat this event for ever.
    let least = if slack > 0.0 { 4.0 * f64::EPSILON * world.time } else { 0.0 };
    world.time + greater(delay, least)
}
