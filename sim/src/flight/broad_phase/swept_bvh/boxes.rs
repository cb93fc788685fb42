//! Swept bounding boxes: one box at the start of a step and one at its end.
//!
//! Paths are straight, so boxes that are separated on the same side at both times are so in
//! between. Rounding to `f32` is monotonic, so it never separates boxes that overlap.

use std::array::from_fn;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::machine::BODIES_PER_TASK;
use crate::math::{Vector, greater, lesser};
use crate::world::Motion;

/// The number of children of a node.
pub(super) const FANOUT: usize = 8;

/// Relative padding of a box: far above the round-off and the tolerance of a contact.
const MARGIN: f64 = 1.0 / (1u64 << 36) as f64;

/// By axis, then by time.
#[derive(Clone, Copy)]
pub(super) struct Boxes<const D: usize> {
    low: [[f32; 2]; D],
    high: [[f32; 2]; D],
}

/// One pair of boxes, laid out to be tested against a whole node.
pub(super) struct Splat<S: Simd, const D: usize> {
    low: [f32x16<S>; D],
    high: [f32x16<S>; D],
}

impl<const D: usize> Boxes<D> {
    pub const EMPTY: Self =
        Self { low: [[f32::INFINITY; 2]; D], high: [[f32::NEG_INFINITY; 2]; D] };

    #[inline(always)]
    pub fn around(motion: &Motion<D>, times: [f64; 2], origin: Vector<D>) -> Self {
        let scale =
            motion.radius + motion.position.abs_sum() + motion.velocity.abs_sum() * times[1];
        let reach = motion.radius + MARGIN * scale;
        let centers = times.map(|time| motion.after(time - motion.time, None).position);
        // Finite even after an overflow, so that an empty box overlaps none.
        let most = f64::from(f32::MAX);
        let low =
            |center: f64, origin: f64| lesser(most, greater(-most, center - reach - origin)) as f32;
        let high =
            |center: f64, origin: f64| greater(-most, lesser(most, center + reach - origin)) as f32;
        Self {
            low: from_fn(|axis| from_fn(|time| low(centers[time][axis], origin[axis]))),
            high: from_fn(|axis| from_fn(|time| high(centers[time][axis], origin[axis]))),
        }
    }

    #[inline(always)]
    pub fn union(mut self, other: &Self) -> Self {
        for axis in 0..D {
            for time in 0..2 {
                let (low, high) = (&mut self.low[axis][time], &mut self.high[axis][time]);
                *low = if other.low[axis][time] < *low { other.low[axis][time] } else { *low };
                *high = if other.high[axis][time] > *high { other.high[axis][time] } else { *high };
            }
        }
        self
    }

    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S) -> Splat<S, D> {
        let zero = f32x16::splat(simd, 0.0);
        let mut splat = Splat { low: [zero; D], high: [zero; D] };
        for axis in 0..D {
            splat.low[axis] = f32x16::from_fn(simd, |lane| self.low[axis][lane / FANOUT]);
            splat.high[axis] = f32x16::from_fn(simd, |lane| self.high[axis][lane / FANOUT]);
        }
        splat
    }
}

/// The boxes of up to eight children, with a cache line for each side: all starts, then all ends.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Node<const D: usize> {
    low: [[f32; 2 * FANOUT]; D],
    high: [[f32; 2 * FANOUT]; D],
}

impl<const D: usize> Node<D> {
    const EMPTY: Self =
        Self { low: [[f32::INFINITY; 2 * FANOUT]; D], high: [[f32::NEG_INFINITY; 2 * FANOUT]; D] };

    /// Makes the nodes over `count` children.
    #[inline(always)]
    pub fn fill(nodes: &mut Vec<Self>, count: usize, child: impl Fn(usize) -> Boxes<D> + Sync) {
        nodes.resize(count.div_ceil(FANOUT).max(1), Self::EMPTY);
        let nodes = nodes.par_iter_mut().enumerate().with_min_len(BODIES_PER_TASK / FANOUT);
        nodes.for_each(|(number, node)| {
            for (lane, index) in (FANOUT * number..).take(FANOUT).enumerate() {
                node.set(lane, &if index < count { child(index) } else { Boxes::EMPTY });
            }
        });
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Boxes<D> {
        let side = |sides: &[[f32; 2 * FANOUT]; D]| {
            from_fn(|axis| [sides[axis][lane], sides[axis][FANOUT + lane]])
        };
        Boxes { low: side(&self.low), high: side(&self.high) }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, boxes: &Boxes<D>) {
        for axis in 0..D {
            [self.low[axis][lane], self.low[axis][FANOUT + lane]] = boxes.low[axis];
            [self.high[axis][lane], self.high[axis][FANOUT + lane]] = boxes.high[axis];
        }
    }

    #[inline(always)]
    pub fn bounds(&self) -> Boxes<D> {
        (0..FANOUT).fold(Boxes::EMPTY, |bounds, lane| bounds.union(&self.get(lane)))
    }

    /// A bit for each child that may overlap `other` during the step.
    #[inline(always)]
    pub fn may_overlap<S: Simd>(&self, simd: S, other: &Splat<S, D>) -> u8 {
        let mut apart = 0;
        for axis in 0..D {
            let above = f32x16::load_array_ref(simd, &self.low[axis]).simd_gt(other.high[axis]);
            let below = f32x16::load_array_ref(simd, &self.high[axis]).simd_lt(other.low[axis]);
            for side in [above.to_bitmask(), below.to_bitmask()] {
                apart |= side & side >> FANOUT;
            }
        }
        !apart as u8
    }
}
