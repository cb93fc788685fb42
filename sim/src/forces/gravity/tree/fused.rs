//! Multiplying and adding with one rounding, which is part of the tree's definition.

use fearless_simd::prelude::*;

pub(super) trait Fused<S: Simd> {
    fn mul_add(a: S::f32s, b: S::f32s, c: S::f32s) -> S::f32s;
}

/// It rounds once on every CPU; one without FMA emulates it, slowly.
pub(super) struct Precise;

impl<S: Simd> Fused<S> for Precise {
    #[inline(always)]
    fn mul_add(a: S::f32s, b: S::f32s, c: S::f32s) -> S::f32s {
        a.mul_add_precise(b, c)
    }
}

/// WebAssembly reaches FMA only by an instruction of relaxed SIMD, which a host may round twice.
#[cfg(all(feature = "relaxed-simd", target_feature = "simd128"))]
pub(super) mod relaxed {
    use std::arch::wasm32::{f32x4_extract_lane, f32x4_relaxed_madd, f32x4_splat};
    use std::hint::black_box;

    use fearless_simd::prelude::*;
    use fearless_simd::{WasmSimd128, f32x4};

    pub struct Relaxed;

    impl super::Fused<WasmSimd128> for Relaxed {
        #[inline(always)]
        fn mul_add(
            a: f32x4<WasmSimd128>,
            b: f32x4<WasmSimd128>,
            c: f32x4<WasmSimd128>,
        ) -> f32x4<WasmSimd128> {
            f32x4_relaxed_madd(a.into(), b.into(), c.into()).simd_into(a.simd)
        }
    }

    /// `(1 + 2^-12)^2 - (1 + 2^-11)` is `2^-24` if the product is not rounded, and else 0. A host
    /// must round in the same way each time.
    #[target_feature(enable = "relaxed-simd")]
    pub fn is_fused() -> bool {
        let [a, c] = black_box([1.0 + 1.0 / 4096.0, -1.0 - 1.0 / 2048.0]).map(|it| f32x4_splat(it));
        f32x4_extract_lane::<0>(f32x4_relaxed_madd(a, a, c)) == 1.0 / 16_777_216.0
    }
}
