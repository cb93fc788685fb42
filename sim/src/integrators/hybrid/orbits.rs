//! The bodies as seen from the star, in blocks of eight: first those with mass, then the tracers.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use crate::math::{LANES, Lanes, Vector, VectorLanes, WideVector};
use crate::prefetch::prefetch;
use crate::world::{Slot, World};

/// Two bodies take a step together within this many Hill radii.
const HILL_RADII: f64 = 4.0;

/// Two bodies take a step together within twice their contact distance, whose square is at most
/// this times the sum of their radii squared.
const SIZES_SQUARED: f64 = 8.0;

/// How many blocks ahead a pass prefetches.
pub(super) const PREFETCHED: usize = 4;

/// The group of a tracer that is near no mass.
pub(super) const NO_GROUP: f64 = -1.0;

/// The heaviest body.
#[derive(Clone, Copy)]
pub(super) struct Star {
    pub slot: usize,
    /// `g` times its mass.
    pub gm: f64,
    /// 1 if the others pull it, and 0 if it is fixed.
    pub recoil: f64,
}

/// One lane of a [`Block`].
#[derive(Clone, Copy)]
pub(super) struct Orbit<const D: usize> {
    pub slot: usize,
    /// Relative to the star.
    pub position: Vector<D>,
    pub velocity: Vector<D>,
    /// Relative to the star, by all masses outside the body's group.
    pub perturbation: Vector<D>,
    /// Bodies with the same number here took the last step together. It is the id of one of them.
    pub group: f64,
}

/// Lanes past `count` hold NaN, which passes no comparison.
#[derive(Clone, Copy)]
pub(super) struct Block<const D: usize> {
    pub position: VectorLanes<D>,
    pub velocity: VectorLanes<D>,
    pub perturbation: VectorLanes<D>,
    pub distance: Lanes,
    pub inverse_distance: Lanes,
    pub group: Lanes,
    pub gm: Lanes,
    pub radius: Lanes,
    /// What its size adds to the square of the encounter distance.
    pub size_squared: Lanes,
    /// The square of the encounter distance, over that of the distance from the star.
    pub hill_squared: Lanes,
    /// How fast it may pass the star; see `encounters.rs`.
    pub rate_limit: Lanes,
    pub slots: [Slot; LANES],
    pub count: usize,
}

impl<const D: usize> Block<D> {
    const EMPTY: Self = {
        let (nan, nans) = (Lanes([f64::NAN; LANES]), VectorLanes::NAN);
        Self {
            position: nans,
            velocity: nans,
            perturbation: nans,
            distance: nan,
            inverse_distance: nan,
            group: nan,
            gm: nan,
            radius: nan,
            size_squared: nan,
            hill_squared: nan,
            rate_limit: nan,
            slots: [0; LANES],
            count: 0,
        }
    };

    /// `g` times the mass that holds each body on its Kepler orbit.
    #[inline(always)]
    pub fn mu<S: Simd>(&self, simd: S, star: Star) -> f64x8<S> {
        self.gm.load(simd) * star.recoil + star.gm
    }

    /// Adopts new perturbations, and lets them act for `duration`.
    #[inline(always)]
    pub fn kick<S: Simd>(&mut self, simd: S, perturbation: WideVector<S, D>, duration: f64) {
        self.perturbation.store(perturbation);
        self.velocity.store(self.kicked(simd, duration));
    }

    /// The velocities after the perturbations have acted for `duration`.
    #[inline(always)]
    pub fn kicked<S: Simd>(&self, simd: S, duration: f64) -> WideVector<S, D> {
        self.velocity.load(simd) + self.perturbation.load(simd) * duration
    }

    /// The chain of operations on one block is too long for the processor to see the next in time.
    #[inline(always)]
    pub fn prefetch(&self) {
        for vectors in [&self.position, &self.velocity, &self.perturbation] {
            vectors.0.iter().for_each(prefetch);
        }
        let Self {
            distance,
            inverse_distance,
            group,
            gm,
            radius,
            size_squared,
            hill_squared,
            rate_limit,
            ..
        } = self;
        [distance, inverse_distance, group, gm, radius, size_squared, hill_squared, rate_limit]
            .into_iter()
            .for_each(prefetch);
        prefetch(&self.count);
    }

    /// A bit for each lane that holds a body.
    #[inline(always)]
    pub fn occupied(&self) -> u8 {
        ((1u32 << self.count) - 1) as u8
    }
}

/// A body's *index* is eight times its block plus its lane. Those with mass, the *sources*, are in
/// id order. No result depends on the order of the tracers.
#[derive(Clone)]
pub(super) struct Orbits<const D: usize> {
    pub star: Star,
    pub blocks: Vec<Block<D>>,
    pub source_blocks: usize,
    pub sources: usize,
    pub tracers: usize,
}

