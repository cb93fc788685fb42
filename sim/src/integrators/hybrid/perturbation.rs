//! The kick: what each body feels, relative to the star, of the masses outside its group.
//!
//! A mass pulls the body (the direct term) and the star (the indirect term). One lane is one
//! target. In a kick it adds the masses of its own block first, from 1, 7, 2, 6, 3, 5 and 4 lanes
//! further on, so that each of those pairs is computed once. All others add in id order.
//!
//! Kicks at the ends of a step sum the perturbation by the trapezoid rule. Its leading error
//! depends only on the present, so a corrector takes it out: the true state is the map's, plus
//! `dt^2 / 12` times the perturbation in position, and less that times its rate in velocity.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::orbits::{Block, Orbit, Orbits, PREFETCHED, Star};
use crate::math::{LANES, Lanes, Vector, VectorLanes, WideVector};

/// The corrector's factor.
pub(super) fn corrector(dt: f64) -> f64 {
    dt * dt / 12.0
}

#[derive(Clone, Copy)]
struct SourceBlock<const D: usize> {
    position: VectorLanes<D>,
    velocity: VectorLanes<D>,
    /// The acceleration that it gives the star, and the rate of that.
    pull: VectorLanes<D>,
    pull_rate: VectorLanes<D>,
    gm: Lanes,
    group: Lanes,
    count: usize,
}

impl<const D: usize> SourceBlock<D> {
    const EMPTY: Self = {
        let (nans, zeros) = (VectorLanes::NAN, Lanes([0.0; LANES]));
        Self {
            position: nans,
            velocity: nans,
            pull: nans,
            pull_rate: nans,
            gm: zeros,
            group: zeros,
            count: 0,
        }
    };
}

/// A copy of the bodies with mass, so that all blocks can change at once.
#[derive(Clone, Default)]
pub(super) struct Sources<const D: usize>(Vec<SourceBlock<D>>);

impl<const D: usize> Sources<D> {
    /// `RATES` prepares for [`Self::correct`] too.
    #[inline(never)]
    pub fn copy<const RATES: bool>(&mut self, level: Level, orbits: &Orbits<D>) {
        if self.0.len() != orbits.source_blocks {
            self.0.resize(orbits.source_blocks, SourceBlock::EMPTY);
        }
        dispatch!(level, simd => for (source, block) in self.0.iter_mut().zip(&orbits.blocks) {
            let position = block.position.load(simd);
            source.position.store(position);
            source.pull.store(pull_on_star(simd, block, orbits.star));
            source.gm.store(block.gm.load(simd));
            source.group.store(block.group.load(simd));
            source.count = block.count;
            if RATES {
                let (velocity, inverse) = (block.velocity.load(simd), block.inverse_distance.load(simd));
                source.velocity.store(velocity);
                let radial = position.dot(velocity) * 3.0 * (inverse * inverse);
                source.pull_rate.store((velocity - position * radial) * pull_weight(simd, block, orbits.star));
            }
        });
    }

    /// Finds the perturbations of blocks that begin with number `first`, and kicks the bodies by
    /// them for `duration`, if there is one.
    #[inline(never)]
    pub fn kick(&self, level: Level, first: usize, blocks: &mut [Block<D>], duration: Option<f64>) {
        dispatch!(level, simd => for place in 0..blocks.len() {
            blocks.get(place + PREFETCHED).into_iter().for_each(Block::prefetch);
            let (number, block) = (first + place, &mut blocks[place]);
            let own = match self.0.get(number) {
                Some(own) => within_block(simd, block, own.pull.load(simd)),
                None => WideVector::splat(simd, Vector::ZERO),
            };
            let [perturbation, _] = self.sum::<_, false>(simd, block, own, number);
            match duration {
                Some(duration) => block.kick(simd, perturbation, duration),
                None => block.perturbation.store(perturbation),
            }
        });
    }

    /// Applies the corrector with this factor. A negative one leads from the true state to the map's.
    #[inline(never)]
    pub fn correct(&self, level: Level, blocks: &mut [Block<D>], factor: f64) {
        dispatch!(level, simd => for block in blocks.iter_mut() {
            let zero = WideVector::splat(simd, Vector::ZERO);
            let [perturbation, rate] = self.sum::<_, true>(simd, block, zero, usize::MAX);
            let position = block.position.load(simd) + perturbation * factor;
            let distance = position.norm_squared().sqrt();
            block.position.store(position);
            block.velocity.store(block.velocity.load(simd) - rate * factor);
            block.distance.store(distance);
            block.inverse_distance.store(f64x8::splat(simd, 1.0) / distance);
        });
    }

