//! A grid of the paths that bodies sweep in a window of time, for gases in which a body passes many
//! others between two collisions.
//!
//! A body is listed in every cell that its path touches, so any mix of sizes shares one grid. Its
//! neighbours are those in its cells whose paths come close to its own. After a collision it is listed
//! again; the old entries stay, and cost only a test. A body that would cross many cells in a window is
//! listed piece by piece.

mod cells;
mod sieve;

use std::array::from_fn;

use cells::{Cells, Span};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use sieve::{Batch, LANES, Path};

use super::lattice::Lattice;
use super::survey::Survey;
use crate::flight::predict::{ROUND_OFF, TRAVEL_PER_PERIOD, single_image_distance};
use crate::math::{Vector, greater, lesser};
use crate::world::{Flags, Slot, World};

/// The bodies whose centres a cell holds.
const BODIES_PER_CELL: f64 = 5.0;

/// In a window the average body travels this many cells.
const WINDOW_TRAVEL: f64 = 0.65;

/// The longest piece of a path, in cells.
const PIECE_TRAVEL: f64 = 2.0;

/// Added to each radius, in cells. It covers the rounding of sites, cells and `f32`.
const MARGIN: f64 = 1.0 / 256.0;

/// By then the density may have changed, and neighbours in space are no longer so in memory.
const WINDOWS_PER_BUILD: u32 = 32;

/// For each body.
const MOST_CONTACTS_PER_WINDOW: f64 = 2.5;

/// Where a body's neighbours are in `found`, and when its piece of path ends.
#[derive(Clone, Copy)]
struct Record {
    first: u32,
    count: u32,
    horizon: f64,
}

impl Record {
    const EMPTY: Self = Self { first: 0, count: 0, horizon: f64::INFINITY };
}

pub(crate) struct SweptGrid<const D: usize> {
    level: Level,
    pub lattice: Lattice<D>,
    cell_side: f64,
    per_length: f64,
    longest_piece: f64,
    /// The window.
    start: f64,
    end: f64,
    /// The time that the sieve counts as 1.
    duration: f64,
    cells: Cells<D>,
    paths: Vec<Path>,
    records: Vec<Record>,
    found: Vec<Slot>,
    windows_left: u32,
    /// A rebuild is due once one of these is negative.
    entries_left: i64,
    changes_left: i64,
    /// Since the build: paths listed at the start of a window, and contacts, of which a near miss is half.
    refitted: usize,
    contacts: usize,
    /// The sieve's tests in the first window.
    fresh_tests: Option<usize>,
}

impl<const D: usize> SweptGrid<D> {
    /// The sieve tests only the nearest periodic image, and radii that stay as they are.
    pub fn is_applicable(world: &World<D>, survey: &Survey<D>) -> bool {
        world.growth.is_none()
            && 2.0 * survey.largest_radius <= single_image_distance(&world.boundary)
    }

    /// Empty until [`Self::refit`]. This moves bodies to other slots.
    pub fn build(world: &mut World<D>, survey: &Survey<D>, level: Level) -> Self {
        let count = world.bodies.len();
        let cell_side =
            greater(survey.side_for(BODIES_PER_CELL), Lattice::least_unit(&world.boundary));
        let lattice = Lattice::new(world, survey, cell_side);
        lattice.arrange(world);
        let most_cells = (2.0 * count as f64 / BODIES_PER_CELL) as usize;
        Self {
            level,
            lattice,
            cell_side,
            per_length: 1.0 / cell_side,
            longest_piece: lesser(
                PIECE_TRAVEL * cell_side,
                TRAVEL_PER_PERIOD * world.boundary.shortest_period,
            ),
            start: world.time,
            end: world.time,
            duration: 1.0,
            cells: Cells::new(&lattice, survey.extent / cell_side, most_cells),
            paths: vec![Path::default(); count],
            records: vec![Record::EMPTY; count],
            found: Vec::new(),
            windows_left: WINDOWS_PER_BUILD,
            entries_left: 0,
            changes_left: count as i64 / 2 + 16,
            refitted: 0,
            contacts: 0,
            fresh_tests: None,
        }
    }

    #[inline(always)]
    pub fn needs_rebuild(&self) -> bool {
        (self.entries_left | self.changes_left) < 0
    }

