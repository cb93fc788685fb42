//! Where the star is: the map follows the others relative to it, and the barycentre on its own.

use super::orbits::Orbits;
use crate::math::Vector;
use crate::world::{Motion, World};

/// The barycentre, which falls freely in the field, or a star that is fixed.
#[derive(Clone, Copy)]
pub(super) struct Barycenter<const D: usize>(pub Motion<D>);

impl<const D: usize> Barycenter<D> {
    /// `orbits` are those of the world as it is.
    pub fn of(world: &World<D>, orbits: &Orbits<D>) -> Self {
        let ([position, velocity], star) = (offset(orbits), world.bodies.motion[orbits.star.slot]);
        Self(Motion {
            position: star.position + position,
            velocity: star.velocity + velocity,
            ..star
        })
    }

    pub fn at(&self, world: &World<D>, time: f64) -> Motion<D> {
        self.0.after(time - self.0.time, world.has_field().then_some(world.field))
    }

    /// The star's position and velocity, where `orbits` are those of `time`.
    pub fn star(&self, world: &World<D>, orbits: &Orbits<D>, time: f64) -> [Vector<D>; 2] {
        let ([position, velocity], center) = (offset(orbits), self.at(world, time));
        [center.position - position, center.velocity - velocity]
    }

    /// Stores the bodies in the world, as of `time`.
    pub fn write(&self, orbits: &Orbits<D>, time: f64, world: &mut World<D>) {
        let [position, velocity] = self.star(world, orbits, time);
        let mut write = |slot: usize, position, velocity| {
            let motion = &mut world.bodies.motion[slot];
            (motion.position, motion.velocity, motion.time) = (position, velocity, time);
        };
        write(orbits.star.slot, position, velocity);
        for orbit in orbits.indices().map(|index| orbits.get(index)) {
            write(orbit.slot, position + orbit.position, velocity + orbit.velocity);
        }
        world.time = time;
    }
}

/// The barycentre's position and velocity relative to the star.
fn offset<const D: usize>(orbits: &Orbits<D>) -> [Vector<D>; 2] {
    let (mut total, mut position, mut velocity) = (orbits.star.gm, Vector::ZERO, Vector::ZERO);
    for index in 0..orbits.sources {
        let (orbit, gm) = (orbits.get(index), orbits.gm(index) * orbits.star.recoil);
        total += gm;
        position += orbit.position * gm;
        velocity += orbit.velocity * gm;
    }
    [position / total, velocity / total]
}
