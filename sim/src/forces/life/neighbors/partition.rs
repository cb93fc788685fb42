//! Orders the bodies so that each run of 4, 8, 16 and 128 lies close together, by splitting them
//! recursively across their longest side.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::lattice::Lattice;
use crate::math::Vector;

/// The bodies in a tile: one AVX-512 vector.
pub(crate) const TILE: usize = 16;

pub(super) const TILES_IN_BLOCK: usize = 8;

/// The most bodies in a block.
const BLOCK: usize = TILES_IN_BLOCK * TILE;

/// The longest side of a new block in steps, which is 64 radii or more.
pub(super) const WIDEST_BLOCK: f32 = (1 << 29) as f32;

/// Fewer bodies than this are not worth another thread.
const BODIES_IN_TASK: usize = 2048;

#[derive(Clone, Copy)]
pub(super) struct Member<const D: usize> {
    /// Its site, roughly, from an origin that it shares with the rest of its part.
    offset: [f32; D],
    pub row: u32,
}

#[derive(Default)]
pub(super) struct Partition<const D: usize> {
    pub members: Vec<Member<D>>,
    /// By member; set for the first of each block.
    block_lengths: Vec<u8>,
}

impl<const D: usize> Partition<D> {
    pub fn arrange(&mut self, level: Level, positions: &[Vector<D>], lattice: &Lattice<D>) {
        let lanes = dispatch!(level, simd => lane_count(simd));
        let splitter = Splitter { level, lanes, positions, lattice };
        self.members.resize(positions.len(), Member { offset: [0.0; D], row: 0 });
        self.block_lengths.resize(positions.len(), 0);
        self.members.par_chunks_mut(BODIES_IN_TASK).enumerate().for_each(|(task, members)| {
            for (member, row) in members.iter_mut().zip(task * BODIES_IN_TASK..) {
                member.row = row as u32;
            }
            splitter.set_offsets([0.0; D], members);
        });
        splitter.split_into_blocks(&mut self.members, &mut self.block_lengths);
    }

    /// The members of each block.
    pub fn blocks(&self) -> impl Iterator<Item = Range<usize>> {
        let from = |start: usize| Some(start..start + usize::from(*self.block_lengths.get(start)?));
        std::iter::successors(from(0), move |block| from(block.end))
    }
}

fn lane_count<S: Simd>(_: S) -> usize {
    S::f32s::LEN
}

struct Splitter<'a, const D: usize> {
    level: Level,
    /// The kernel takes this many bodies at a time, so shorter runs need no order.
    lanes: usize,
    positions: &'a [Vector<D>],
    lattice: &'a Lattice<D>,
}

impl<const D: usize> Splitter<'_, D> {
    #[inline(always)]
    fn site(&self, member: &Member<D>) -> [f64; D] {
        self.lattice.site(self.positions[member.row as usize])
    }

    fn set_offsets(&self, origin: [f64; D], members: &mut [Member<D>]) {
        dispatch!(self.level, _ => for member in members {
            let site = self.site(member);
            for axis in 0..D {
                member.offset[axis] = (site[axis] - origin[axis]) as f32;
            }
        });
    }

    fn split_into_blocks(&self, members: &mut [Member<D>], lengths: &mut [u8]) {
        let mut extent = Extent::of(members);
        if extent.lacks_precision() {
            self.set_offsets(self.site(&members[0]), members);
            extent = Extent::of(members);
        }
        let axis = extent.longest_axis();
        let split = if members.len() > BLOCK {
            let blocks = members.len().div_ceil(BLOCK);
            let before = (blocks as f32 * extent.split_fraction(blocks)).round() as usize;
            before.clamp(1, blocks - 1) * BLOCK
        } else if extent.sides[axis] > WIDEST_BLOCK {
            let middle = extent.low[axis] + extent.sides[axis] * 0.5;
            members.iter().filter(|member| member.offset[axis] < middle).count()
        } else {
            lengths[0] = members.len() as u8;
            return self.split_into_runs(members);
        };
        let is_large = members.len() > BODIES_IN_TASK;
        let (before, after) = split_along(members, axis, split);
        let (lengths_before, lengths_after) = lengths.split_at_mut(split);
        if is_large {
            rayon::join(
                || self.split_into_blocks(before, lengths_before),
                || self.split_into_blocks(after, lengths_after),
            );
        } else {
            self.split_into_blocks(before, lengths_before);
            self.split_into_blocks(after, lengths_after);
        }
    }

    fn split_into_runs(&self, members: &mut [Member<D>]) {
        if members.len() > self.lanes {
            let (axis, split) =
                (Extent::of(members).longest_axis(), members.len().next_power_of_two() / 2);
            let (before, after) = split_along(members, axis, split);
            self.split_into_runs(before);
            self.split_into_runs(after);
        }
    }
}

/// Puts the `count` lowest along `axis` first.
fn split_along<const D: usize>(
    members: &mut [Member<D>],
    axis: usize,
    count: usize,
) -> (&mut [Member<D>], &mut [Member<D>]) {
    members.select_nth_unstable_by(count, |a, b| a.offset[axis].total_cmp(&b.offset[axis]));
    members.split_at_mut(count)
}

struct Extent<const D: usize> {
    low: [f32; D],
    sides: [f32; D],
}

impl<const D: usize> Extent<D> {
    fn of(members: &[Member<D>]) -> Self {
        let (mut low, mut high) = (members[0].offset, members[0].offset);
        for Member { offset, .. } in members {
            for axis in 0..D {
                low[axis] = if low[axis] < offset[axis] { low[axis] } else { offset[axis] };
                high[axis] = if high[axis] > offset[axis] { high[axis] } else { offset[axis] };
            }
        }
        Self { low, sides: std::array::from_fn(|axis| high[axis] - low[axis]) }
    }

    fn longest_axis(&self) -> usize {
        (1..D).fold(0, |best, axis| if self.sides[axis] > self.sides[best] { axis } else { best })
    }

    /// Whether the part is so far from its origin that f32 no longer tells its members apart.
    fn lacks_precision(&self) -> bool {
        let side = self.sides[self.longest_axis()];
        self.low.iter().any(|low| low.abs() > WIDEST_BLOCK + side * 4096.0)
    }

    /// Where to split so that evenly spread bodies end up in cubes, which have the fewest
    /// neighbours: a part that is three cubes long is split at a third.
    fn split_fraction(&self, blocks: usize) -> f32 {
        let longest = self.sides[self.longest_axis()];
        let fullness: f32 = self.sides.iter().map(|side| side / longest).product();
        let cubes = libm::powf(blocks as f32 / fullness, 1.0 / D as f32).round();
        if (2.0..64.0).contains(&cubes) { (cubes / 2.0).floor() / cubes } else { 0.5 }
    }
}
