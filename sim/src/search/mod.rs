//! The neighbour search for particle life.
//!
//! Bodies are dealt into *tiles* of 16 that lie close together, and tiles into *blocks* of 8. A k-d
//! tree or a grid lists the tiles near each block. Tiles and lists are kept from step to step, and
//! checked against the bodies at every step. No result depends on any of it.

mod bounds;
mod grid;
mod kdtree;
mod lattice;
mod lists;
mod partition;
mod tiles;

use fearless_simd::Level;
pub(crate) use lattice::{Lattice, low_bits, power_of_two};
pub(crate) use lists::Block;
pub(crate) use tiles::{NOBODY, TILE, Tiles};

use crate::machine::{Machine, Neighbors};
use crate::world::Bodies;
use lists::Lists;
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
            partition: Partition::default(),
            tiles: Tiles::default(),
            lists: Lists::default(),
        }
    }

    pub fn tiles(&self) -> &Tiles<D> {
        &self.tiles
    }

    pub fn blocks(&self) -> &[Block<D>] {
        self.lists.blocks()
    }

    /// Brings tiles and lists up to date. `candidates` is how many the kernel met at the last step.
    pub fn update(&mut self, bodies: &Bodies<D>, lattice: &Lattice<D>, candidates: usize) {
        if self.dealt_for != Some((*lattice, bodies.len()))
            || !self.keep(bodies, lattice, candidates)
        {
            self.partition.arrange(self.level, bodies, lattice);
            self.tiles.deal(self.level, &self.partition, bodies, lattice);
            self.lists.assign(self.partition.blocks().map(|block| block.len().div_ceil(TILE)));
            self.lists.rebuild(self.neighbors, &mut self.tiles, lattice);
            self.dealt_for = Some((*lattice, bodies.len()));
            self.waste = 0.0;
        }
    }

    /// Updates the present tiles, unless dealing anew is needed or would pay.
    fn keep(&mut self, bodies: &Bodies<D>, lattice: &Lattice<D>, candidates: usize) -> bool {
        let survey = self.tiles.refill(self.level, bodies, lattice);
        let tiles = self.tiles.len() as f64;
        self.waste += (survey.growth / tiles + UNSEEN_WASTE) * candidates as f64 / tiles;
        if self.waste > DEALING_COST {
            return false;
        }
        if survey.has_strayed {
            if !self.lists.are_blocks_narrow(&self.tiles) {
                return false;
            }
            self.lists.rebuild(self.neighbors, &mut self.tiles, lattice);
        }
        true
    }
}
