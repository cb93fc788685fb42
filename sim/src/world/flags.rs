//! What is special about a body, as bits.

use crate::math::Vector;

/// The low byte is the one that checkpoints store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flags(pub u16);

impl Flags {
    pub const FIXED: Self = Self(1);
    pub const HELD: Self = Self(1 << 1);
    /// Its last event was with a body, so it may not come to rest at the next wall.
    pub const STRUCK: Self = Self(1 << 2);
    /// Its slot is waiting to be reclaimed.
    pub const REMOVED: Self = Self(1 << 3);
    /// It lies on any wall: a bit for each axis of the boundary, or else [`Self::SLIDING`].
    pub const RESTING: Self = Self(0xf0 | Self::SLIDING.0);
    pub const ASLEEP: Self = Self(1 << 8);
    /// In a domain: a copy of a body that another domain owns.
    pub const GHOST: Self = Self(1 << 9);
    /// It lies on a `[[wall]]`, and has a [`Slide`](super::Slide).
    pub const SLIDING: Self = Self(1 << 10);
    pub const IMMOVABLE: Self = Self(Self::FIXED.0 | Self::HELD.0 | Self::ASLEEP.0);
    /// It has no events of its own.
    pub const INERT: Self = Self(Self::IMMOVABLE.0 | Self::REMOVED.0);
    pub const INERT_OR_RESTING: Self = Self(Self::INERT.0 | Self::RESTING.0);

    pub fn resting_on(axis: usize) -> Self {
        Self(0x10 << axis)
    }

    /// Whether any of these flags is set.
    #[inline(always)]
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    #[inline(always)]
    pub fn set(&mut self, flags: Self, on: bool) {
        self.0 = if on { self.0 | flags.0 } else { self.0 & !flags.0 };
    }

    /// Fixed, held or asleep: infinite inertia, zero velocity, and no kicks.
    #[inline(always)]
    pub fn is_immovable(self) -> bool {
        self.has(Self::IMMOVABLE)
    }

    /// Fixed or held, so that no contact can set it moving.
    #[inline(always)]
    pub fn is_pinned(self) -> bool {
        self.has(Self(Self::FIXED.0 | Self::HELD.0))
    }

    /// An acceleration with zeros along the axes on which the body rests on the boundary, or along all of
    /// them if it is immovable.
    #[inline(always)]
    pub fn constrain<const D: usize>(self, acceleration: Vector<D>) -> Vector<D> {
        let is_constrained = |axis| self.is_immovable() || self.has(Self::resting_on(axis));
        Vector::from_fn(|axis| if is_constrained(axis) { 0.0 } else { acceleration[axis] })
    }
}
