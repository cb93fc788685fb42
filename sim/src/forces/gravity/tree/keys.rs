//! Morton order: a body's key interleaves the bits of its coordinates within a cube.

use rayon::prelude::*;

use super::bounds::Bounds;
use super::{BODIES_PER_TASK, Particle};

/// Ten digits of three bits.
const CODE_BITS: u32 = 30;

/// A Morton code in the high bits and a row in the low, so that no two are equal and any sort gives
/// the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u64);

impl Key {
    pub fn of_row(row: u32) -> Self {
        Self(row.into())
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        self.0 as u32 as usize
    }

    /// The shift of the first digit in which the codes differ.
    #[inline(always)]
    pub fn first_difference(self, other: Self) -> Option<u32> {
        ((self.0 ^ other.0) >> 32).checked_ilog2().map(|bit| 32 + bit / 3 * 3)
    }

    #[inline(always)]
    pub fn digit(self, shift: u32) -> usize {
        (self.0 >> shift) as usize & 7
    }
}

/// Gives the keys new codes, within the smallest cube around their bodies, and sorts them.
pub(super) fn sort_in_own_cube<const D: usize>(keys: &mut [Key], particles: &[Particle<D>]) {
    let bounds_of = |keys: &[Key]| Bounds::of(keys.iter().map(|key| particles[key.row()].position));
    if keys.len() <= BODIES_PER_TASK {
        encode(keys, particles, bounds_of(keys));
    } else {
        let parts = keys.par_chunks(BODIES_PER_TASK).map(bounds_of);
        let bounds = parts.reduce(|| Bounds::EMPTY, Bounds::union);
        keys.par_chunks_mut(BODIES_PER_TASK).for_each(|keys| encode(keys, particles, bounds));
    }
    sort(keys);
}

fn encode<const D: usize>(keys: &mut [Key], particles: &[Particle<D>], bounds: Bounds<D>) {
    let bits = CODE_BITS / D as u32;
    let scale = f64::from(1 << bits) / bounds.longest_side();
    let spread = &const { spread_bytes(D) };
    for key in keys {
        let offset = (particles[key.row()].position - bounds.low) * scale;
        let code = (0..D).fold(0, |code, axis| {
            let cell = (offset[axis] as u32).min((1 << bits) - 1) as usize;
            code << 1 | spread[cell & 255] | spread[cell >> 8] << (8 * D)
        });
        *key = Key(code << (32 + CODE_BITS - bits * D as u32) | key.row() as u64);
    }
}

/// Each byte with its bits `stride` apart.
const fn spread_bytes(stride: usize) -> [u64; 256] {
    let mut table = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        table[byte] = table[byte >> 1] << stride | (byte & 1) as u64;
        byte += 1;
    }
    table
}

/// Splits at the median for the threads: the standard sort is twice as fast as rayon's.
fn sort(keys: &mut [Key]) {
    if keys.len() <= BODIES_PER_TASK || rayon::current_num_threads() == 1 {
        keys.sort_unstable();
    } else {
        let (below, _, above) = keys.select_nth_unstable(keys.len() / 2);
        rayon::join(|| sort(below), || sort(above));
    }
}
