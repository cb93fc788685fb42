//! Tiles: nearby bodies side by side, as the kernel reads them.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use rayon::prelude::*;

use super::body_columns::BodyColumns;
use super::bounds::Bounds;
use super::lattice::{Lattice, low_bits};
use super::partition::{Partition, TILE};
use crate::math::{Vector, greater, lesser};

/// The row of a padding lane. It has weight 0 and the position of the first lane.
pub(crate) const NO_ROW: i32 = -1;

const TILES_IN_TASK: usize = 64;

/// One word for each body of a tile.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Column([i32; TILE]);

/// A tile's box, in the low bits of its sites.
#[derive(Clone, Copy)]
pub(super) struct Corners<const D: usize> {
    pub low: [i32; D],
    pub high: [i32; D],
}

impl<const D: usize> Corners<D> {
    #[inline(always)]
    pub fn of(bounds: &Bounds<D>) -> Self {
        let mut corners = Self { low: [0; D], high: [0; D] };
        for axis in 0..D {
            corners.low[axis] = low_bits(bounds.low[axis]);
            corners.high[axis] = low_bits(bounds.high[axis]);
        }
        corners
    }
}

#[derive(Clone, Copy)]
pub(super) struct Region<const D: usize> {
    /// Around its bodies now. It may stick out of a periodic box, so that the tile stays whole.
    pub bounds: Bounds<D>,
    /// About the volume within the cutoff of the tile when it was built.
    first_volume: f64,
    first_member: usize,
    count: usize,
}

#[derive(Default)]
pub(crate) struct Tiles<const D: usize> {
    columns: Vec<Column>,
    pub(super) corners: Vec<Corners<D>>,
    pub(super) regions: Vec<Region<D>>,
}

impl<const D: usize> Tiles<D> {
    // A tile's first D columns are the low bits of its sites.
    /// The column of masses over the heaviest, as the bits of f32.
    pub const WEIGHTS: usize = D;
    pub const SPECIES: usize = D + 1;
    pub const ROWS: usize = D + 2;
    const COLUMNS: usize = D + 3;
    pub const WORDS: usize = Self::COLUMNS * TILE;

    pub fn len(&self) -> usize {
        self.regions.len()
    }

    /// The columns of all tiles, one after another.
    #[inline(always)]
    pub fn words(&self) -> &[i32] {
        bytemuck::cast_slice(&self.columns)
    }

    /// Makes new tiles. They need [`Self::set_properties`] and [`Self::set_positions`].
    pub(super) fn rebuild(&mut self, partition: &Partition<D>, lattice: &Lattice<D>) {
        self.regions.clear();
        for block in partition.blocks() {
            self.regions.extend(block.clone().step_by(TILE).map(|first_member| Region {
                bounds: Bounds::EMPTY,
                first_volume: 0.0,
                first_member,
                count: TILE.min(block.end - first_member),
            }));
        }
        self.columns.resize(self.len() * Self::COLUMNS, Column::zeroed());
        self.corners.resize(self.len(), Corners { low: [0; D], high: [0; D] });
        let tiles = self.columns.par_chunks_mut(Self::COLUMNS).zip(&mut self.regions);
        tiles.with_min_len(TILES_IN_TASK).for_each(|(columns, region)| {
            let members = &partition.members[region.first_member..][..region.count];
            columns[Self::ROWS].0 =
                std::array::from_fn(|lane| members.get(lane).map_or(NO_ROW, |m| m.row as i32));
            region.bounds = Bounds { low: [0.0; D], high: lattice.period };
        });
    }

    /// Sets the weights and the species.
    pub(super) fn set_properties(&mut self, body_columns: &BodyColumns) {
        self.columns.par_chunks_mut(Self::COLUMNS).with_min_len(TILES_IN_TASK).for_each(
            |columns| {
                let rows = columns[Self::ROWS].0.map(|row| usize::try_from(row).ok());
                let weights = rows.map(|row| row.map_or(0.0, |row| body_columns.weight(row)));
                let species = rows.map(|row| row.map_or(0, |row| body_columns.species[row].into()));
                (columns[Self::WEIGHTS].0, columns[Self::SPECIES].0) =
                    (bytemuck::cast(weights), species);
            },
        );
    }

    /// Sets the sites and the boxes. Returns the mean relative growth of the volume within the
    /// cutoff of a tile since it was built.
    pub(super) fn set_positions(
        &mut self,
        level: Level,
        positions: &[Vector<D>],
        lattice: &Lattice<D>,
    ) -> f64 {
        let growth = (
            self.columns.par_chunks_mut(TILES_IN_TASK * Self::COLUMNS),
            self.regions.par_chunks_mut(TILES_IN_TASK),
            self.corners.par_chunks_mut(TILES_IN_TASK),
        )
            .into_par_iter()
            .map(|(columns, regions, corners)| {
                let mut gathered = [[[0.0; TILE]; D]; TILES_IN_TASK];
                Self::gather(positions, columns, &mut gathered);
                let mut growth = 0.0;
                dispatch!(level, simd => for (tile, columns) in columns.chunks_mut(Self::COLUMNS).enumerate() {
                    let region = &mut regions[tile];
                    snap(simd, lattice, &gathered[tile], columns, &mut region.bounds);
                    corners[tile] = Corners::of(&region.bounds);
                    growth += region.growth(lattice.cutoff);
                });
                growth
            })
            // The order of this sum affects only when tiles are rebuilt, which changes no result.
            .reduce(|| 0.0, |a, b| a + b);
        growth / self.len() as f64
    }

    /// A loop that does nothing but read, so that many cache misses overlap.
    fn gather(positions: &[Vector<D>], columns: &[Column], gathered: &mut [[[f64; TILE]; D]]) {
        for (columns, gathered) in columns.chunks_exact(Self::COLUMNS).zip(gathered) {
            let rows = columns[Self::ROWS].0;
            let rows = rows.map(|row| if row == NO_ROW { rows[0] } else { row } as u32);
            for lane in 0..TILE {
                let position = positions[rows[lane] as usize];
                for axis in 0..D {
                    gathered[axis][lane] = position[axis];
                }
            }
        }
    }
}

/// Snaps one tile's positions, to the periodic images nearest to where the tile was.
#[inline(always)]
fn snap<S: Simd, const D: usize>(
    simd: S,
    lattice: &Lattice<D>,
    positions: &[[f64; TILE]; D],
    columns: &mut [Column],
    bounds: &mut Bounds<D>,
) {
    let center = bounds.center();
    for axis in 0..D {
        let near = lesser(greater(center[axis], 0.0), lattice.period[axis]);
        let mut sites = [0.0; TILE];
        for lane in 0..TILE {
            sites[lane] = lattice.site_near(axis, positions[axis][lane], near);
            columns[axis].0[lane] = low_bits(sites[lane]);
        }
        let (a, b) = (f64x8::from_slice(simd, &sites[..8]), f64x8::from_slice(simd, &sites[8..]));
        (bounds.low[axis], bounds.high[axis]) = (a.min(b).reduce_min(), a.max(b).reduce_max());
    }
}

impl<const D: usize> Region<D> {
    /// The relative growth of the volume within the cutoff since the first call.
    #[inline(always)]
    fn growth(&mut self, cutoff: f64) -> f64 {
        let volume: f64 = self.bounds.sides().iter().map(|side| side + 1.6 * cutoff).product();
        if self.first_volume == 0.0 {
            self.first_volume = volume;
        }
        greater(0.0, volume / self.first_volume - 1.0)
    }
}
