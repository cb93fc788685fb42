//! The neighbour search for particle life.
//!
//! Bodies are dealt into *tiles* of 16 that lie close together, and tiles into *blocks* of 8. A k-d
//! tree or a grid lists the blocks near each block. Tiles and lists are kept from step to step, and
//! checked against the bodies at every step. No result depends on any of it.

mod body_columns;
mod bounds;
mod cull;
mod grid;
mod kdtree;
mod lattice;
mod lists;
mod partition;
mod tiles;

pub(crate) use body_columns::Census;
pub(crate) use cull::{Shortlist, TILES_IN_BATCH, Targets};
use fearless_simd::Level;
#[cfg(feature = "gpu")]
pub(crate) use lattice::low_bits;
pub(crate) use lattice::{Lattice, power_of_two};
pub(crate) use partition::TILE;
pub(crate) use tiles::{NOBODY, Tiles};

use crate::machine::{Machine, Neighbors};
use crate::math::Vector;
use crate::world::Bodies;
use lists::{Block, Condition, Lists};
use partition::Partition;

/// The cost of dealing the bodies anew, for each tile, in the kernel's time for one candidate.
const DEALING_COST: f64 = 800.0;

/// Tiles can mix without growing, as in a shrinking cluster. This much waste is assumed at each
/// step, as a share of its work.
const UNSEEN_WASTE: f64 = 0.01;

pub(crate) struct Search<const D: usize> {
    level: Level,
    neighbors: Neighbors,
    /// The lattice and the number of bodies that the tiles were dealt for.
    dealt_for: Option<(Lattice<D>, usize)>,
    /// The work that fresh tiles would have saved so far, in the unit of [`DEALING_COST`].
    waste: f64,
    reach_squared: f32,
    census: Census,
    partition: Partition<D>,
    tiles: Tiles<D>,
    lists: Lists<D>,
}

impl<const D: usize> Search<D> {
    pub fn new(machine: &Machine) -> Self {
        Self {
            level: machine.level,
            neighbors: machine.neighbors,
            dealt_for: None,
            waste: 0.0,
            reach_squared: 0.0,
            census: Census::default(),
            partition: Partition::default(),
            tiles: Tiles::default(),
            lists: Lists::default(),
        }
    }

    pub fn heaviest(&self) -> f64 {
        self.census.heaviest
    }

    pub fn tiles(&self) -> &Tiles<D> {
        &self.tiles
    }

    pub fn blocks(&self) -> &[Block<D>] {
        &self.lists.blocks
    }

    /// Brings tiles and lists up to date. `candidates` is how many the kernel met at the last step,
    /// and `positions` is working memory, by row.
    pub fn update(
        &mut self,
        bodies: &Bodies<D>,
        lattice: &Lattice<D>,
        candidates: usize,
        positions: &mut [Vector<D>],
    ) {
        self.reach_squared = (lattice.reach * lattice.reach) as f32;
        let has_new_traits = self.census.take(bodies, positions);
        let is_kept = self.dealt_for == Some((*lattice, bodies.len()))
            && self.keep(positions, lattice, candidates);
        if !is_kept {
            self.partition.arrange(self.level, positions, lattice);
            self.tiles.deal(&self.partition, lattice);
            self.tiles.place(self.level, positions, lattice);
            self.lists.assign(self.partition.blocks().map(|block| block.len().div_ceil(TILE)));
            self.lists.follow(&self.tiles);
            self.lists.rebuild(self.neighbors, lattice);
            self.dealt_for = Some((*lattice, bodies.len()));
            self.waste = 0.0;
        }
        if has_new_traits || !is_kept {
            self.tiles.weigh(&self.census);
        }
    }

    /// Updates the present tiles, unless dealing anew is needed or would pay.
    fn keep(&mut self, positions: &[Vector<D>], lattice: &Lattice<D>, candidates: usize) -> bool {
        let growth = self.tiles.place(self.level, positions, lattice);
        self.waste += (growth + UNSEEN_WASTE) * candidates as f64 / self.tiles.len() as f64;
        if self.waste > DEALING_COST {
            return false;
        }
        let condition = self.lists.follow(&self.tiles);
        if condition == Condition::Strayed {
            self.lists.rebuild(self.neighbors, lattice);
        }
        condition != Condition::TooWide
    }
}
