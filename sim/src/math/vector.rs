//! Vectors whose sums run over the axes in order, with no fused operations.

use std::array::from_fn;
use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, Neg, Sub, SubAssign};

use reprise_formats::snapshot::Point;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub(crate) struct Vector<const D: usize>(pub [f64; D]);

impl<const D: usize> Vector<D> {
    pub const ZERO: Self = Self([0.0; D]);

    #[inline(always)]
    pub fn from_fn(component: impl FnMut(usize) -> f64) -> Self {
        Self(from_fn(component))
    }

    /// The first `D` numbers of a slice or a [`Point`].
    #[inline(always)]
    pub fn from_slice(components: &[f64]) -> Self {
        Self::from_fn(|axis| components[axis])
    }

    pub fn to_point(self) -> Point {
        from_fn(|axis| if axis < D { self[axis] } else { 0.0 })
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f64 {
        (1..D).fold(self[0] * other[0], |sum, axis| sum + self[axis] * other[axis])
    }

    /// Of vectors in three dimensions.
    pub fn cross(self, other: Self) -> Self {
        Self::from_fn(|axis| {
            let (next, last) = ((axis + 1) % D, (axis + 2) % D);
            self[next] * other[last] - self[last] * other[next]
        })
    }

    #[inline(always)]
    pub fn norm_squared(self) -> f64 {
        self.dot(self)
    }

    #[inline(always)]
    pub fn norm(self) -> f64 {
        self.norm_squared().sqrt()
    }

    /// The sum of the absolute components.
    #[inline(always)]
    pub fn abs_sum(self) -> f64 {
        (1..D).fold(self[0].abs(), |sum, axis| sum + self[axis].abs())
    }

    #[inline(always)]
    pub fn is_finite(self) -> bool {
        self.0.iter().all(|component| component.is_finite())
    }
}

impl<const D: usize> Index<usize> for Vector<D> {
    type Output = f64;

    #[inline(always)]
    fn index(&self, axis: usize) -> &f64 {
        &self.0[axis]
    }
}

impl<const D: usize> IndexMut<usize> for Vector<D> {
    #[inline(always)]
    fn index_mut(&mut self, axis: usize) -> &mut f64 {
        &mut self.0[axis]
    }
}

impl<const D: usize> Add for Vector<D> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::from_fn(|axis| self[axis] + other[axis])
    }
}

impl<const D: usize> Sub for Vector<D> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::from_fn(|axis| self[axis] - other[axis])
    }
}

impl<const D: usize> Neg for Vector<D> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::from_fn(|axis| -self[axis])
    }
}

impl<const D: usize> Mul<f64> for Vector<D> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self::from_fn(|axis| self[axis] * factor)
    }
}

impl<const D: usize> Div<f64> for Vector<D> {
    type Output = Self;

    #[inline(always)]
    fn div(self, divisor: f64) -> Self {
        Self::from_fn(|axis| self[axis] / divisor)
    }
}

impl<const D: usize> AddAssign for Vector<D> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<const D: usize> SubAssign for Vector<D> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
