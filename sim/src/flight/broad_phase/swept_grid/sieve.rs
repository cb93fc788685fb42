//! The closest approach of straight paths in `f32`, sixteen at a time. It passes every pair that
//! touches, and few others.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i32x16, u32x16};

use crate::flight::broad_phase::lattice::Site;
use crate::world::Slot;

pub(super) const LANES: usize = 16;

/// Paths are compared on this many axes, which leaves a fourth to the cells.
const AXES: usize = 3;
const RADIUS: usize = 2 * AXES;
const START: usize = RADIUS + 1;

/// A ball on a straight path: the bits of its site, its velocity, its radius, and the time at which
/// it is at that site. Lengths are in the lattice's unit, and a window lasts from 0 to 1.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Path([f32; 8]);

impl Path {
    #[inline(always)]
    pub fn new<const D: usize>(site: Site<D>, velocity: [f32; D], radius: f32, start: f32) -> Self {
        let mut numbers = [0.0; 8];
        for axis in 0..D.min(AXES) {
            (numbers[axis], numbers[AXES + axis]) = (f32::from_bits(site[axis]), velocity[axis]);
        }
        (numbers[RADIUS], numbers[START]) = (radius, start);
        Self(numbers)
    }
}

/// Sixteen paths, by number.
#[derive(Clone, Copy)]
pub(super) struct Batch<S: Simd>([f32x16<S>; 8]);

impl<S: Simd> Batch<S> {
    /// Of the first sixteen slots, of which there is at least one. The last fills the other lanes.
    #[inline(always)]
    pub fn gather(simd: S, paths: &[Path], slots: &[Slot]) -> Self {
        let row = |lane: usize| &paths[slots[lane.min(slots.len() - 1)] as usize].0;
        let mut columns = [f32x16::splat(simd, 0.0); 8];
        for pair in 0..8 {
            columns[pair] = f32x8::load_array_ref(simd, row(2 * pair))
                .combine(f32x8::load_array_ref(simd, row(2 * pair + 1)));
        }
        for _ in 0..3 {
            let rows = columns;
            for pair in 0..4 {
                (columns[pair], columns[pair + 4]) =
                    rows[2 * pair].deinterleave(rows[2 * pair + 1]);
            }
        }
        Self(columns)
    }

    /// A bit for each path that may touch `own` within `duration` of its start. Without `IS_LATE`,
    /// all start together. `step` is the lattice's.
    #[inline(always)]
    #[expect(clippy::disallowed_methods, reason = "the margins cover either rounding")]
    pub fn may_touch<const D: usize, const IS_LATE: bool>(
        &self,
        simd: S,
        Path(own): &Path,
        duration: f32,
        step: [f32; D],
    ) -> u32 {
        let (other, zero) = (&self.0, f32x16::splat(simd, 0.0));
        let (mut position, mut velocity) = ([zero; AXES], [zero; AXES]);
        let (mut rate, mut speed_squared) = (zero, f32x16::splat(simd, 1e-30));
        for axis in 0..D.min(AXES) {
            let sites: u32x16<S> = other[axis].bitcast();
            let steps: i32x16<S> = (sites - own[axis].to_bits()).bitcast();
            position[axis] = steps.to_float::<f32x16<S>>() * step[axis];
            if IS_LATE {
                let lag = -other[START] + own[START];
                position[axis] = other[AXES + axis].mul_add(lag, position[axis]);
            }
            velocity[axis] = other[AXES + axis] - own[AXES + axis];
            rate = position[axis].mul_add(velocity[axis], rate);
            speed_squared = velocity[axis].mul_add(velocity[axis], speed_squared);
        }
        let time = (-rate / speed_squared).max(0.0).min(duration);
        let mut miss_squared = zero;
        for axis in 0..D.min(AXES) {
            let miss = velocity[axis].mul_add(time, position[axis]);
            miss_squared = miss.mul_add(miss, miss_squared);
        }
        let distance = other[RADIUS] + own[RADIUS];
        // This way round, NaN passes.
        !miss_squared.simd_gt(distance * distance).to_bitmask() as u32 & 0xffff
    }
}
