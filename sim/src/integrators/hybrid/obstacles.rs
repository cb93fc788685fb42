//! Which bodies may touch the star, a wall or a zone within a step. It errs towards too many.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::barycenter::Barycenter;
use super::orbits::{Block, Orbits, Star};
use crate::math::{LANES, Vector, WideVector};
use crate::world::World;

/// What bodies can touch in the step that starts now.
pub(super) struct Obstacles<'a, const D: usize> {
    world: &'a World<D>,
    star: Star,
    dt: f64,
    /// With `[collisions]`.
    star_radius: Option<f64>,
    /// With walls or zones: the centre and the radius of a ball that the star's centre stays in.
    star_region: Option<(Vector<D>, f64)>,
}

/// How far a body at `distance` from the star can move in a step, where `straight` is its speed
/// times the step, and `bend` its acceleration times the step squared.
pub(super) fn travel(distance: f64, straight: f64, bend: f64) -> f64 {
    // A pass by the star gains speed that the present acceleration does not show.
    (straight + bend) * if straight + bend > 0.5 * distance { 2.0 } else { 1.0 }
}

/// The [`travel`] of the body with this index.
pub(super) fn travel_of<const D: usize>(orbits: &Orbits<D>, index: usize, dt: f64) -> f64 {
    let orbit = orbits.get(index);
    let distance = orbits.blocks[index / LANES].distance.0[index % LANES];
    let mu = orbits.gm(index) * orbits.star.recoil + orbits.star.gm;
    let speed = (orbit.velocity + orbit.perturbation * (0.5 * dt)).norm();
    travel(distance, speed * dt, mu * dt * dt / (distance * distance))
}

impl<'a, const D: usize> Obstacles<'a, D> {
    #[inline(always)]
    pub fn new(
        world: &'a World<D>,
        orbits: &Orbits<D>,
        barycenter: Option<&Barycenter<D>>,
        [time, dt]: [f64; 2],
    ) -> Self {
        let star = orbits.star;
        let star_radius = world.rules.collisions.map(|_| world.bodies.motion[star.slot].radius);
        let star_region = barycenter.map(|barycenter| {
            let center = barycenter.at(world, time);
            let mut wobble = 0.0;
            for index in 0..orbits.sources {
                let distance = orbits.blocks[index / LANES].distance.0[index % LANES];
                wobble += orbits.gm(index) * (distance + travel_of(orbits, index, dt));
            }
            let drift = (center.velocity.norm() + world.field.norm() * dt) * dt;
            (center.position, drift + wobble * star.recoil / star.gm)
        });
        Self { world, star, dt, star_radius, star_region }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.star_radius.is_none() && self.star_region.is_none()
    }

    /// Whether the star itself may touch a wall or a zone.
    #[inline(always)]
    pub fn may_reach_star<S: Simd>(&self, simd: S) -> bool {
        let radius = self.world.bodies.motion[self.star.slot].radius;
        self.star.recoil > 0.0
            && self.near_walls_or_zones(
                simd,
                WideVector::splat(simd, Vector::ZERO),
                f64x8::splat(simd, radius),
            ) != 0
    }

    /// A bit for each lane that may touch one.
    #[inline(always)]
    pub fn near<S: Simd>(&self, simd: S, block: &Block<D>) -> u8 {
        let position = block.position.load(simd);
        let velocity = block.velocity.load(simd) + block.perturbation.load(simd) * (0.5 * self.dt);
        let (distance, inverse) = (block.distance.load(simd), block.inverse_distance.load(simd));
        let mu = block.gm.load(simd) * self.star.recoil + self.star.gm;
        let speed_squared = velocity.norm_squared();

        let mut star_lanes = 0;
        // Twice the contact distance, since joining a group changes the kick.
        let size = (block.radius.load(simd) + self.star_radius.unwrap_or(0.0)) * 2.0;
        if self.star_radius.is_some() {
            let (eta, beta) = (position.dot(velocity), mu * inverse * 2.0 - speed_squared);
            let momentum_squared = distance * distance * speed_squared - eta * eta;
            let reaches = (size * (mu * 2.0 - beta * size)).simd_gt(momentum_squared);
            star_lanes =
                (size.simd_gt(0.0) & (reaches | distance.simd_lt(size))).to_bitmask() as u8;
        }
        if star_lanes == 0 && self.star_region.is_none() {
            return 0;
        }
        let travel =
            speed_squared.sqrt() * self.dt + mu * (self.dt * self.dt) * (inverse * inverse);
        let travel = travel.simd_gt(distance * 0.5).select(travel * 2.0, travel);
        star_lanes &= distance.simd_lt(size + travel).to_bitmask() as u8;
        star_lanes | self.near_walls_or_zones(simd, position, travel + block.radius.load(simd))
    }

    #[inline(always)]
    fn near_walls_or_zones<S: Simd>(
        &self,
        simd: S,
        position: WideVector<S, D>,
        reach: f64x8<S>,
    ) -> u8 {
        let Some((center, slack)) = self.star_region else { return 0 };
        let (boundary, reach) = (&self.world.boundary, reach + slack);
        let position = position + WideVector::splat(simd, center);
        let mut lanes = 0;
        if let Some(sphere) = boundary.sphere.filter(|_| boundary.walls[0].is_solid()) {
            let square = (position - WideVector::splat(simd, boundary.center)).norm_squared();
            let room = -reach + sphere;
            lanes |= square.simd_gt(room * room.abs()).to_bitmask();
        } else {
            for axis in (0..D).filter(|&axis| boundary.walls[axis].is_solid()) {
                lanes |= (position.0[axis] - reach).simd_lt(boundary.low[axis]).to_bitmask();
                lanes |= (position.0[axis] + reach).simd_gt(boundary.high[axis]).to_bitmask();
            }
        }
        for zone in &self.world.rules.zones {
            let offset = position - WideVector::splat(simd, Vector::from_slice(&zone.position));
            let size = reach + zone.radius;
            lanes |= offset.norm_squared().simd_lt(size * size).to_bitmask();
        }
        lanes as u8
    }
}
