//! A motion as one cache line of numbers. Field by field, the compiler makes four loads of it.
#![allow(unsafe_code)]

use super::Motion;

impl<const D: usize> Motion<D> {
    /// The first eight numbers in memory order, if there are that many.
    #[inline(always)]
    pub fn first_cache_line(&self) -> Option<&[f64; 8]> {
        // SAFETY: `repr(C)` lays out `2 D + 2` numbers from the start, with no padding between
        // them.
        (2 * D + 2 >= 8).then(|| unsafe { &*std::ptr::from_ref(self).cast() })
    }
}
