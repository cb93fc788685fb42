//! Boxes around sites.

use std::array::from_fn;

use crate::math::{greater, lesser};

#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds<const D: usize> {
    pub low: [f64; D],
    pub high: [f64; D],
}

impl<const D: usize> Bounds<D> {
    pub const EMPTY: Self = Self { low: [f64::INFINITY; D], high: [f64::NEG_INFINITY; D] };

    pub fn union(self, other: Self) -> Self {
        Self {
            low: from_fn(|axis| lesser(self.low[axis], other.low[axis])),
            high: from_fn(|axis| greater(self.high[axis], other.high[axis])),
        }
    }

    pub fn widened(self, margin: f64) -> Self {
        Self { low: self.low.map(|low| low - margin), high: self.high.map(|high| high + margin) }
    }

    pub fn shifted(self, shift: [f64; D]) -> Self {
        Self {
            low: from_fn(|axis| self.low[axis] + shift[axis]),
            high: from_fn(|axis| self.high[axis] + shift[axis]),
        }
    }

    #[inline(always)]
    pub fn center(&self) -> [f64; D] {
        from_fn(|axis| (self.low[axis] + self.high[axis]) * 0.5)
    }

    #[inline(always)]
    pub fn sides(&self) -> [f64; D] {
        from_fn(|axis| self.high[axis] - self.low[axis])
    }

    /// How far the box reaches from its centre along each axis. Far from the origin, the centre is
    /// rounded and so not in the middle.
    pub fn half_sides(&self) -> [f64; D] {
        let center = self.center();
        from_fn(|axis| greater(center[axis] - self.low[axis], self.high[axis] - center[axis]))
    }

    #[inline(always)]
    pub fn contains(&self, other: &Self) -> bool {
        (0..D).all(|axis| self.low[axis] <= other.low[axis] && other.high[axis] <= self.high[axis])
    }

    #[inline(always)]
    pub fn is_within(&self, distance: f64, other: &Self) -> bool {
        let mut squared = 0.0;
        for axis in 0..D {
            let gap = greater(self.low[axis] - other.high[axis], other.low[axis] - self.high[axis]);
            squared += greater(0.0, gap) * greater(0.0, gap);
        }
        squared <= distance * distance
    }
}
