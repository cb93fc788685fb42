//! Radii that grow, after Lubachevsky and Stillinger.
//!
//! A stored radius is that at the start of the growth, so one factor gives them all and equal bodies
//! stay equal. Inputs and the end of the growth store the present radii.

use super::{World, ball_volume};
use crate::math::{greater, lesser};

/// By dimension from 2, the packing fraction of close-packed equal balls.
pub(crate) const CLOSE_PACKING: [f64; 3] = [0.907, 0.741, 0.617];

/// The share of a periodic box at which a diameter stops the run.
pub(crate) const WIDEST: f64 = 0.999;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Growth {
    pub start: f64,
    /// The share of its stored radius that each body gains in a unit of time.
    pub rate: f64,
    pub end: f64,
    pub window: PressureWindow,
}

/// The events over which the pressure is averaged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PressureWindow {
    pub start: f64,
    /// The ledger's work at which it ends.
    pub last_work: u64,
    /// The ledger's virial at its start, less what walls have added since.
    pub virial: f64,
}

impl<const D: usize> World<D> {
    /// What stored radii are multiplied by at a time.
    #[inline(always)]
    pub fn swelling(&self, time: f64) -> f64 {
        self.growth.as_ref().map_or(1.0, |growth| 1.0 + growth.rate * (time - growth.start))
    }

    #[inline(always)]
    pub fn growth_rate(&self) -> f64 {
        self.growth.as_ref().map_or(0.0, |growth| growth.rate)
    }

    /// Infinite if nothing grows.
    pub fn growth_end(&self) -> f64 {
        self.growth.map_or(f64::INFINITY, |growth| growth.end)
    }

    /// The share of the boundary that the bodies fill now.
    pub fn packing(&self) -> Option<f64> {
        let swelling = self.swelling(self.time);
        let volumes =
            self.bodies.iter().map(|(motion, _)| ball_volume::<D>(motion.radius * swelling));
        Some(volumes.sum::<f64>() / self.boundary.volume()?)
    }

    pub fn largest_radius(&self) -> f64 {
        self.bodies.iter().map(|(motion, _)| motion.radius).fold(0.0, greater)
    }

    pub fn new_pressure_window(&self) -> PressureWindow {
        let events = (10 * self.bodies.len() as u64).max(1000);
        PressureWindow {
            start: self.time,
            last_work: self.ledger.work + events,
            virial: self.ledger.virial,
        }
    }

    /// Stores each body as of now, with its present radius.
    pub fn store_grown_radii(&mut self) {
        let swelling = self.swelling(self.time);
        let Some(growth) = &mut self.growth else { return };
        (growth.start, growth.rate) = (self.time, growth.rate / swelling);
        for row in 0..self.bodies.len() {
            let slot = self.bodies.rows()[row] as usize;
            self.bring_up_to_date(slot);
            self.bodies.motion[slot].radius *= swelling;
        }
    }

    /// Lets the radii grow from now on, until the rules end that. They must be stored as of now.
    pub fn grow_at(&mut self, rate: f64) {
        let window = self.growth.map_or_else(|| self.new_pressure_window(), |growth| growth.window);
        let Some(rules) = self.rules.growth.filter(|_| rate > 0.0) else {
            return self.growth = None;
        };
        let share = rules.until_packing.zip(self.packing()).map(|(target, now)| target / now);
        let last_swelling = lesser(
            share.map_or(f64::INFINITY, |share| libm::pow(share, 1.0 / D as f64)),
            0.5 * WIDEST * self.boundary.shortest_period / self.largest_radius(),
        );
        let end = self.time + (last_swelling - 1.0) / rate;
        self.growth = (end > self.time).then_some(Growth { start: self.time, rate, end, window });
    }

    /// With `[growth]`: 0 if it has ended. Else 1, and the numbers of a [`Growth`] in order.
    pub(super) fn store_growth(&self, stored: &mut Vec<f64>) {
        stored.extend(self.rules.growth.map(|_| f64::from(self.growth.is_some())));
        if let Some(Growth { start, rate, end, window }) = self.growth {
            stored.extend([start, rate, end, window.start, window.last_work as f64, window.virial]);
        }
    }

    /// Adopts what [`Self::store_growth`] gave, if a run could have stored it, and returns the rest.
    pub(super) fn restore_growth<'a>(&mut self, stored: &'a [f64]) -> Option<&'a [f64]> {
        let rest = match (self.rules.growth, stored) {
            (None, rest) | (_, [0.0, rest @ ..]) => return Some(rest),
            (_, rest) => rest,
        };
        let (&[_, start, rate, end, since, last_work, virial], rest) = rest.split_first_chunk()?;
        let is_possible = (0.0..=self.time).contains(&start)
            && rate.is_normal()
            && rate > 0.0
            && end >= self.time;
        let window = PressureWindow { start: since, last_work: last_work as u64, virial };
        self.growth = Some(is_possible.then_some(Growth { start, rate, end, window })?);
        Some(rest)
    }
}
