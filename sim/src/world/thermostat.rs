//! Andersen's thermostat: each body gets a new Maxwell velocity at the times of a Poisson process.

use super::{Flags, World};
use crate::math::{Key, Purpose, Random, greater};

impl<const D: usize> World<D> {
    pub fn has_thermostat(&self) -> bool {
        self.rules.thermostat.is_some_and(|thermostat| thermostat.rate > 0.0)
    }

    /// Draws when a body next gets a velocity, and returns the rest of that stream. The process has no
    /// memory, so this may be done at any time.
    pub fn draw_thermostat_time(&mut self, slot: usize) -> Option<Random> {
        let rate = self.rules.thermostat.filter(|_| self.has_thermostat())?.rate;
        let id = self.bodies.properties[slot].id.0;
        let key = Key::Body { seed: self.seed, id, count: self.time.to_bits() };
        let mut random = Random::new(key, Purpose::Thermostat);
        let time = self.time - libm::log(1.0 - random.unit()) / rate;
        *self.bodies.thermostat_time_mut(slot) = greater(time, self.time.next_up());
        Some(random)
    }

    /// Gives a body its new velocity, and books the energy.
    pub fn apply_thermostat(&mut self, slot: usize) {
        let (Some(thermostat), Some(mut random)) =
            (self.rules.thermostat, self.draw_thermostat_time(slot))
        else {
            return;
        };
        self.bring_up_to_date(slot);
        let (motion, properties) =
            (&mut self.bodies.motion[slot], &mut self.bodies.properties[slot]);
        let before = motion.velocity.norm_squared();
        motion.velocity = random.normal() * (thermostat.temperature / properties.mass).sqrt();
        properties.flags.set(Flags::RESTING, false);
        self.ledger.dissipated += 0.5 * properties.mass * (before - motion.velocity.norm_squared());
    }

    /// With a thermostat: each body's next time, in id order.
    pub(super) fn store_thermostat(&self, stored: &mut Vec<f64>) {
        let slots = if self.has_thermostat() { self.bodies.rows() } else { &[] };
        stored.extend(slots.iter().map(|&slot| self.bodies.thermostat_time(slot as usize)));
    }

    /// Adopts what [`Self::store_thermostat`] gave, if a run could have stored it, and returns the rest.
    pub(super) fn restore_thermostat<'a>(&mut self, stored: &'a [f64]) -> Option<&'a [f64]> {
        let (times, rest) =
            stored.split_at_checked(self.bodies.len() * usize::from(self.has_thermostat()))?;
        for (row, &time) in times.iter().enumerate() {
            let slot = self.bodies.rows()[row] as usize;
            // The time of a fixed or held body passes unused.
            (time > self.time || self.bodies.properties[slot].flags.is_pinned()).then_some(())?;
            *self.bodies.thermostat_time_mut(slot) = time;
        }
        Some(rest)
    }
}
