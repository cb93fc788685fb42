//! Boxes around points.

use crate::math::{Vector, greater, lesser};

#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds<const D: usize> {
    pub low: Vector<D>,
    pub high: Vector<D>,
}

impl<const D: usize> Bounds<D> {
    pub const EMPTY: Self =
        Self { low: Vector([f64::INFINITY; D]), high: Vector([f64::NEG_INFINITY; D]) };

    #[inline(always)]
    pub fn of(points: impl Iterator<Item = Vector<D>>) -> Self {
        points.fold(Self::EMPTY, |bounds, point| bounds.union(Self { low: point, high: point }))
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self {
            low: Vector::from_fn(|axis| lesser(self.low[axis], other.low[axis])),
            high: Vector::from_fn(|axis| greater(self.high[axis], other.high[axis])),
        }
    }

    #[inline(always)]
    pub fn size(self) -> Vector<D> {
        self.high - self.low
    }

    #[inline(always)]
    pub fn longest_side(self) -> f64 {
        self.size().0.into_iter().fold(0.0, greater)
    }

    /// From a point inside to the corner that is farthest from it.
    #[inline(always)]
    pub fn to_farthest_corner(self, point: Vector<D>) -> Vector<D> {
        Vector::from_fn(|axis| greater(self.high[axis] - point[axis], point[axis] - self.low[axis]))
    }
}
