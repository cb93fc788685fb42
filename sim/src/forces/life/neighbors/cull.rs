//! Culls a block's list down to the bodies that may be within the cutoff, in three passes: the
//! tiles near the block, of those the tiles near a vector of its bodies, and of those tiles the
//! bodies.
//!
//! Tiles and bodies are identified by their offset in [`Tiles::words`].

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use super::NeighborSearch;
use super::partition::TILE;
use super::tiles::{Corners, Tiles};
use crate::math::narrow::{compact, compact_eight};

/// Few enough tiles to stay in the cache between the last pass and the kernel.
pub(crate) const TILES_IN_BATCH: usize = 64;

const LANE_NUMBERS: [i32; TILE] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// Fills the lanes that hold no tile.
const NO_TILE: i32 = -1;

/// The boxes of up to `N` tiles, side by side.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Boxes<const D: usize, const N: usize> {
    low: [[i32; N]; D],
    high: [[i32; N]; D],
    tiles: [i32; N],
}

impl<const D: usize, const N: usize> Boxes<D, N> {
    pub(super) const EMPTY: Self =
        Self { low: [[0; N]; D], high: [[0; N]; D], tiles: [NO_TILE; N] };

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, tile: usize, corners: &Corners<D>) {
        for axis in 0..D {
            self.low[axis][lane] = corners.low[axis];
            self.high[axis][lane] = corners.high[axis];
        }
        self.tiles[lane] = tile as i32;
    }
}

/// The tiles near a block: the first pass.
#[derive(Default)]
pub(crate) struct NearTiles<const D: usize> {
    boxes: Vec<Boxes<D, TILE>>,
    /// For each periodic image of the block: its shift, and where its boxes start and end.
    images: Vec<([i32; D], usize, usize)>,
    tiles: Vec<i32>,
}

impl<const D: usize> NearTiles<D> {
    #[inline(always)]
    pub fn make<S: Simd>(&mut self, simd: S, search: &NeighborSearch<D>, block: usize) {
        self.boxes.clear();
        self.images.clear();
        let block = &search.blocks()[block];
        let own = Corners::of(&block.bounds);
        for (shift, near) in block.images() {
            let kept = at_least(&mut self.tiles, near.len() * 8);
            let mut count = 0;
            for &other in near {
                let boxes = &search.lists.boxes[other as usize];
                let mut squared = f32x8::splat(simd, -0.0);
                for axis in 0..D {
                    let above = i32x8::load_array(simd, boxes.low[axis])
                        - own.high[axis].wrapping_add(shift[axis]);
                    let below = own.low[axis].wrapping_add(shift[axis])
                        - i32x8::load_array(simd, boxes.high[axis]);
                    let gap: f32x8<S> = above.max(below).max(0).to_float();
                    squared += gap * gap;
                }
                let tiles = i32x8::load_array(simd, boxes.tiles);
                let is_near = squared.simd_lt(search.cutoff_squared) & tiles.simd_ge(0);
                count += compact_eight(
                    tiles.bitcast(),
                    is_near,
                    bytemuck::cast_slice_mut(&mut kept[count..]),
                );
            }
            let first = self.boxes.len();
            self.boxes.resize(first + count.div_ceil(TILE), Boxes::EMPTY);
            for (boxes, tiles) in self.boxes[first..].iter_mut().zip(kept[..count].chunks(TILE)) {
                for (lane, &tile) in (0..TILE).zip(tiles) {
                    boxes.set(lane, tile as usize, &search.tiles.corners[tile as usize]);
                }
            }
            if count > 0 {
                self.images.push((shift, first, self.boxes.len()));
            }
        }
    }

    /// The shift of each periodic image of the block, and the tiles near that image.
    #[inline(always)]
    pub fn images(&self) -> impl Iterator<Item = ([i32; D], &[Boxes<D, TILE>])> {
        self.images.iter().map(|&(shift, start, end)| (shift, &self.boxes[start..end]))
    }
}

/// A vector of bodies that feel forces, and their box.
pub(crate) struct Targets<S: Simd, const D: usize> {
    pub simd: S,
    pub sites: [S::i32s; D],
    low: [S::i32s; D],
    high: [S::i32s; D],
    cutoff_squared: f32,
}

