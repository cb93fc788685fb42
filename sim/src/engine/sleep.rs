//! When the sleep rules look at the bodies.

use super::Engine;
use crate::error::Error;
use crate::flight::sleep;
use crate::math::greater;

impl<const D: usize> Engine<D> {
    /// Finds the first check after now. Call when the rules or the steps may have changed.
    pub(super) fn plan_sleep_check(&mut self) {
        let (now, interval) = (self.world.time, self.world.sleep_interval);
        self.next_sleep_check = match self.segment.clock {
            _ if !self.world.has_sleep() || interval == 0.0 => f64::INFINITY,
            Some(clock) => {
                let steps = ((interval / clock.dt).round() as u64).clamp(1, 1 << 52);
                clock.time_after((clock.steps_to(now) / steps + 1) * steps)
            }
            None => greater(((now / interval).floor() + 1.0) * interval, now.next_up()),
        };
    }

    pub(super) fn check_sleep(&mut self) -> Result<(), Error> {
        let Self { world, flight, forces, segment, .. } = self;
        let mut stepped = None;
        if segment.clock.is_some() {
            flight.invalidate_predictions();
            stepped = Some(forces.accelerations(world)?);
        }
        flight.prepare(world);
        let bodies_at = |world: &_, center, radius| flight.bodies_at(world, center, radius);
        for slot in sleep::check(world, stepped, &bodies_at) {
            flight.update(world, slot);
        }
        // Then only an input can wake one.
        let is_frozen =
            stepped.is_none() && world.bodies.iter().all(|(_, body)| body.flags.is_immovable());
        self.plan_sleep_check();
        if is_frozen {
            self.next_sleep_check = f64::INFINITY;
        }
        Ok(())
    }
}
