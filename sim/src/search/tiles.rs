//! Tiles: nearby bodies side by side, as the kernel reads them.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use rayon::prelude::*;

use super::bounds::Bounds;
use super::lattice::{Lattice, low_bits};
use super::partition::Partition;
use crate::math::{greater, lesser};
use crate::world::Bodies;

/// The bodies in a tile: one AVX-512 vector.
pub(crate) const TILE: usize = 16;

/// The row of a lane that holds no body. Such a lane weighs nothing and lies on the first.
pub(crate) const NOBODY: i32 = -1;

const TILES_IN_TASK: usize = 64;

/// One word for each body of a tile.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Column([i32; TILE]);

/// A tile's box, in the low bits of its sites.
#[derive(Clone, Copy)]
pub(crate) struct Corners<const D: usize> {
    pub low: [i32; D],
    pub high: [i32; D],
}

#[derive(Clone, Copy)]
pub(super) struct Region<const D: usize> {
    /// Around its bodies now. It may stick out of a periodic box, so that the tile stays whole.
    pub bounds: Bounds<D>,
    /// The lists hold while the tile stays in here.
    pub leash: Bounds<D>,
    /// About the volume within reach of the tile when it was dealt.
    first_volume: f64,
    first_member: usize,
    count: usize,
}

/// How the tiles have fared.
#[derive(Clone, Copy, Default)]
pub(super) struct Survey {
    /// The sum over the tiles of the relative growth of the volume within their reach.
    pub growth: f64,
    /// Whether a tile has left its leash.
    pub has_strayed: bool,
    heaviest: f64,
}

impl Survey {
    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self {
            growth: self.growth + other.growth,
            has_strayed: self.has_strayed | other.has_strayed,
            heaviest: greater(self.heaviest, other.heaviest),
        }
    }
}

#[derive(Default)]
pub(crate) struct Tiles<const D: usize> {
    columns: Vec<Column>,
    pub corners: Vec<Corners<D>>,
    pub(super) regions: Vec<Region<D>>,
    /// The mass that has weight 1.
    pub heaviest: f64,
}

impl<const D: usize> Tiles<D> {
    // A tile's first D columns are the low bits of its sites.
    /// The column of masses over the heaviest, as the bits of f32.
    pub const WEIGHTS: usize = D;
    pub const SPECIES: usize = D + 1;
    pub const ROWS: usize = D + 2;
    pub const COLUMNS: usize = D + 3;

    pub fn len(&self) -> usize {
        self.regions.len()
    }

    /// The columns of all tiles, one after another.
    #[inline(always)]
    pub fn words(&self) -> &[i32] {
        bytemuck::cast_slice(&self.columns)
    }

