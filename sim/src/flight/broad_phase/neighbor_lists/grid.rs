//! A spatial hash of the shells of one size. Cell coordinates are taken modulo a table that fits
//! the number of shells, so empty space costs nothing.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8, u32x8};

use crate::flight::broad_phase::lattice::{COORDINATE_RANGE, Lattice, Site};
use crate::math::narrow::compact_eight;
use crate::prefetch::prefetch;
use crate::world::Slot;

/// A large scene's searches wait for memory, so a block is as small as the usual cell allows.
const LANES: usize = 8;

/// The slot of an empty lane. In a cell that needs more blocks, each but the last is full, and the slot
/// in its last lane is the number of the next, counted down from this.
const NONE: u32 = u32::MAX;
const LINK: usize = LANES - 1;

/// The least mean load of a block.
const SHELLS_PER_BLOCK: usize = 4;

/// Fewer blocks are in the cache anyway.
const PREFETCH_FROM: usize = 2000;

#[derive(Clone)]
#[repr(C, align(64))]
struct Block<const D: usize> {
    slots: [Slot; LANES],
    sites: [[u32; LANES]; D],
}

impl<const D: usize> Block<D> {
    const EMPTY: Self = Self { slots: [NONE; LANES], sites: [[0; LANES]; D] };

    #[inline(always)]
    fn lanes_with(&self, slot: Slot) -> u32 {
        (0..LANES).fold(0, |bits, lane| bits | u32::from(self.slots[lane] == slot) << lane)
    }

    #[inline(always)]
    fn next(&self) -> Option<usize> {
        ((self.slots[LINK] as i32) < -1).then(|| (NONE - self.slots[LINK]) as usize)
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, (slot, site): (Slot, Site<D>)) {
        self.slots[lane] = slot;
        (0..D).for_each(|axis| self.sites[axis][lane] = site[axis]);
    }

    fn take(&mut self, lane: usize) -> (Slot, Site<D>) {
        (std::mem::replace(&mut self.slots[lane], NONE), from_fn(|axis| self.sites[axis][lane]))
    }
}

/// A ball of sites: its centre, and its radius in radii of the smallest shell.
#[derive(Clone, Copy)]
pub(super) struct Ball<const D: usize> {
    pub center: Site<D>,
    pub reach: f32,
}

/// The results of searches, and their working memory.
#[derive(Default)]
pub(super) struct SearchResults {
    all: Collector,
    new: Collector,
    cells: Vec<u32>,
}

impl SearchResults {
    pub fn clear(&mut self) {
        (self.all.len, self.new.len) = (0, 0);
    }

    pub fn all(&self) -> &[Slot] {
        &self.all.slots[..self.all.len]
    }

    /// The results that were not within the previous ball.
    pub fn added(&self) -> &[Slot] {
        &self.new.slots[..self.new.len]
    }
}

#[derive(Default)]
struct Collector {
    slots: Vec<Slot>,
    len: usize,
}

impl Collector {
    #[inline(always)]
    fn add<S: Simd>(&mut self, slots: u32x8<S>, chosen: mask32x8<S>) {
        if self.slots.len() < self.len + LANES {
            self.slots.resize(2 * (self.len + LANES), 0);
        }
        self.len += compact_eight(slots, chosen, &mut self.slots[self.len..]);
    }
}

pub(super) struct Grid<const D: usize> {
    /// Cells in the whole coordinate range, and in the table, by axis.
    cells: [u32; D],
    table: [u32; D],
    cells_per_shell: [f32; D],
    steps_per_shell: [f32; D],
    blocks: Vec<Block<D>>,
    unused_blocks: Vec<usize>,
    pub count: usize,
    /// The count beyond which the table is too small.
    pub capacity: usize,
}

impl<const D: usize> Grid<D> {
    /// A grid for `count` shells that overlap within `reach` and are spread over `extent`, both in
    /// radii of the smallest shell.
    pub fn new(lattice: &Lattice<D>, reach: f32, count: usize, extent: [f64; D]) -> Self {
        // Cells twice as long on one axis fill a block, and a search visits two instead of three.
        let width = |axis| f64::from(reach) * if axis == 0 && D < 4 { 2.002 } else { 1.001 };
        let mut cells: [u32; D] = from_fn(|axis| {
            ((COORDINATE_RANGE * f64::from(lattice.step[axis]) / width(axis)) as u32).max(1)
        });
        let mut table: [u32; D] = from_fn(|axis| {
            cells[axis].min(((extent[axis] / width(axis)) as u32).saturating_add(3))
        });
        let size = |table: &[u32; D]| {
            table.iter().fold(1usize, |size, &side| size.saturating_mul(side as usize))
        };
        while size(&table) > (count / SHELLS_PER_BLOCK).max(1) {
            if let Some(longest) = table.iter_mut().max() {
                *longest -= longest.div_ceil(16);
            }
        }
        for axis in 0..D {
            // With a whole number of tables in the range, cells on the two sides of the origin do
            // not share a block.
            if cells[axis] / table[axis] >= 16 {
                cells[axis] -= cells[axis] % table[axis];
            }
        }
        let steps_per_shell = lattice.step.map(|step| if step > 0.0 { 1.0 / step } else { 0.0 });
        Self {
            cells,
            table,
            cells_per_shell: from_fn(|axis| {
                (f64::from(steps_per_shell[axis]) * f64::from(cells[axis]) / COORDINATE_RANGE)
                    as f32
            }),
            steps_per_shell,
            blocks: vec![Block::EMPTY; size(&table)],
            unused_blocks: Vec::new(),
            count: 0,
            capacity: 2 * count + 8 * LANES,
        }
    }