impl<S: Simd, const D: usize> Targets<S, D> {
    /// The bodies from the word `first` on, moved to the periodic image `shift`.
    #[inline(always)]
    pub fn new(simd: S, search: &NeighborSearch<D>, first: usize, shift: [i32; D]) -> Self {
        let (zero, cutoff_squared) = ([S::i32s::splat(simd, 0); D], search.cutoff_squared);
        let mut targets = Self { simd, sites: zero, low: zero, high: zero, cutoff_squared };
        for axis in 0..D {
            let sites = targets.load(search.tiles.words(), first + axis * TILE) + shift[axis];
            // Sites wrap round, so only their differences can be compared.
            let origin = S::i32s::splat(simd, sites[0]);
            targets.low[axis] = origin + (sites - origin).reduce_min();
            targets.high[axis] = origin + (sites - origin).reduce_max();
            targets.sites[axis] = sites;
        }
        targets
    }

    /// The second pass.
    #[inline(always)]
    pub fn near_tiles<'a>(&self, boxes: &[Boxes<D, TILE>], kept: &'a mut Vec<i32>) -> &'a [i32] {
        let kept = at_least(kept, boxes.len() * TILE);
        let mut count = 0;
        for boxes in boxes {
            for lane in (0..TILE).step_by(S::i32s::LEN) {
                let mut squared = S::f32s::splat(self.simd, -0.0);
                for axis in 0..D {
                    let (low, high) = (&boxes.low[axis], &boxes.high[axis]);
                    squared += self.gap_squared(axis, self.load(low, lane), self.load(high, lane));
                }
                let tiles = self.load(&boxes.tiles, lane);
                let is_near = squared.simd_lt(self.cutoff_squared) & tiles.simd_ge(0);
                count += compact(tiles * Tiles::<D>::WORDS as i32, is_near, &mut kept[count..]);
            }
        }
        &kept[..count]
    }

    /// The third pass, for at most [`TILES_IN_BATCH`] tiles.
    #[inline(always)]
    pub fn near_bodies<'a>(
        &self,
        words: &[i32],
        tiles: &[i32],
        kept: &'a mut Vec<i32>,
    ) -> &'a [i32] {
        // Choosing and packing are separate loops, so that no load waits for the address of a
        // store.
        let mut chosen = [0u16; TILES_IN_BATCH];
        for (chosen, &start) in chosen.iter_mut().zip(tiles) {
            let tile = &words[start as u32 as usize..][..D * TILE];
            let mut bits = 0;
            for lane in (0..TILE).step_by(S::i32s::LEN) {
                let mut squared = S::f32s::splat(self.simd, -0.0);
                for axis in 0..D {
                    let sites = self.load(tile, axis * TILE + lane);
                    squared += self.gap_squared(axis, sites, sites);
                }
                bits |= squared.simd_lt(self.cutoff_squared).to_bitmask() << lane;
            }
            *chosen = bits as u16;
        }
        let kept = at_least(kept, TILES_IN_BATCH * TILE);
        let mut count = 0;
        for (&chosen, &start) in chosen.iter().zip(tiles) {
            for lane in (0..TILE).step_by(S::i32s::LEN) {
                let chosen = S::mask32s::from_bitmask(self.simd, u64::from(chosen >> lane));
                count +=
                    compact(self.load(&LANE_NUMBERS, lane) + start, chosen, &mut kept[count..]);
            }
        }
        &kept[..count]
    }

    #[inline(always)]
    fn load(&self, words: &[i32], start: usize) -> S::i32s {
        S::i32s::from_slice(self.simd, &words[start..][..S::i32s::LEN])
    }

    /// The square of the gap along an axis, from the targets' box to others.
    #[inline(always)]
    fn gap_squared(&self, axis: usize, low: S::i32s, high: S::i32s) -> S::f32s {
        let gap: S::f32s = (low - self.high[axis]).max(self.low[axis] - high).max(0).to_float();
        gap * gap
    }
}

/// At least `length` words, of any value.
#[inline(always)]
fn at_least(words: &mut Vec<i32>, length: usize) -> &mut [i32] {
    if words.len() < length {
        words.resize(length, 0);
    }
    words
}