    pub(super) fn deal(
        &mut self,
        level: Level,
        partition: &Partition<D>,
        bodies: &Bodies<D>,
        lattice: &Lattice<D>,
    ) {
        self.regions.clear();
        for block in partition.blocks() {
            self.regions.extend(block.clone().step_by(TILE).map(|first_member| Region {
                bounds: Bounds::EMPTY,
                leash: Bounds::EMPTY,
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
                std::array::from_fn(|lane| members.get(lane).map_or(NOBODY, |m| m.row as i32));
            region.bounds = Bounds { low: [0.0; D], high: lattice.period };
        });
        self.refill(level, bodies, lattice);
    }

    /// Reads each tile's bodies from the world.
    pub(super) fn refill(
        &mut self,
        level: Level,
        bodies: &Bodies<D>,
        lattice: &Lattice<D>,
    ) -> Survey {
        let heaviest = greater(f64::MIN_POSITIVE, self.heaviest);
        let survey = (
            self.columns.par_chunks_mut(TILES_IN_TASK * Self::COLUMNS),
            self.regions.par_chunks_mut(TILES_IN_TASK),
            self.corners.par_chunks_mut(TILES_IN_TASK),
        )
            .into_par_iter()
            .map(|(columns, regions, corners)| {
                let filler = Filler { bodies, lattice, heaviest };
                dispatch!(level, simd => filler.fill_all(simd, columns, regions, corners))
            })
            .reduce(Survey::default, Survey::join);
        // The heaviest mass seldom changes, so guessing it saves a pass over the bodies.
        self.heaviest = greater(f64::MIN_POSITIVE, survey.heaviest);
        if self.heaviest == heaviest { survey } else { self.refill(level, bodies, lattice) }
    }
}

struct Filler<'a, const D: usize> {
    bodies: &'a Bodies<D>,
    lattice: &'a Lattice<D>,
    heaviest: f64,
}

impl<const D: usize> Filler<'_, D> {
    #[inline(always)]
    fn fill_all<S: Simd>(
        &self,
        simd: S,
        columns: &mut [Column],
        regions: &mut [Region<D>],
        corners: &mut [Corners<D>],
    ) -> Survey {
        // Reading comes first and does nothing else, so that many cache misses overlap.
        let mut positions = [[[0.0; TILE]; D]; TILES_IN_TASK];
        let mut masses = [[0.0; TILE]; TILES_IN_TASK];
        for (tile, columns) in columns.chunks_exact_mut(Tiles::<D>::COLUMNS).enumerate() {
            let rows = columns[Tiles::<D>::ROWS].0;
            for (lane, row) in rows.into_iter().enumerate() {
                let (motion, traits) =
                    self.bodies.row(if row == NOBODY { rows[0] } else { row } as usize);
                for axis in 0..D {
                    positions[tile][axis][lane] = motion.position[axis];
                }
                masses[tile][lane] = if row == NOBODY { 0.0 } else { traits.mass };
                columns[Tiles::<D>::SPECIES].0[lane] = traits.species.0.into();
            }
        }
        let mut survey = Survey::default();
        for (tile, columns) in columns.chunks_exact_mut(Tiles::<D>::COLUMNS).enumerate() {
            let region = &mut regions[tile];
            self.place(simd, &positions[tile], columns, &mut region.bounds, &mut corners[tile]);
            for lane in 0..TILE {
                let weight = (masses[tile][lane] / self.heaviest) as f32;
                columns[Tiles::<D>::WEIGHTS].0[lane] = weight.to_bits() as i32;
            }
            let (lightest, heaviest) = range(simd, &masses[tile]);
            survey = survey.join(Survey {
                growth: region.growth(self.lattice.reach),
                has_strayed: !region.leash.contains(&region.bounds),
                heaviest: greater(heaviest, -lightest),
            });
        }
        survey
    }

    #[inline(always)]
    fn place<S: Simd>(
        &self,
        simd: S,
        positions: &[[f64; TILE]; D],
        columns: &mut [Column],
        bounds: &mut Bounds<D>,
        corners: &mut Corners<D>,
    ) {
        let center = bounds.center();
        for axis in 0..D {
            let near = lesser(greater(center[axis], 0.0), self.lattice.period[axis]);
            let mut sites = [0.0; TILE];
            for lane in 0..TILE {
                sites[lane] = self.lattice.site_near(axis, positions[axis][lane], near);
                columns[axis].0[lane] = low_bits(sites[lane]);
            }
            (bounds.low[axis], bounds.high[axis]) = range(simd, &sites);
            corners.low[axis] = low_bits(bounds.low[axis]);
            corners.high[axis] = low_bits(bounds.high[axis]);
        }
    }
}

impl<const D: usize> Region<D> {
    /// How much the volume within reach has grown since the first call.
    #[inline(always)]
    fn growth(&mut self, reach: f64) -> f64 {
        let volume: f64 = self.bounds.sides().iter().map(|side| side + 1.6 * reach).product();
        if self.first_volume == 0.0 {
            self.first_volume = volume;
        }
        greater(0.0, volume / self.first_volume - 1.0)
    }
}

#[inline(always)]
fn range<S: Simd>(simd: S, values: &[f64; TILE]) -> (f64, f64) {
    let (a, b) = (f64x8::from_slice(simd, &values[..8]), f64x8::from_slice(simd, &values[8..]));
    (a.min(b).reduce_min(), a.max(b).reduce_max())
}
