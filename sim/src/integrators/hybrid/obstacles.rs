//! Which bodies may touch the star, a wall or a zone within a step. It errs towards too many.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::barycenter::Barycenter;
use super::orbits::{Block, Star};
use crate::math::{Vector, WideVector};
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

/// How far each body can move in a step.
#[inline(always)]
pub(super) fn travel<S: Simd, const D: usize>(
    simd: S,
    block: &Block<D>,
    star: Star,
    dt: f64,
) -> f64x8<S> {
    let (speed, inverse) =
        (block.kicked(simd, 0.5 * dt).norm_squared().sqrt(), block.inverse_distance.load(simd));
    let travel = speed * dt + block.mu(simd, star) * (dt * dt) * (inverse * inverse);
    // A pass by the star gains speed that the present acceleration does not show.
    travel.simd_gt(block.distance.load(simd) * 0.5).select(travel * 2.0, travel)
}

impl<'a, const D: usize> Obstacles<'a, D> {
    /// `barycenter` is given if there are walls or zones.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        world: &'a World<D>,
        (sources, star): (&[Block<D>], Star),
        barycenter: Option<&Barycenter<D>>,
        [time, dt]: [f64; 2],
    ) -> Self {
        let star_radius = world.rules.collisions.map(|_| world.bodies.motion[star.slot].radius);
        let Some(barycenter) = barycenter else {
            return Self { world, star, dt, star_radius, star_region: None };
        };
        let mut wobble = f64x8::splat(simd, 0.0);
        for block in sources {
            let moment =
                block.gm.load(simd) * (block.distance.load(simd) + travel(simd, block, star, dt));
            wobble = moment.simd_gt(0.0).select(wobble + moment, wobble);
        }
        let center = barycenter.at(world, time);
        let drift = (center.velocity.abs_sum() + world.field.abs_sum() * dt) * dt;
        // A sum over eight lanes is the same at every level.
        let slack = drift + wobble.reduce_sum() * star.recoil / star.gm;
        Self { world, star, dt, star_radius, star_region: Some((center.position, slack)) }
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
        let velocity = block.kicked(simd, 0.5 * self.dt);
        let (distance, inverse) = (block.distance.load(simd), block.inverse_distance.load(simd));
        let mu = block.mu(simd, self.star);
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
        let travel = travel(simd, block, self.star, self.dt);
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
