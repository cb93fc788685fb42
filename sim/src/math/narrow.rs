//! Vector operations whose usual form is slow in registers of 128 bits, or in WebAssembly.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask32x8, u32x8};

/// WebAssembly's `min` and `max` order zeros and pass NaNs on, which takes x86 eight instructions.
const HAS_SLOW_MIN_MAX: bool = cfg!(target_family = "wasm");

/// The greater in each lane, where `b` is positive and neither is NaN.
#[inline(always)]
pub(crate) fn max_with_positive<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
    if HAS_SLOW_MIN_MAX {
        a.bitcast::<S::i32s>().max(b.bitcast::<S::i32s>()).bitcast()
    } else {
        a.max(b)
    }
}

/// The lesser in each lane, where `b` is not negative and neither is NaN. Of two zeros, either.
#[inline(always)]
pub(crate) fn min_with_positive<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
    if HAS_SLOW_MIN_MAX {
        a.bitcast::<S::i32s>().min(b.bitcast::<S::i32s>()).bitcast()
    } else {
        a.min(b)
    }
}

/// The later in each lane.
#[inline(always)]
pub(crate) fn later<S: Simd>(times: f64x8<S>, time: f64) -> f64x8<S> {
    if HAS_SLOW_MIN_MAX {
        times.simd_gt(time).select(times, f64x8::splat(times.simd, time))
    } else {
        times.max(time)
    }
}

/// Writes the chosen lanes to the start of `kept`, and returns how many they are.
#[inline(always)]
pub(crate) fn compact<S: Simd, V: SimdBase<S>>(
    values: V,
    chosen: V::Mask,
    kept: &mut [V::Element],
) -> usize {
    values.compress(chosen).store_slice(&mut kept[..V::LEN]);
    chosen.to_bitmask().count_ones() as usize
}

/// Like [`compact`]. Across two registers, fearless_simd would move byte by byte.
#[inline(always)]
pub(crate) fn compact_eight<S: Simd>(
    values: u32x8<S>,
    chosen: mask32x8<S>,
    kept: &mut [u32],
) -> usize {
    if S::u32s::LEN >= 8 {
        return compact(values, chosen, kept);
    }
    let simd = values.simd;
    let ((low, high), (low_chosen, high_chosen)) =
        (simd.split_u32x8(values), simd.split_mask32x8(chosen));
    let count = compact(low, low_chosen, kept);
    count + compact(high, high_chosen, &mut kept[count..])
}
