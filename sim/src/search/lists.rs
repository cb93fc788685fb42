//! For each block, the tiles that may be within reach of it.

use std::array::from_fn;
use std::ops::Range;

use rayon::prelude::*;

use super::bounds::Bounds;
use super::grid::Grid;
use super::kdtree::Tree;
use super::lattice::{Lattice, low_bits};
use super::partition::WIDEST_BLOCK;
use super::tiles::{Region, Tiles};
use crate::machine::Neighbors;
use crate::math::{Vector, greater};

/// How far a tile may move before the lists are made anew, in radii.
const LEASH: f64 = 0.3;

/// Tiles are searched in classes by size, each up to twice as wide as the last, so that a few wide
/// tiles do not widen every query. The last class takes all that are left.
const CLASSES: usize = 8;

#[derive(Default)]
pub(crate) struct Block<const D: usize> {
    pub tiles: Range<usize>,
    near: Vec<u32>,
    /// For each periodic image of the block: its shift, and where its tiles end in `near`.
    images: Vec<([i32; D], u32)>,
}

impl<const D: usize> Block<D> {
    /// The shift of each periodic image of the block, and the tiles near that image. All their
    /// bodies are within 2^31 steps of it along every axis.
    #[inline(always)]
    pub fn images(&self) -> impl Iterator<Item = ([i32; D], &[u32])> {
        self.images.iter().scan(0, |start, &(shift, end)| {
            Some((shift, &self.near[std::mem::replace(start, end) as usize..end as usize]))
        })
    }
}

/// Tiles of about one size.
#[derive(Default)]
struct Class<const D: usize> {
    tiles: Vec<u32>,
    centers: Vec<[f64; D]>,
    /// The farthest that the corner of a leash is from its centre.
    radius: f64,
    tree: Tree<D>,
    grid: Grid<D>,
}

#[derive(Default)]
pub(super) struct Lists<const D: usize> {
    blocks: Vec<Block<D>>,
    classes: [Class<D>; CLASSES],
}

impl<const D: usize> Lists<D> {
    pub fn blocks(&self) -> &[Block<D>] {
        &self.blocks
    }

    /// Makes blocks of these numbers of tiles, keeping the memory of earlier ones.
    pub fn assign(&mut self, tile_counts: impl Iterator<Item = usize>) {
        let (mut blocks, mut tiles) = (0, 0);
        for count in tile_counts {
            if blocks == self.blocks.len() {
                self.blocks.push(Block::default());
            }
            self.blocks[blocks].tiles = tiles..tiles + count;
            (blocks, tiles) = (blocks + 1, tiles + count);
        }
        self.blocks.truncate(blocks);
    }

    /// Whether two neighbouring blocks, with their leashes, still span less than 2^31 steps.
    pub fn are_blocks_narrow(&self, tiles: &Tiles<D>) -> bool {
        self.blocks.iter().all(|block| {
            let regions = tiles.regions[block.tiles.clone()].iter();
            let bounds = regions.map(|region| region.bounds).fold(Bounds::EMPTY, Bounds::union);
            bounds.sides().iter().all(|&side| side < 1.75 * f64::from(WIDEST_BLOCK))
        })
    }

    pub fn rebuild(&mut self, neighbors: Neighbors, tiles: &mut Tiles<D>, lattice: &Lattice<D>) {
        let scene = self.classify(&mut tiles.regions, lattice.reach);
        self.classes.par_iter_mut().for_each(|class| match neighbors {
            Neighbors::Kdtree => class.tree.rebuild(&class.centers),
            Neighbors::Grid => class.grid.rebuild(&class.centers, class.radius + lattice.reach),
        });
        let query =
            Query { neighbors, classes: &self.classes, regions: &tiles.regions, lattice, scene };
        self.blocks.par_iter_mut().with_min_len(8).for_each(|block| query.list(block));
    }

    /// Gives each tile a new leash and a class, and returns the box around all leashes.
    fn classify(&mut self, regions: &mut [Region<D>], reach: f64) -> Bounds<D> {
        for class in &mut self.classes {
            class.tiles.clear();
            class.centers.clear();
            class.radius = 0.0;
        }
        let mut scene = Bounds::EMPTY;
        for (tile, region) in regions.iter_mut().enumerate() {
            region.leash = region.bounds.widened(LEASH * reach);
            scene = scene.union(region.leash);
            let radius = Vector(region.leash.half_sides()).norm();
            let size = ((radius / reach) as u32).max(1).ilog2() as usize;
            let class = &mut self.classes[size.min(CLASSES - 1)];
            class.tiles.push(tile as u32);
            class.centers.push(region.leash.center());
            class.radius = greater(class.radius, radius);
        }
        scene
    }
}

struct Query<'a, const D: usize> {
    neighbors: Neighbors,
    classes: &'a [Class<D>],
    regions: &'a [Region<D>],
    lattice: &'a Lattice<D>,
    scene: Bounds<D>,
}

impl<const D: usize> Query<'_, D> {
    fn list(&self, block: &mut Block<D>) {
        block.near.clear();
        block.images.clear();
        let regions = self.regions[block.tiles.clone()].iter();
        let leash = regions.map(|region| region.leash).fold(Bounds::EMPTY, Bounds::union);
        for shift in self.shifts(leash) {
            let before = block.near.len();
            self.find(leash.shifted(shift), &mut block.near);
            if block.near.len() > before {
                block.images.push((shift.map(low_bits), block.near.len() as u32));
            }
        }
    }

    /// Every shift by whole periods that brings `leash` within reach of the scene.
    fn shifts(&self, leash: Bounds<D>) -> impl Iterator<Item = [f64; D]> {
        let (period, scene) = (self.lattice.period, self.scene.widened(self.lattice.reach));
        let images: [Range<i32>; D] = from_fn(|axis| {
            if period[axis] == 0.0 {
                return 0..1;
            }
            let first = ((scene.low[axis] - leash.high[axis]) / period[axis]).ceil();
            let last = ((scene.high[axis] - leash.low[axis]) / period[axis]).floor();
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

    fn find(&self, leash: Bounds<D>, near: &mut Vec<u32>) {
        let reach = self.lattice.reach;
        for class in self.classes.iter().filter(|class| !class.tiles.is_empty()) {
            let consider = |entry: u32| {
                let tile = class.tiles[entry as usize];
                if self.regions[tile as usize].leash.is_within(reach, &leash) {
                    near.push(tile);
                }
            };
            match self.neighbors {
                Neighbors::Kdtree => {
                    let radius = Vector(leash.half_sides()).norm() + reach + class.radius;
                    class.tree.visit_within(radius, leash.center(), consider);
                }
                Neighbors::Grid => {
                    class.grid.visit_cells(leash.widened(reach + class.radius), consider);
                }
            }
        }
    }
}
