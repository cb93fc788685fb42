//! A spatial hash of the shells of one size. Cell coordinates are taken modulo a table that fits
//! the number of shells, so empty space costs nothing.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16, mask32x16, u32x16};

use crate::flight::broad_phase::lattice::{COORDINATE_RANGE, Lattice, Site};
use crate::world::Slot;

const LANES: usize = 16;

/// The last lane of a block holds no shell; its slot is the number of the cell's next block.
const LINK: usize = LANES - 1;
const NONE: u32 = u32::MAX;

/// The mean load of a block: low enough that a cell rarely needs a second one.
const SHELLS_PER_BLOCK: usize = 6;

#[derive(Clone)]
#[repr(C, align(64))]
struct Block<const D: usize> {
    slots: [Slot; LANES],
    sites: [[u32; LANES]; D],
}

impl<const D: usize> Block<D> {
    const EMPTY: Self = Self { slots: [NONE; LANES], sites: [[0; LANES]; D] };

    #[inline(always)]
    fn lane_of(&self, slot: Slot) -> Option<usize> {
        let matches =
            (0..LINK).fold(0u32, |bits, lane| bits | u32::from(self.slots[lane] == slot) << lane);
        (matches != 0).then(|| matches.trailing_zeros() as usize)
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
    fn add<S: Simd>(&mut self, slots: u32x16<S>, chosen: mask32x16<S>) {
        if self.slots.len() < self.len + LANES {
            self.slots.resize(2 * (self.len + LANES), 0);
        }
        slots.compress(chosen).store_slice(&mut self.slots[self.len..][..LANES]);
        self.len += chosen.to_bitmask().count_ones() as usize;
    }
}

pub(super) struct Grid<const D: usize> {
    /// Cells in the whole coordinate range, and in the table, by axis.
    cells: [u32; D],
    table: [u32; D],
    cells_per_shell: [f32; D],
    steps_per_shell: [f32; D],
    blocks: Vec<Block<D>>,
    pub count: usize,
    /// The count beyond which the table is too small.
    pub capacity: usize,
}

impl<const D: usize> Grid<D> {
    /// A grid for `count` shells that overlap within `reach` and are spread over `extent`, both in
    /// radii of the smallest shell.
    pub fn new(lattice: &Lattice<D>, reach: f32, count: usize, extent: [f64; D]) -> Self {
        // Cells twice as long on one axis fill a block, and a search visits two instead of three.
        let width = |axis| f64::from(reach) * if axis == 0 { 2.002 } else { 1.001 };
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
            count: 0,
            capacity: 2 * count + 4 * LANES,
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
        loop {
            let block_count = self.blocks.len();
            let block = &mut self.blocks[index];
            if let Some(lane) = block.lane_of(NONE) {
                block.slots[lane] = slot;
                (0..D).for_each(|axis| block.sites[axis][lane] = site[axis]);
                return;
            }
            if block.slots[LINK] == NONE {
                block.slots[LINK] = block_count as u32;
                if block_count == self.blocks.capacity() {
                    self.blocks.reserve_exact(block_count / 8 + 1);
                }
                self.blocks.push(Block::EMPTY);
            }
            index = self.blocks[index].slots[LINK] as usize;
        }
    }

    #[inline]
    pub fn remove(&mut self, slot: Slot, site: Site<D>) {
        let mut index = self.first_block(site);
        while let Some(block) = self.blocks.get_mut(index) {
            if let Some(lane) = block.lane_of(slot) {
                block.slots[lane] = NONE;
                self.count -= 1;
                return;
            }
            index = block.slots[LINK] as usize;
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
        let holds_shells = mask32x16::from_bitmask(simd, (1 << LINK) - 1);
        for &cell in &results.cells {
            let mut index = cell;
            while let Some(block) = self.blocks.get(index as usize) {
                let slots = u32x16::load_array(simd, block.slots);
                let found = holds_shells & slots.simd_ne(NONE) & within(simd, block, lattice, ball);
                results.all.add(slots, found);
                results.new.add(slots, found & !within(simd, block, lattice, previous));
                index = block.slots[LINK];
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
) -> mask32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for axis in 0..D {
        let steps: i32x16<S> =
            (u32x16::load_array(simd, block.sites[axis]) - ball.center[axis]).bitcast();
        let difference = steps.to_float::<f32x16<S>>() * lattice.step[axis];
        sum += difference * difference;
    }
    sum.simd_lt(ball.reach * ball.reach)
}