    /// Adds to `sum` the perturbations by all blocks but number `skipped`. With `RATES`, also gives
    /// their time derivatives.
    #[inline(always)]
    fn sum<S: Simd, const RATES: bool>(
        &self,
        simd: S,
        block: &Block<D>,
        mut sum: WideVector<S, D>,
        skipped: usize,
    ) -> [WideVector<S, D>; 2] {
        let (position, velocity) = (block.position.load(simd), block.velocity.load(simd));
        let (group, mut rate) = (block.group.load(simd), WideVector::splat(simd, Vector::ZERO));
        for (number, sources) in self.0.iter().enumerate() {
            if number == skipped {
                continue;
            }
            for lane in 0..sources.count.min(LANES) {
                let d = WideVector::splat(simd, sources.position.get(lane)) - position;
                let square = d.norm_squared();
                let weight = inverse_cube(square) * sources.gm.0[lane];
                let is_own = group.simd_eq(sources.group.0[lane]);
                let pull = WideVector::splat(simd, sources.pull.get(lane));
                sum = sum.or(is_own, sum + (d * weight - pull));
                if RATES {
                    let v = WideVector::splat(simd, sources.velocity.get(lane)) - velocity;
                    let direct = (v - d * (d.dot(v) * 3.0 / square)) * weight;
                    let pull_rate = WideVector::splat(simd, sources.pull_rate.get(lane));
                    rate = rate.or(is_own, rate + (direct - pull_rate));
                }
            }
        }
        [sum, rate]
    }
}

/// Of the distance whose square this is. The root and the division do not wait for each other.
#[inline(always)]
fn inverse_cube<S: Simd>(square: f64x8<S>) -> f64x8<S> {
    f64x8::splat(square.simd, 1.0) / (square * square) * square.sqrt()
}

#[inline(always)]
fn pull_weight<S: Simd, const D: usize>(simd: S, block: &Block<D>, star: Star) -> f64x8<S> {
    let inverse = block.inverse_distance.load(simd);
    (block.gm.load(simd) * star.recoil * inverse) * (inverse * inverse)
}

/// The acceleration that each body gives the star.
#[inline(always)]
pub(super) fn pull_on_star<S: Simd, const D: usize>(
    simd: S,
    block: &Block<D>,
    star: Star,
) -> WideVector<S, D> {
    block.position.load(simd) * pull_weight(simd, block, star)
}

/// The perturbations of a block's masses by each other.
#[inline(always)]
pub(super) fn within_block<S: Simd, const D: usize>(
    simd: S,
    block: &Block<D>,
    pull: WideVector<S, D>,
) -> WideVector<S, D> {
    let sum = add_offset::<S, D, 1, 7>(simd, block, pull, WideVector::splat(simd, Vector::ZERO));
    let sum = add_offset::<S, D, 2, 6>(simd, block, pull, sum);
    let sum = add_offset::<S, D, 3, 5>(simd, block, pull, sum);
    add_offset::<S, D, 4, 4>(simd, block, pull, sum)
}

/// Adds the masses that are `AHEAD` lanes further on, and then those that are as many back, which
/// is `BACK` further on.
#[inline(always)]
fn add_offset<S: Simd, const D: usize, const AHEAD: usize, const BACK: usize>(
    simd: S,
    block: &Block<D>,
    pull: WideVector<S, D>,
    sum: WideVector<S, D>,
) -> WideVector<S, D> {
    if block.count <= AHEAD {
        return sum;
    }
    let (position, gm, group) =
        (block.position.load(simd), block.gm.load(simd), block.group.load(simd));
    let d = position.rotated::<AHEAD>() - position;
    let cube = inverse_cube(d.norm_squared());
    // Unlike `!=`, this is false for an empty lane.
    let is_apart = (group.rotate_elements_left::<AHEAD>() - group).abs().simd_gt(0.0);
    let ahead = d * (cube * gm.rotate_elements_left::<AHEAD>()) - pull.rotated::<AHEAD>();
    let sum = (sum + ahead).or(is_apart, sum);
    if AHEAD == BACK {
        return sum;
    }
    let is_apart = (group.rotate_elements_left::<BACK>() - group).abs().simd_gt(0.0);
    (sum - (d * (cube * gm) + pull).rotated::<BACK>()).or(is_apart, sum)
}

/// The acceleration that a mass at `offset` gives, and its rate.
pub(super) fn attraction<const D: usize>(
    gm: f64,
    offset: Vector<D>,
    velocity: Vector<D>,
) -> [Vector<D>; 2] {
    let square = offset.norm_squared();
    let weight = gm / (square * square.sqrt());
    [offset * weight, (velocity - offset * (offset.dot(velocity) * 3.0 / square)) * weight]
}

/// The perturbation of one body by the source with this index, and its rate.
pub(super) fn of_pair<const D: usize>(
    orbits: &Orbits<D>,
    body: &Orbit<D>,
    source: usize,
) -> [Vector<D>; 2] {
    let (gm, source) = (orbits.gm(source), orbits.get(source));
    let direct = attraction(gm, source.position - body.position, source.velocity - body.velocity);
    let indirect = attraction(gm * orbits.star.recoil, source.position, source.velocity);
    [direct[0] - indirect[0], direct[1] - indirect[1]]
}
