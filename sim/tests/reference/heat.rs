//! The thermostat and thermal walls.

use super::geometry::greater;
use super::random::{Key, Purpose, Random};
use super::vector::Vector;
use super::{Body, Reference};

impl<const D: usize> Reference<D> {
    fn thermostat_stream(&self, body: &Body<D>) -> Random {
        let key = Key::Body { seed: self.seed, id: body.id.0, count: self.time.to_bits() };
        Random::new(key, Purpose::Thermostat)
    }

    /// With the time of its next new velocity drawn now.
    pub(super) fn with_thermostat_time(&self, body: Body<D>) -> Body<D> {
        let rate = self.rules.thermostat.map_or(0.0, |thermostat| thermostat.rate);
        let wait = -libm::log(1.0 - self.thermostat_stream(&body).unit()) / rate;
        Body { thermostat_time: greater(self.time + wait, self.time.next_up()), ..body }
    }

    pub(super) fn apply_thermostat(&mut self, i: usize) {
        let body = self.wrapped(self.at(&self.bodies[i], self.time));
        let mut random = self.thermostat_stream(&body);
        random.unit();
        let temperature = self.rules.thermostat.expect("it gave a time").temperature;
        let velocity = random.normal() * (temperature / body.mass).sqrt();
        self.bodies[i] = self.with_thermostat_time(Body { velocity, ..body.lifted() });
    }

    pub(super) fn thermal_velocity(
        &self,
        body: &Body<D>,
        normal: Vector<D>,
        temperature: f64,
    ) -> Vector<D> {
        let key = Key::Body { seed: self.seed, id: body.id.0, count: body.bounces };
        let mut random = Random::new(key, Purpose::ThermalWall);
        let (any, outward) = (random.normal(), random.rayleigh(std::f64::consts::SQRT_2));
        (any + normal * (outward - any.dot(normal))) * (temperature / body.mass).sqrt()
    }
}
