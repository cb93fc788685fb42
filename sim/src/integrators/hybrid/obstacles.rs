//! Which bodies may touch the star, a wall or a zone within a step. It errs towards too many.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

use super::barycenter::Barycenter;
use super::orbits::{Block, Star};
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
        let (zero, radius) =
            (f64x8::splat(simd, 0.0), self.world.bodies.motion[self.star.slot].radius);
        let position = WideVector::splat(simd, Vector::ZERO);
        let star = Reach { position, size: zero + radius, travel: zero, orbit: None };
        self.star.recoil > 0.0 && self.near_walls_or_zones(simd, star) != 0
    }

    /// A bit for each lane that may touch one.
    #[inline(always)]
    pub fn near<S: Simd>(&self, simd: S, block: &Block<D>) -> u8 {
        let (position, velocity) = (block.position.load(simd), block.kicked(simd, 0.5 * self.dt));
        let (distance, inverse) = (block.distance.load(simd), block.inverse_distance.load(simd));
        let (twice_mu, radius) = (block.mu(simd, self.star) * 2.0, block.radius.load(simd));
        let (speed_squared, eta) = (velocity.norm_squared(), position.dot(velocity));
        let conic = Conic {
            distance,
            twice_mu,
            beta: twice_mu * inverse - speed_squared,
            momentum_squared: distance * distance * speed_squared - eta * eta,
        };
        // Twice the contact distance, since leaving a group changes the kick.
        let contact = (radius + self.star_radius.unwrap_or(0.0)) * 2.0;
        let mut lanes = 0;
        if self.star_radius.is_some() {
            lanes = contact.simd_gt(0.0).to_bitmask() as u8 & conic.comes_within(contact);
        }
        if lanes == 0 && self.star_region.is_none() {
            return 0;
        }
        let travel = travel(simd, block, self.star, self.dt);
        lanes &= distance.simd_lt(contact + travel).to_bitmask() as u8;
        // That change is a few hundredths of the star's pull, so it moves a body by far less than this.
        let margin = twice_mu * (self.dt * self.dt / 16.0) * (inverse * inverse);
        let reach = Reach { position, size: radius + margin, travel, orbit: Some(conic) };
        lanes | self.near_walls_or_zones(simd, reach)
    }

    #[inline(always)]
    fn near_walls_or_zones<S: Simd>(&self, simd: S, body: Reach<S, D>) -> u8 {
        let Some((center, slack)) = self.star_region else { return 0 };
        let (boundary, size) = (&self.world.boundary, body.size + slack);
        let (position, reach) =
            (body.position + WideVector::splat(simd, center), size + body.travel);
        let mut lanes = 0;
        if let Some(sphere) = boundary.sphere.filter(|_| boundary.walls[0].is_solid()) {
            let square = (position - WideVector::splat(simd, boundary.center)).norm_squared();
            let room = -reach + sphere;
            lanes = square.simd_gt(room * room.abs()).to_bitmask() as u8;
            if let Some(orbit) = body.orbit.filter(|_| lanes != 0) {
                lanes &= orbit.goes_beyond(-size + (sphere - (center - boundary.center).norm()));
            }
        } else {
            for axis in (0..D).filter(|&axis| boundary.walls[axis].is_solid()) {
                let is_below = (position.0[axis] - reach).simd_lt(boundary.low[axis]);
                lanes |= (is_below | (position.0[axis] + reach).simd_gt(boundary.high[axis]))
                    .to_bitmask() as u8;
            }
        }
        if !self.world.walls.is_empty() {
            let (walls, reach) = (&self.world.walls, reach.to_array());
            let places = position.0.map(|axis| axis.to_array());
            for lane in 0..LANES {
                let place = Vector::from_fn(|axis| places[axis][lane]);
                walls.near(walls.ball(place, 0.0), reach[lane], |_, _| lanes |= 1 << lane);
            }
        }
        for zone in &self.world.rules.zones {
            let (middle, limit) = (Vector::from_slice(&zone.position), reach + zone.radius);
            let square = (position - WideVector::splat(simd, middle)).norm_squared();
            let mut near = square.simd_lt(limit * limit).to_bitmask() as u8;
            if let Some(orbit) = body.orbit.filter(|_| near != 0) {
                let (distance, width) = ((middle - center).norm(), size + zone.radius);
                near &= orbit.comes_within(width + distance) & orbit.goes_beyond(-width + distance);
            }
            lanes |= near;
        }
        lanes
    }
}

/// Where eight bodies can be in a step, relative to the star.
#[derive(Clone, Copy)]
struct Reach<S: Simd, const D: usize> {
    position: WideVector<S, D>,
    size: f64x8<S>,
    travel: f64x8<S>,
    orbit: Option<Conic<S>>,
}

/// What bounds the distances of eight Kepler orbits. Its tests give a bit for each lane.
#[derive(Clone, Copy)]
struct Conic<S: Simd> {
    distance: f64x8<S>,
    twice_mu: f64x8<S>,
    beta: f64x8<S>,
    momentum_squared: f64x8<S>,
}

impl<S: Simd> Conic<S> {
    /// The square of the radial velocity there is positive.
    #[inline(always)]
    fn crosses(self, radius: f64x8<S>) -> mask64x8<S> {
        (radius * (self.twice_mu - self.beta * radius)).simd_gt(self.momentum_squared)
    }

    #[inline(always)]
    fn comes_within(self, radius: f64x8<S>) -> u8 {
        (self.distance.simd_le(radius) | self.crosses(radius)).to_bitmask() as u8
    }

    #[inline(always)]
    fn goes_beyond(self, radius: f64x8<S>) -> u8 {
        (self.distance.simd_ge(radius) | self.crosses(radius)).to_bitmask() as u8
    }
}
