//! Wrapping fixed-point coordinates (*sites*), in a frame that may drift with the bodies.
//!
//! A periodic axis fills the 32 bits exactly, so a wrapping difference is the nearest image. Other
//! axes wrap after millions of units, which at worst makes neighbours of distant bodies.

use std::array::from_fn;

use super::survey::Survey;
use crate::math::{Vector, greater};
use crate::world::{Boundary, ROUNDER, World};

pub(super) type Site<const D: usize> = [u32; D];

/// Coordinates wrap at this value.
pub(super) const COORDINATE_RANGE: f64 = (1u64 << 32) as f64;

/// The least resolution.
const STEPS_PER_UNIT: f64 = 1024.0;

#[derive(Clone, Copy)]
pub(crate) struct Lattice<const D: usize> {
    /// Where site 0 is at the time `epoch`.
    origin: Vector<D>,
    epoch: f64,
    pub drift: Vector<D>,
    steps_per_length: Vector<D>,
    length_per_step: Vector<D>,
    /// A step in the unit, such as a cell, which keeps any scene within the range of `f32`.
    pub step: [f32; D],
}

impl<const D: usize> Lattice<D> {
    /// All of space at one site, which makes every body a neighbour of every other.
    pub const POINT: Self = Self {
        origin: Vector::ZERO,
        epoch: 0.0,
        drift: Vector::ZERO,
        steps_per_length: Vector::ZERO,
        length_per_step: Vector::ZERO,
        step: [0.0; D],
    };

    /// The shortest unit that the steps of every periodic axis resolve.
    pub fn least_unit(boundary: &Boundary<D>) -> f64 {
        boundary.period.0.into_iter().fold(0.0, greater) * STEPS_PER_UNIT / COORDINATE_RANGE
    }

    pub fn new(world: &World<D>, survey: &Survey<D>, unit: f64) -> Self {
        let length_per_step = Vector::from_fn(|axis| match world.boundary.period[axis] {
            0.0 => unit / STEPS_PER_UNIT,
            period => period / COORDINATE_RANGE,
        });
        Self {
            // From too far away, bodies near 0 would lose their precision.
            origin: if survey.low.abs_sum() < 1e9 * unit { survey.low } else { Vector::ZERO },
            epoch: world.time,
            drift: survey.drift,
            steps_per_length: Vector::from_fn(|axis| 1.0 / length_per_step[axis]),
            length_per_step,
            step: from_fn(|axis| (length_per_step[axis] / unit) as f32),
        }
    }

    pub fn is_drifting(&self) -> bool {
        self.drift != Vector::ZERO
    }

    #[inline(always)]
    pub fn site(&self, position: Vector<D>, time: f64) -> Site<D> {
        let offset = position - (self.origin + self.drift * (time - self.epoch));
        from_fn(|axis| (offset[axis] * self.steps_per_length[axis]) as i64 as u32)
    }

    /// The vector from a site to a position near it.
    #[inline(always)]
    pub fn offset(&self, from: Site<D>, to: Vector<D>, time: f64) -> Vector<D> {
        let to = to - (self.origin + self.drift * (time - self.epoch));
        Vector::from_fn(|axis| {
            let steps = to[axis] * self.steps_per_length[axis] - f64::from(from[axis]);
            let wraps = (steps * (1.0 / COORDINATE_RANGE) + ROUNDER) - ROUNDER;
            (steps - wraps * COORDINATE_RANGE) * self.length_per_step[axis]
        })
    }

    /// In the unit. The grid does the same arithmetic, so both agree on a pair.
    #[inline(always)]
    pub fn distance_squared(&self, a: Site<D>, b: Site<D>) -> f32 {
        (0..D).fold(0.0, |sum, axis| {
            let difference = a[axis].wrapping_sub(b[axis]) as i32 as f32 * self.step[axis];
            sum + difference * difference
        })
    }

    /// Stores the bodies in Morton order, at a resolution of about one unit.
    pub fn arrange(&self, world: &mut World<D>) {
        let (now, field) = (world.time, world.has_field().then_some(world.field));
        // Each byte with its bits `D` apart.
        let spread: [u64; 256] =
            from_fn(|byte| (0..8).fold(0, |key, bit| key | (byte as u64 >> bit & 1) << (bit * D)));
        world.bodies.arrange_by(|motion, properties| {
            let acceleration = field.map(|field| properties.flags.constrain(field));
            let site = self.site(motion.after(now - motion.time, acceleration).position, now);
            (0..D).fold(0u64, |key, axis| {
                let [low, high, ..] = ((site[axis] as f32 * self.step[axis]) as u32).to_le_bytes();
                key | (spread[usize::from(low)] | spread[usize::from(high)] << (8 * D)) << axis
            })
        });
    }
}