    #[inline(always)]
    fn cell_of(&self, coordinate: u32, axis: usize) -> u32 {
        ((u64::from(coordinate) * u64::from(self.cells[axis])) >> 32) as u32
    }

    #[inline(always)]
    fn first_block(&self, site: Site<D>) -> usize {
        (0..D).fold(0, |block, axis| {
            block * self.table[axis] + self.cell_of(site[axis], axis) % self.table[axis]
        }) as usize
    }

    #[inline]
    pub fn insert(&mut self, slot: Slot, site: Site<D>) {
        self.count += 1;
        let mut index = self.first_block(site);
        while let Some(next) = self.blocks[index].next() {
            index = next;
        }
        let empty = self.blocks[index].lanes_with(NONE);
        if empty != 0 {
            return self.blocks[index].set(empty.trailing_zeros() as usize, (slot, site));
        }
        let next = self.unused_blocks.pop().unwrap_or_else(|| {
            if self.blocks.len() == self.blocks.capacity() {
                self.blocks.reserve_exact(self.blocks.len() / 8 + 1);
            }
            self.blocks.push(Block::EMPTY);
            self.blocks.len() - 1
        });
        let displaced = self.blocks[index].take(LINK);
        self.blocks[index].slots[LINK] = NONE - next as u32;
        self.blocks[next].set(0, displaced);
        self.blocks[next].set(1, (slot, site));
    }

    #[inline]
    pub fn remove(&mut self, slot: Slot, site: Site<D>) {
        let (mut before_last, mut last, mut hole) = (None, self.first_block(site), None);
        loop {
            let lanes = self.blocks[last].lanes_with(slot);
            hole = hole.or((lanes != 0).then_some((last, lanes.trailing_zeros() as usize)));
            let Some(next) = self.blocks[last].next() else { break };
            (before_last, last) = (Some(last), next);
        }
        let Some((index, lane)) = hole else { return };
        self.blocks[index].slots[lane] = NONE;
        self.count -= 1;
        // A further block has at least two shells, and goes as soon as it can.
        let Some(before_last) = before_last else { return };
        let filled = |block: &Block<D>| !block.lanes_with(NONE) & 0xff;
        if index != last {
            let from = filled(&self.blocks[last]).trailing_zeros() as usize;
            let moved = self.blocks[last].take(from);
            self.blocks[index].set(lane, moved);
        }
        let left = filled(&self.blocks[last]);
        if left.count_ones() == 1 {
            let moved = self.blocks[last].take(left.trailing_zeros() as usize);
            self.blocks[before_last].set(LINK, moved);
            self.unused_blocks.push(last);
        }
    }

    /// Lists the first blocks of the cells that a ball may touch.
    #[inline(always)]
    fn list_cells(&self, ball: Ball<D>, list: &mut Vec<u32>) {
        list.clear();
        list.push(0);
        for axis in 0..D {
            let (cells, side) = (self.cells[axis], self.table[axis]);
            // The same count for every ball of a size, so that these loops are predictable.
            let span =
                ((2.0002 * ball.reach * self.cells_per_shell[axis]) as u32).saturating_add(2);
            let lowest = ball.center[axis]
                .wrapping_sub((1.00005 * ball.reach * self.steps_per_shell[axis]) as u32);
            let (first, span) =
                if span >= side { (0, side) } else { (self.cell_of(lowest, axis), span) };
            let known = list.len();
            list.resize(known * span as usize, 0);
            for step in (0..span).rev() {
                let cell = if first + step >= cells { first + step - cells } else { first + step };
                let place = if cell < side { cell } else { cell % side };
                for index in 0..known {
                    list[step as usize * known + index] = list[index] * side + place;
                }
            }
        }
    }

    /// Adds the shells within `ball` to `results`, noting which were not within `previous`.
    pub fn search(
        &self,
        level: Level,
        lattice: &Lattice<D>,
        ball: Ball<D>,
        previous: Ball<D>,
        results: &mut SearchResults,
    ) {
        self.list_cells(ball, &mut results.cells);
        if self.blocks.len() >= PREFETCH_FROM {
            for &cell in &results.cells {
                let block = &self.blocks[cell as usize];
                prefetch(&block.slots);
                prefetch(&block.sites[D - 1]);
            }
        }
        dispatch!(level, simd => self.search_cells(simd, lattice, ball, previous, results));
    }

    #[inline(always)]
    fn search_cells<S: Simd>(
        &self,
        simd: S,
        lattice: &Lattice<D>,
        ball: Ball<D>,
        previous: Ball<D>,
        results: &mut SearchResults,
    ) {
        for &cell in &results.cells {
            let mut index = Some(cell as usize);
            while let Some(block) = index.map(|index| &self.blocks[index]) {
                let slots = u32x8::load_array(simd, block.slots);
                let holds_shell = slots.bitcast::<i32x8<S>>().simd_ge(0);
                let found = holds_shell & within(simd, block, lattice, ball);
                results.all.add(slots, found);
                results.new.add(slots, found & !within(simd, block, lattice, previous));
                index = block.next();
            }
        }
    }
}

#[inline(always)]
fn within<S: Simd, const D: usize>(
    simd: S,
    block: &Block<D>,
    lattice: &Lattice<D>,
    ball: Ball<D>,
) -> mask32x8<S> {
    let mut sum = f32x8::splat(simd, 0.0);
    for axis in 0..D {
        let steps: i32x8<S> =
            (u32x8::load_array(simd, block.sites[axis]) - ball.center[axis]).bitcast();
        let difference = steps.to_float::<f32x8<S>>() * lattice.step[axis];
        sum += difference * difference;
    }
    sum.simd_lt(ball.reach * ball.reach)
}
