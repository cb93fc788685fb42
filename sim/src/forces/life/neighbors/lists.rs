//! For each block, the blocks that may be within the cutoff of it.

use std::array::from_fn;
use std::ops::Range;

use rayon::prelude::*;

use super::bounds::Bounds;
use super::cull::Boxes;
use super::grid::Grid;
use super::kdtree::Tree;
use super::lattice::{Lattice, low_bits};
use super::partition::{TILES_IN_BLOCK, WIDEST_BLOCK};
use super::tiles::Tiles;
use crate::machine::Neighbors;
use crate::math::{Vector, greater};

/// How far a block may spread before the lists are rebuilt, in cutoffs.
const SKIN: f64 = 0.5;

/// Blocks are searched in classes by size, each up to twice as wide as the last, so that a few wide
/// blocks do not widen every query. The last class takes all that are left.
const CLASSES: usize = 8;

const BLOCKS_IN_TASK: usize = 32;

pub(crate) struct Block<const D: usize> {
    pub tiles: Range<usize>,
    pub(super) bounds: Bounds<D>,
    /// The bounds at the last rebuild, plus the skin. The lists are valid while every block is
    /// inside its own.
    fat_bounds: Bounds<D>,
    near: Vec<u32>,
    /// For each periodic image of the block: its shift, and where its neighbours end in `near`.
    images: Vec<([i32; D], u32)>,
}

impl<const D: usize> Block<D> {
    /// The shift of each periodic image of the block, and the blocks near that image. All their
    /// bodies are within 2^31 steps of it along every axis.
    #[inline(always)]
    pub(super) fn images(&self) -> impl Iterator<Item = ([i32; D], &[u32])> {
        self.images.iter().scan(0, |start, &(shift, end)| {
            Some((shift, &self.near[std::mem::replace(start, end) as usize..end as usize]))
        })
    }
}

/// Whether the lists still hold. The worst of any block counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Validity {
    Valid,
    NeedsRebuild,
    /// Two neighbours could span 2^31 steps, which the low bits of sites cannot tell from less.
    TooWide,
}

/// Blocks of about one size.
#[derive(Default)]
struct Class<const D: usize> {
    blocks: Vec<(Bounds<D>, u32)>,
    centers: Vec<[f64; D]>,
    /// The greatest distance from the centre of a block's fat bounds to their corner.
    radius: f64,
    tree: Tree<D>,
    grid: Grid<D>,
}

#[derive(Default)]
pub(super) struct Lists<const D: usize> {
    pub blocks: Vec<Block<D>>,
    /// By block, the boxes of its tiles.
    pub boxes: Vec<Boxes<D, TILES_IN_BLOCK>>,
    classes: [Class<D>; CLASSES],
}

impl<const D: usize> Lists<D> {
    /// Makes blocks of these numbers of tiles, keeping the memory of earlier ones.
    pub fn assign(&mut self, tile_counts: impl Iterator<Item = usize>) {
        let (mut blocks, mut tiles) = (0, 0);
        for count in tile_counts {
            if blocks == self.blocks.len() {
                let (bounds, fat_bounds) = (Bounds::EMPTY, Bounds::EMPTY);
                self.blocks.push(Block {
                    tiles: 0..0,
                    bounds,
                    fat_bounds,
                    near: Vec::new(),
                    images: Vec::new(),
                });
            }
            self.blocks[blocks].tiles = tiles..tiles + count;
            (blocks, tiles) = (blocks + 1, tiles + count);
        }
        self.blocks.truncate(blocks);
        self.boxes.clear();
        self.boxes.resize(blocks, Boxes::EMPTY);
    }

    /// Fits each block's bounds to its tiles.
    pub fn refit(&mut self, tiles: &Tiles<D>) -> Validity {
        let blocks = self.blocks.par_iter_mut().zip(&mut self.boxes).with_min_len(BLOCKS_IN_TASK);
        let validities = blocks.map(|(block, boxes)| {
            block.bounds = Bounds::EMPTY;
            for (lane, tile) in block.tiles.clone().enumerate() {
                boxes.set(lane, tile, &tiles.corners[tile]);
                block.bounds = block.bounds.union(tiles.regions[tile].bounds);
            }
            if block.bounds.sides().iter().any(|&side| side > 1.75 * f64::from(WIDEST_BLOCK)) {
                Validity::TooWide
            } else if block.fat_bounds.contains(&block.bounds) {
                Validity::Valid
            } else {
                Validity::NeedsRebuild
            }
        });
        validities.max().unwrap_or(Validity::Valid)
    }