    /// Starts a window now, and returns its end, which is no later than `end`.
    pub fn refit(&mut self, world: &World<D>, end: f64) -> f64 {
        (self.start, self.duration) = (world.time, self.window_duration(world));
        self.end = lesser(greater(self.start + self.duration, self.start.next_up()), end);
        self.cells.members.iter_mut().for_each(Vec::clear);
        let mut entries = 0;
        for slot in 0..self.paths.len() {
            self.records[slot] = Record::EMPTY;
            if !world.bodies.properties[slot].flags.has(Flags::REMOVED) {
                let (span, _) = self.trace(world, slot);
                Cells::for_each(self.cells.sides(), &span, |cell| {
                    self.cells.members[cell].push(slot as Slot);
                    entries += 1;
                });
            }
        }
        let mut pairs = Vec::new();
        let tests = dispatch!(self.level, simd => self.find_pairs(simd, &mut pairs));
        self.list_pairs(world, pairs);

        self.refitted += world.bodies.len();
        self.contacts += self.found.len() / 2;
        self.entries_left = 4 * entries + 256;
        let fresh_tests = *self.fresh_tests.get_or_insert(tests);
        let is_crowded = tests > 2 * fresh_tests + 256;
        self.windows_left = if is_crowded { 0 } else { self.windows_left.saturating_sub(1) };
        self.end
    }

    /// Whether the next window should have a new grid.
    pub fn is_last_window(&self) -> bool {
        self.windows_left == 0 || self.is_mostly_colliding()
    }

    /// Whether neighbour lists would be faster.
    pub fn is_mostly_colliding(&self) -> bool {
        self.contacts as f64 > MOST_CONTACTS_PER_WINDOW * self.refitted as f64
    }

    pub fn deflect(&mut self, world: &World<D>, slot: usize) {
        self.update(world, slot);
        self.contacts += 1 + self.records[slot].count as usize / 2;
    }

    fn window_duration(&self, world: &World<D>) -> f64 {
        let speed_of =
            |slot| (world.motion_at(slot, world.time).velocity - self.lattice.drift).norm();
        // A sample will do: a fast body that it misses is listed in pieces.
        let stride = self.paths.len() / 1024 + 1;
        let (count, sum) = (0..self.paths.len())
            .step_by(stride)
            .fold((0.0, 0.0), |(count, sum), slot| (count + 1.0, sum + speed_of(slot)));
        let travel = WINDOW_TRAVEL / PIECE_TRAVEL * self.longest_piece;
        let falling = (0.4 * self.longest_piece / world.field.norm()).sqrt();
        lesser(lesser(1e300, travel * count / sum), falling)
    }

    /// Sets a body's path from now on. Returns its cells, and its duration in the sieve's unit.
    #[inline(always)]
    fn trace(&mut self, world: &World<D>, slot: usize) -> (Span<D>, f32) {
        let (now, motion) = (world.time, world.motion_at(slot, world.time));
        let mut velocity = motion.velocity - self.lattice.drift;
        let (mut flight, mut radius) = (self.end - now, motion.radius);
        // Under a field, a quarter of a piece is for the fall. The window is short enough for that.
        let longest = self.longest_piece * if world.has_field() { 0.75 } else { 1.0 };
        self.records[slot].horizon = f64::INFINITY;
        if velocity.norm_squared() * flight * flight > longest * longest {
            let horizon = greater(now + longest / velocity.norm(), now.next_up());
            (self.records[slot].horizon, flight) = (horizon, horizon - now);
        }
        if world.has_field() {
            // The parabola strays from its chord by at most |a| t^2 / 8.
            let gain = world.acceleration(slot) * flight;
            velocity += gain * 0.5;
            radius += gain.norm() * flight / 8.0;
        }
        let velocity = velocity * self.per_length;
        let radius = radius + 8.0 * ROUND_OFF * motion.position.abs_sum();
        let radius = (radius * self.per_length * (1.0 + 1e-6) + MARGIN) as f32;
        // The sieve rounds times, which displaces a fast body.
        let blur = (1e-6 * self.duration * velocity.abs_sum()) as f32;
        let site = self.lattice.site(motion.position, now);
        self.paths[slot] = Path::new(
            site,
            from_fn(|axis| (velocity[axis] * self.duration) as f32),
            if blur < 1e6 { radius + blur } else { f32::INFINITY },
            ((now - self.start) / self.duration) as f32,
        );
        let span = self.cells.span(site, from_fn(|axis| (velocity[axis] * flight) as f32), radius);
        (span, (flight / self.duration) as f32)
    }

