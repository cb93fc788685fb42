//! The kick: what each body feels, relative to the star, of the masses outside its group.
//!
//! A mass pulls the body (the direct term) and the star (the indirect term). One lane is one
//! target, and sources add in id order.
//!
//! Kicks at the ends of a step sum the perturbation by the trapezoid rule. Its leading error
//! depends only on the present, so a corrector takes it out: the true state is the map's, plus
//! `dt^2 / 12` times the perturbation in position, and less that times its rate in velocity.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::orbits::{Block, Orbit, Orbits};
use crate::math::{Lanes, Vector, VectorLanes, WideVector};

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

/// A copy of the bodies with mass, so that all blocks can change at once.
#[derive(Clone, Default)]
pub(super) struct Sources<const D: usize>(Vec<SourceBlock<D>>);

impl<const D: usize> Sources<D> {
    /// `RATES` prepares for [`Self::correct`] too.
    #[inline(never)]
    pub fn copy<const RATES: bool>(&mut self, level: Level, orbits: &Orbits<D>) {
        let (nans, zero) = (VectorLanes::NAN, Lanes::default());
        let empty = SourceBlock {
            position: nans,
            velocity: nans,
            pull: nans,
            pull_rate: nans,
            gm: zero,
            group: zero,
            count: 0,
        };
        if self.0.len() != orbits.source_blocks {
            self.0.resize(orbits.source_blocks, empty);
        }
        dispatch!(level, simd => for (source, block) in self.0.iter_mut().zip(&orbits.blocks) {
            let (position, inverse) = (block.position.load(simd), block.inverse_distance.load(simd));
            let square = inverse * inverse;
            let weight = (block.gm.load(simd) * orbits.star.recoil * inverse) * square;
            source.position.store(position);
            source.pull.store(position * weight);
            (source.gm, source.group, source.count) = (block.gm, block.group, block.count);
            if RATES {
                let velocity = block.velocity.load(simd);
                source.velocity.store(velocity);
                let radial = position.dot(velocity) * 3.0 * square;
                source.pull_rate.store((velocity - position * radial) * weight);
            }
        });
    }

    /// Finds the perturbations, and kicks the bodies by them for `duration`, if there is one.
    #[inline(never)]
    pub fn kick(&self, level: Level, blocks: &mut [Block<D>], duration: Option<f64>) {
        dispatch!(level, simd => for block in blocks.iter_mut() {
            let [perturbation, _] = self.sum::<_, false>(simd, block);
            block.perturbation.store(perturbation);
            if let Some(duration) = duration {
                block.velocity.store(block.velocity.load(simd) + perturbation * duration);
            }
        });
    }

    /// Finds the perturbations, and applies the corrector with this factor. A negative one leads
    /// from the true state to the map's.
    #[inline(never)]
    pub fn correct(&self, level: Level, blocks: &mut [Block<D>], factor: f64) {
        dispatch!(level, simd => for block in blocks.iter_mut() {
            let [perturbation, rate] = self.sum::<_, true>(simd, block);
            let position = block.position.load(simd) + perturbation * factor;
            let distance = position.norm_squared().sqrt();
            block.perturbation.store(perturbation);
            block.position.store(position);
            block.velocity.store(block.velocity.load(simd) - rate * factor);
            block.distance.store(distance);
            block.inverse_distance.store(f64x8::splat(simd, 1.0) / distance);
        });
    }

    /// The perturbations of a block, and with `RATES` their time derivatives.
    #[inline(always)]
    fn sum<S: Simd, const RATES: bool>(&self, simd: S, block: &Block<D>) -> [WideVector<S, D>; 2] {
        let (position, velocity) = (block.position.load(simd), block.velocity.load(simd));
        let group = block.group.load(simd);
        let [mut sum, mut rate] = [WideVector::splat(simd, Vector::ZERO); 2];
        for sources in &self.0 {
            for lane in 0..sources.count.min(8) {
                let d = WideVector::splat(simd, sources.position.get(lane)) - position;
                let square = d.norm_squared();
                // The root and the division do not wait for each other.
                let over_fourth = f64x8::splat(simd, sources.gm.0[lane]) / (square * square);
                let weight = over_fourth * square.sqrt();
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