    pub fn rebuild(&mut self, neighbors: Neighbors, lattice: &Lattice<D>) {
        let scene = self.classify(lattice.cutoff);
        for class in &mut self.classes {
            match neighbors {
                Neighbors::Kdtree => class.tree.rebuild(&class.centers),
                Neighbors::Grid => {
                    class.grid.rebuild(&class.centers, class.radius + lattice.cutoff)
                }
            }
        }
        let query = Query { neighbors, classes: &self.classes, lattice, scene };
        self.blocks.par_iter_mut().with_min_len(BLOCKS_IN_TASK).for_each(|block| query.list(block));
    }

    /// Gives each block new fat bounds and a class, and returns the box around them all.
    fn classify(&mut self, cutoff: f64) -> Bounds<D> {
        for class in &mut self.classes {
            class.blocks.clear();
            class.centers.clear();
            class.radius = 0.0;
        }
        let mut scene = Bounds::EMPTY;
        for (block, number) in self.blocks.iter_mut().zip(0..) {
            block.fat_bounds = block.bounds.widened(SKIN * cutoff);
            scene = scene.union(block.fat_bounds);
            let radius = Vector(block.fat_bounds.half_sides()).norm();
            let size = ((radius / cutoff) as u32).max(1).ilog2() as usize;
            let class = &mut self.classes[size.min(CLASSES - 1)];
            class.blocks.push((block.fat_bounds, number));
            class.centers.push(block.fat_bounds.center());
            class.radius = greater(class.radius, radius);
        }
        scene
    }
}

struct Query<'a, const D: usize> {
    neighbors: Neighbors,
    classes: &'a [Class<D>],
    lattice: &'a Lattice<D>,
    scene: Bounds<D>,
}

impl<const D: usize> Query<'_, D> {
    fn list(&self, block: &mut Block<D>) {
        block.near.clear();
        block.images.clear();
        for shift in self.shifts(block.fat_bounds) {
            let before = block.near.len();
            self.find(block.fat_bounds.shifted(shift), &mut block.near);
            if block.near.len() > before {
                block.images.push((shift.map(low_bits), block.near.len() as u32));
            }
        }
    }

    /// Every shift by whole periods that brings `fat_bounds` within the cutoff of the scene.
    fn shifts(&self, fat_bounds: Bounds<D>) -> impl Iterator<Item = [f64; D]> {
        let (period, scene) = (self.lattice.period, self.scene.widened(self.lattice.cutoff));
        let images: [Range<i32>; D] = from_fn(|axis| {
            if period[axis] == 0.0 {
                return 0..1;
            }
            let first = ((scene.low[axis] - fat_bounds.high[axis]) / period[axis]).ceil();
            let last = ((scene.high[axis] - fat_bounds.low[axis]) / period[axis]).floor();
            first as i32..last as i32 + 1
        });
        (0..images.iter().map(Range::len).product()).map(move |mut number: usize| {
            from_fn(|axis| {
                let image = images[axis].start + (number % images[axis].len()) as i32;
                number /= images[axis].len();
                f64::from(image) * period[axis]
            })
        })
    }

    fn find(&self, fat_bounds: Bounds<D>, near: &mut Vec<u32>) {
        let cutoff = self.lattice.cutoff;
        for class in self.classes.iter().filter(|class| !class.blocks.is_empty()) {
            let consider = |entry: u32| {
                let (other, number) = &class.blocks[entry as usize];
                if other.is_within(cutoff, &fat_bounds) {
                    near.push(*number);
                }
            };
            match self.neighbors {
                Neighbors::Kdtree => {
                    let radius = Vector(fat_bounds.half_sides()).norm() + cutoff + class.radius;
                    class.tree.visit_within(radius, fat_bounds.center(), consider);
                }
                Neighbors::Grid => {
                    class.grid.visit_cells(fat_bounds.widened(cutoff + class.radius), consider);
                }
            }
        }
    }
}