    /// Sieves all pairs in each cell. Returns the number of tests.
    #[inline(always)]
    fn find_pairs<S: Simd>(&self, simd: S, pairs: &mut Vec<[Slot; 2]>) -> usize {
        let (mut tests, step) = (0, self.lattice.step);
        let duration = ((self.end - self.start) / self.duration) as f32;
        for members in &self.cells.members {
            for first in (0..members.len().saturating_sub(1)).step_by(LANES) {
                let slots = &members[first..];
                let batch = Batch::gather(simd, &self.paths, slots);
                for (earlier, &slot) in slots.iter().enumerate().skip(1) {
                    let own = &self.paths[slot as usize];
                    let mut lanes = batch.may_touch::<D, false>(simd, own, duration, step)
                        & ((1 << earlier.min(LANES)) - 1);
                    while lanes != 0 {
                        pairs.push([slots[lanes.trailing_zeros() as usize], slot]);
                        lanes &= lanes - 1;
                    }
                }
                tests += slots.len();
            }
        }
        tests
    }

    /// Makes one body of each pair, which is movable, the other's neighbour.
    fn list_pairs(&mut self, world: &World<D>, mut pairs: Vec<[Slot; 2]>) {
        let is_immovable = |slot: Slot| world.bodies.properties[slot as usize].flags.is_immovable();
        for pair in &mut pairs {
            if is_immovable(pair[0]) {
                pair.reverse();
            }
        }
        pairs.sort_unstable_by_key(|&[slot, other]| u64::from(slot) << 32 | u64::from(other));
        pairs.dedup();
        self.found.clear();
        for run in pairs.chunk_by(|a, b| a[0] == b[0]) {
            let record = &mut self.records[run[0][0] as usize];
            (record.first, record.count) = (self.found.len() as u32, run.len() as u32);
            self.found.extend(run.iter().map(|pair| pair[1]));
        }
    }

    /// Lists a body's new path, and finds its neighbours on it.
    #[inline(never)]
    pub fn update(&mut self, world: &World<D>, slot: usize) {
        let (span, duration) = self.trace(world, slot);
        let first = self.found.len();
        dispatch!(self.level, simd => self.enter_cells(simd, slot, &span, duration));
        self.found[first..].sort_unstable();
        let mut count = 0;
        for index in first..self.found.len() {
            let other = self.found[index];
            if count == 0 || self.found[first + count - 1] != other {
                self.found[first + count] = other;
                count += 1;
            }
        }
        self.found.truncate(first + count);
        self.entries_left -= count as i64 + 1;
        (self.records[slot].first, self.records[slot].count) = (first as u32, count as u32);
        if 2.0 * world.bodies.motion[slot].radius > single_image_distance(&world.boundary) {
            self.changes_left = -1;
        }
    }

    #[inline(always)]
    fn enter_cells<S: Simd>(&mut self, simd: S, slot: usize, span: &Span<D>, duration: f32) {
        let (own, step) = (self.paths[slot], self.lattice.step);
        Cells::for_each(
            self.cells.sides(),
            span,
            #[inline(always)]
            |cell| {
                let (members, mut is_member) = (&mut self.cells.members[cell], false);
                for slots in members.chunks(LANES) {
                    let batch = Batch::gather(simd, &self.paths, slots);
                    let mut lanes = batch.may_touch::<D, true>(simd, &own, duration, step)
                        & ((1 << slots.len()) - 1);
                    while lanes != 0 {
                        let other = slots[lanes.trailing_zeros() as usize];
                        is_member |= other as usize == slot;
                        self.found.extend((other as usize != slot).then_some(other));
                        lanes &= lanes - 1;
                    }
                }
                if !is_member {
                    members.push(slot as Slot);
                    self.entries_left -= 1;
                }
            },
        );
    }

    pub fn add(&mut self, world: &World<D>, slot: usize) {
        self.paths.push(Path::default());
        self.records.push(Record::EMPTY);
        self.changes_left -= 1;
        self.update(world, slot);
    }

    pub fn note_removal(&mut self) {
        self.changes_left -= 1;
    }

    #[inline(always)]
    pub fn neighbors(&self, slot: usize) -> &[Slot] {
        let Record { first, count, .. } = self.records[slot];
        &self.found[first as usize..][..count as usize]
    }

    #[inline(always)]
    pub fn horizon(&self, slot: usize) -> f64 {
        self.records[slot].horizon
    }

    pub fn near(&self, center: Vector<D>, radius: f64, now: f64) -> Vec<Slot> {
        let radius = (radius / self.cell_side * (1.0 + 1e-6) + MARGIN) as f32;
        let span = self.cells.span(self.lattice.site(center, now), [0.0; D], radius);
        let mut found = Vec::new();
        Cells::for_each(self.cells.sides(), &span, |cell| found.extend(&self.cells.members[cell]));
        found
    }
}
