//! Random numbers whose stream is fixed by the specification of ChaCha8.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::Vector;

/// The owner of a random stream. Adding a group or an input leaves the streams of the others alone.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Key {
    Group {
        seed: u64,
        number: u64,
    },
    Input {
        seed: u64,
        serial: u64,
    },
    /// `count` tells the draws of one body apart.
    Body {
        seed: u64,
        id: u32,
        count: u64,
    },
}

/// What a stream is for. Changing a group's temperature, say, leaves its positions alone.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Purpose {
    Matrix = 0,
    Sizes = 1,
    Positions = 2,
    Velocities = 3,
    Directions = 4,
    Thermostat = 5,
    ThermalWall = 6,
}

pub(crate) struct Random(ChaCha8Rng);

impl Random {
    pub fn new(key: Key, purpose: Purpose) -> Self {
        let words = match key {
            Key::Group { seed, number } => [seed, purpose as u64, number, 0],
            Key::Input { seed, serial } => [seed, purpose as u64, serial, 1],
            Key::Body { seed, id, count } => [seed, purpose as u64, count, u64::from(id) << 32 | 2],
        };
        let bytes = words.map(u64::to_le_bytes);
        Self(ChaCha8Rng::from_seed(std::array::from_fn(|index| bytes[index / 8][index % 8])))
    }

    /// Uniform on [0, 1), from the top 53 bits of a word.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    #[inline]
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    /// Independent standard normal components, by Marsaglia's polar method.
    pub fn normal<const D: usize>(&mut self) -> Vector<D> {
        let mut vector = Vector::ZERO;
        for pair in vector.0.chunks_mut(2) {
            let point = self.in_ball::<2>();
            let square = point.norm_squared();
            let scaled = point * (-2.0 * libm::log(square) / square).sqrt();
            pair.copy_from_slice(&scaled.0[..pair.len()]);
        }
        vector
    }

    /// Uniform inside the unit ball, and never its centre.
    pub fn in_ball<const D: usize>(&mut self) -> Vector<D> {
        loop {
            let point = Vector::from_fn(|_| self.between(-1.0, 1.0));
            if point.norm_squared() < 1.0 && point != Vector::ZERO {
                return point;
            }
        }
    }

    pub fn direction<const D: usize>(&mut self) -> Vector<D> {
        let point = self.in_ball();
        point / point.norm()
    }

    /// Rayleigh-distributed, with this root mean square.
    pub fn rayleigh(&mut self, rms: f64) -> f64 {
        rms * libm::log(1.0 - self.unit()).abs().sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_zero_key_gives_the_keystream_of_chacha8() {
        let mut random = Random::new(Key::Group { seed: 0, number: 0 }, Purpose::Matrix);
        assert_eq!(
            random.0.next_u64().to_le_bytes(),
            [0x3e, 0, 0xef, 0x2f, 0x89, 0x5f, 0x40, 0xd6]
        );
    }

    #[test]
    fn normal_numbers_have_the_moments_of_a_gaussian() {
        let mut random = Random::new(Key::Input { seed: 1, serial: 0 }, Purpose::Velocities);
        let samples: Vec<f64> = (0..50_000).flat_map(|_| random.normal::<3>().0).collect();
        for (power, moment) in [(1.0, 0.0), (2.0, 1.0), (4.0, 3.0)] {
            let sum: f64 = samples.iter().map(|&x| libm::pow(x, power)).sum();
            assert!((sum / samples.len() as f64 - moment).abs() < 0.02 * power, "power {power}");
        }
    }
}
