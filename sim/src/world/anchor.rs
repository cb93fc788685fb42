//! What the sleep rules remember of a body.

use super::on_demand::Blank;
use crate::math::Vector;

/// The place near which a body has stayed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Anchor<const D: usize> {
    pub position: Vector<D>,
    /// Since when. Infinite before the body's first check.
    pub time: f64,
    /// It has been here at two checks, so sleepers may lean on it.
    pub may_bear: bool,
    /// Of a sleeper: the acceleration under which it fell asleep.
    pub acceleration: Vector<D>,
    /// Of a sleeper: how often it has been hit since the last check.
    pub hits: u32,
}

impl<const D: usize> Blank for Anchor<D> {
    const BLANK: &'static Self = &Self::new(Vector::ZERO, f64::INFINITY);
}

impl<const D: usize> Anchor<D> {
    pub const fn new(position: Vector<D>, time: f64) -> Self {
        Self { position, time, may_bear: false, acceleration: Vector::ZERO, hits: 0 }
    }
}