impl<const D: usize> Orbits<D> {
    /// `orbits` are in id order.
    pub fn new(
        world: &World<D>,
        star: Star,
        orbits: impl Iterator<Item = Orbit<D>> + Clone,
    ) -> Self {
        let has_mass = |orbit: &Orbit<D>| world.bodies.properties[orbit.slot].mass > 0.0;
        let sources = orbits.clone().filter(has_mass).count();
        let tracers = world.bodies.len() - 1 - sources;
        let source_blocks = sources.div_ceil(LANES);
        let blocks = vec![Block::EMPTY; source_blocks + tracers.div_ceil(LANES)];
        let mut all = Self { star, blocks, source_blocks, sources, tracers };
        let mut next = [all.first_tracer(), 0];
        for orbit in orbits {
            let index = &mut next[usize::from(has_mass(&orbit))];
            all.set(world, *index, orbit);
            all.blocks[*index / LANES].count += 1;
            *index += 1;
        }
        all
    }

    pub fn first_tracer(&self) -> usize {
        LANES * self.source_blocks
    }

    pub fn is_source(&self, index: usize) -> bool {
        index < self.sources
    }

    pub fn indices(&self) -> impl Iterator<Item = usize> + use<D> {
        (0..self.sources).chain(self.first_tracer()..self.first_tracer() + self.tracers)
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Orbit<D> {
        let (block, lane) = (&self.blocks[index / LANES], index % LANES);
        Orbit {
            slot: block.slots[lane] as usize,
            position: block.position.get(lane),
            velocity: block.velocity.get(lane),
            perturbation: block.perturbation.get(lane),
            group: block.group.0[lane],
        }
    }

    #[inline(always)]
    pub fn gm(&self, index: usize) -> f64 {
        self.blocks[index / LANES].gm.0[index % LANES]
    }

    /// Takes the body's mass and radius from the world.
    pub fn set(&mut self, world: &World<D>, index: usize, orbit: Orbit<D>) {
        self.set_motion(index, orbit);
        let (block, lane) = (&mut self.blocks[index / LANES], index % LANES);
        let g = world.rules.gravity.map_or(0.0, |gravity| gravity.g);
        let gm = g * world.bodies.properties[orbit.slot].mass;
        let radius = world.bodies.motion[orbit.slot].radius;
        let size = if world.rules.collisions.is_some() { radius } else { 0.0 };
        let (hill, limit) = if gm > 0.0 {
            let share = gm / self.star.gm;
            // The error that a fast pass gives the others is the share times the limit squared,
            // or so. Past 16, the middle of a step no longer shows what happens in it.
            (HILL_RADII * libm::cbrt(share / 3.0), (0.045 / share.sqrt().sqrt()).clamp(0.25, 16.0))
        } else {
            (0.0, f64::INFINITY)
        };
        block.slots[lane] = orbit.slot as Slot;
        block.gm.0[lane] = gm;
        block.radius.0[lane] = radius;
        block.size_squared.0[lane] = SIZES_SQUARED * size * size;
        block.hill_squared.0[lane] = hill * hill;
        block.rate_limit.0[lane] = limit;
    }

    /// Like [`Self::set`], for the same body with the same mass and radius.
    pub fn set_motion(&mut self, index: usize, orbit: Orbit<D>) {
        let (block, lane) = (&mut self.blocks[index / LANES], index % LANES);
        block.position.set(lane, orbit.position);
        block.velocity.set(lane, orbit.velocity);
        block.perturbation.set(lane, orbit.perturbation);
        block.distance.0[lane] = orbit.position.norm();
        block.inverse_distance.0[lane] = 1.0 / block.distance.0[lane];
        block.group.0[lane] = orbit.group;
    }

    /// Bodies with higher indices may get other ones.
    pub fn remove(&mut self, world: &World<D>, index: usize) {
        let last = if self.is_source(index) {
            self.sources -= 1;
            (index..self.sources).for_each(|index| self.set(world, index, self.get(index + 1)));
            self.sources
        } else {
            self.tracers -= 1;
            let last = self.first_tracer() + self.tracers;
            self.set(world, index, self.get(last));
            last
        };
        let nan = Vector([f64::NAN; D]);
        self.set_motion(
            last,
            Orbit { position: nan, velocity: nan, group: f64::NAN, ..self.get(last) },
        );
        self.blocks[last / LANES].count -= 1;
        if self.blocks[last / LANES].count == 0 {
            self.blocks.remove(last / LANES);
            self.source_blocks = self.sources.div_ceil(LANES);
        }
    }
}
