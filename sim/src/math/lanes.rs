//! Eight numbers, or eight vectors, that one instruction works on. Every machine has all eight, so
//! no result depends on the width of its registers.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::vector::Vector;

pub(crate) const LANES: usize = 8;

/// Eight numbers in memory.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Lanes(pub [f64; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, values: f64x8<S>) {
        values.store_array(&mut self.0);
    }
}

/// Eight vectors in memory, by axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VectorLanes<const D: usize>(pub [Lanes; D]);

impl<const D: usize> VectorLanes<D> {
    pub const NAN: Self = Self([Lanes([f64::NAN; LANES]); D]);

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vector<D> {
        Vector::from_fn(|axis| self.0[axis].0[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vector<D>) {
        for axis in 0..D {
            self.0[axis].0[lane] = vector[axis];
        }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> WideVector<S, D> {
        let mut wide = WideVector::splat(simd, Vector::ZERO);
        for axis in 0..D {
            wide.0[axis] = self.0[axis].load(simd);
        }
        wide
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, wide: WideVector<S, D>) {
        for axis in 0..D {
            self.0[axis].store(wide.0[axis]);
        }
    }
}

/// Eight vectors in registers. Each lane has the arithmetic of a [`Vector`].
#[derive(Clone, Copy)]
pub(crate) struct WideVector<S: Simd, const D: usize>(pub [f64x8<S>; D]);

impl<S: Simd, const D: usize> WideVector<S, D> {
    #[inline(always)]
    pub fn splat(simd: S, vector: Vector<D>) -> Self {
        let mut axes = [f64x8::splat(simd, 0.0); D];
        for axis in 0..D {
            axes[axis] = f64x8::splat(simd, vector[axis]);
        }
        Self(axes)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f64x8<S> {
        let mut sum = self.0[0] * other.0[0];
        for axis in 1..D {
            sum += self.0[axis] * other.0[axis];
        }
        sum
    }

    #[inline(always)]
    pub fn norm_squared(self) -> f64x8<S> {
        self.dot(self)
    }

    /// Itself in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn or(mut self, mask: fearless_simd::mask64x8<S>, other: Self) -> Self {
        for axis in 0..D {
            self.0[axis] = mask.select(self.0[axis], other.0[axis]);
        }
        self
    }
}

impl<S: Simd, const D: usize> std::ops::Add for WideVector<S, D> {
    type Output = Self;

    #[inline(always)]
    fn add(mut self, other: Self) -> Self {
        for axis in 0..D {
            self.0[axis] += other.0[axis];
        }
        self
    }
}

impl<S: Simd, const D: usize> std::ops::Sub for WideVector<S, D> {
    type Output = Self;

    #[inline(always)]
    fn sub(mut self, other: Self) -> Self {
        for axis in 0..D {
            self.0[axis] -= other.0[axis];
        }
        self
    }
}

impl<S: Simd, const D: usize, F: Copy> std::ops::Mul<F> for WideVector<S, D>
where
    f64x8<S>: std::ops::MulAssign<F>,
{
    type Output = Self;

    #[inline(always)]
    fn mul(mut self, factor: F) -> Self {
        for axis in 0..D {
            self.0[axis] *= factor;
        }
        self
    }
}
