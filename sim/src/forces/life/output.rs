//! Lets threads write accelerations by row, in any order.
//!
//! The rows of a tile are scattered, so the slice cannot be split between threads, and a copy in
//! tile order would cost 28 bytes a body and a pass over them.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::math::Vector;
use crate::prefetch::prefetch;

#[derive(Clone, Copy)]
pub(super) struct Output<'a, const D: usize>(&'a [[AtomicU64; D]]);

impl<'a, const D: usize> Output<'a, D> {
    #[allow(unsafe_code, reason = "AtomicU64::from_mut_slice is not stable")]
    pub fn new(accelerations: &'a mut [Vector<D>]) -> Self {
        const { assert!(align_of::<f64>() == align_of::<AtomicU64>()) };
        let (start, rows) = (accelerations.as_mut_ptr(), accelerations.len());
        // SAFETY: `Vector<D>` is a transparent `[f64; D]`, which has the size and alignment of
        // `[AtomicU64; D]`; any bits are valid in both; and the borrow is exclusive for `'a`.
        Self(unsafe { std::slice::from_raw_parts(start.cast(), rows) })
    }

    #[inline(always)]
    pub fn prefetch(self, row: usize) {
        prefetch(&self.0[row][0]);
        prefetch(&self.0[row][D - 1]);
    }

    #[inline(always)]
    pub fn set(self, row: usize, acceleration: Vector<D>) {
        for axis in 0..D {
            self.0[row][axis].store(acceleration[axis].to_bits(), Ordering::Relaxed);
        }
    }
}
