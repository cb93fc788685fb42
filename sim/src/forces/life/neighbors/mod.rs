//! The neighbour search for particle life, by cluster pair lists.
//!
//! Bodies are grouped into *tiles* of 16 that lie close together, and tiles into *blocks* of 8. A
//! k-d tree or a grid lists the blocks near each block. Tiles and lists are kept from step to step,
//! and checked against the bodies at every step. No result depends on any of it.

mod body_columns;
mod bounds;
mod cull;
mod grid;
mod kdtree;
mod lattice;
mod lists;
mod partition;
mod tiles;

pub(crate) use body_columns::BodyColumns;
pub(crate) use cull::{NearTiles, TILES_IN_BATCH, Targets};
use fearless_simd::Level;
#[cfg(feature = "gpu")]
pub(crate) use lattice::low_bits;
pub(crate) use lattice::{Lattice, power_of_two};
pub(crate) use partition::TILE;
pub(crate) use tiles::{NO_ROW, Tiles};

use crate::machine::{Machine, Neighbors};
use crate::math::Vector;
use crate::world::Bodies;
use lists::{Block, Lists, Validity};
use partition::Partition;

/// The cost of rebuilding one tile, in units of the kernel's time for one candidate.
const REBUILD_COST: f64 = 800.0;

/// Tiles can mix without growing, as in a shrinking cluster. So this fraction of each step's work
/// is assumed to be waste, on top of what is measured.
const BASE_WASTE: f64 = 0.01;

pub(crate) struct NeighborSearch<const D: usize> {
    level: Level,
    neighbors: Neighbors,
    /// The lattice and the number of bodies that the tiles were built for.
    built_for: Option<(Lattice<D>, usize)>,
    /// The work that fresh tiles would have saved so far, in the unit of [`REBUILD_COST`].
    waste: f64,
    cutoff_squared: f32,
    body_columns: BodyColumns,
    partition: Partition<D>,
    tiles: Tiles<D>,
    lists: Lists<D>,
}

impl<const D: usize> NeighborSearch<D> {
    pub fn new(machine: &Machine) -> Self {
        Self {
            level: machine.level,
            neighbors: machine.neighbors,
            built_for: None,
            waste: 0.0,
            cutoff_squared: 0.0,
            body_columns: BodyColumns::default(),
            partition: Partition::default(),
            tiles: Tiles::default(),
            lists: Lists::default(),
        }
    }

    pub fn heaviest(&self) -> f64 {
        self.body_columns.heaviest
    }

    pub fn tiles(&self) -> &Tiles<D> {
        &self.tiles
    }

    pub fn blocks(&self) -> &[Block<D>] {
        &self.lists.blocks
    }

    /// Brings tiles and lists up to date. `candidates` is how many the kernel tested in the last
    /// step, and `positions` is working memory, by row.
    pub fn update(
        &mut self,
        bodies: &Bodies<D>,
        lattice: &Lattice<D>,
        candidates: usize,
        positions: &mut [Vector<D>],
    ) {
        self.cutoff_squared = (lattice.cutoff * lattice.cutoff) as f32;
        let has_new_properties = self.body_columns.gather(bodies, positions);
        let is_reused = self.built_for == Some((*lattice, bodies.len()))
            && self.try_reuse(positions, lattice, candidates);
        if !is_reused {
            self.partition.arrange(self.level, positions, lattice);
            self.tiles.rebuild(&self.partition, lattice);
            self.tiles.set_positions(self.level, positions, lattice);
            self.lists.assign(self.partition.blocks().map(|block| block.len().div_ceil(TILE)));
            self.lists.refit(&self.tiles);
            self.lists.rebuild(self.neighbors, lattice);
            self.built_for = Some((*lattice, bodies.len()));
            self.waste = 0.0;
        }
        if has_new_properties || !is_reused {
            self.tiles.set_properties(&self.body_columns);
        }
    }

    /// Updates the present tiles. Returns false if a rebuild is needed or would pay.
    fn try_reuse(
        &mut self,
        positions: &[Vector<D>],
        lattice: &Lattice<D>,
        candidates: usize,
    ) -> bool {
        let growth = self.tiles.set_positions(self.level, positions, lattice);
        self.waste += (growth + BASE_WASTE) * candidates as f64 / self.tiles.len() as f64;
        if self.waste > REBUILD_COST {
            return false;
        }
        let validity = self.lists.refit(&self.tiles);
        if validity == Validity::NeedsRebuild {
            self.lists.rebuild(self.neighbors, lattice);
        }
        validity != Validity::TooWide
    }
}
