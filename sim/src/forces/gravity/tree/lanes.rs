//! The inner loops of the tree: one f32 lane is one target.

use std::marker::PhantomData;

use fearless_simd::prelude::*;

use super::Particle;
use super::field::Field;
use super::frame::{LocalFrame, Point, Quadrupole};
use super::fused::Fused;

/// The constant of a fast inverse square root. Minus half the bits of `x`, it gives a `y` with
/// `t = x y^2` between 3/4 and 27/32. A cubic in `t` then turns `y` into `x^-0.5`, or `y^3` into
/// `x^-1.5`, with neither a root nor a division.
const SEED: u32 = 0x5f20_0000;

/// `factor * (t^3 + terms[0] t^2 + terms[1] t + terms[2])`, a minimax fit over that range.
struct Cubic {
    factor: f32,
    terms: [f32; 3],
}

/// `t^-0.5` to 5e-7.
const INVERSE_ROOT: Cubic =
    Cubic { factor: -0.694_117_1, terms: [-3.346_102_5, 4.440_452_6, -3.533_583_9] };
/// `t^-1.5` to 4e-6.
const INVERSE_ROOT_CUBED: Cubic =
    Cubic { factor: -6.098_397_3, terms: [-3.074_370_6, 3.428_659_4, -1.516_495] };

/// The same number that a lane compares to find close sources.
pub(super) fn squared_distance<const D: usize>(target: &Point<D>, source: &Point<D>) -> f32 {
    let d: [f32; D] = std::array::from_fn(|axis| source.position[axis] - target.position[axis]);
    (1..D).fold(d[0] * d[0], |sum, axis| libm::fmaf(d[axis], d[axis], sum))
}

/// One vector of targets, whose potential or acceleration is wanted.
pub(super) struct Lanes<'a, S: Simd, F, const D: usize, const POTENTIAL: bool> {
    simd: S,
    frame: &'a LocalFrame<D>,
    position: [S::f32s; D],
    close_count: S::f32s,
    fused: PhantomData<F>,
}

impl<'a, S: Simd, F: Fused<S>, const D: usize, const POTENTIAL: bool>
    Lanes<'a, S, F, D, POTENTIAL>
{
    #[inline(always)]
    pub fn new(simd: S, frame: &'a LocalFrame<D>, targets: &[Particle<D>]) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let mut position = [zero; D];
        for (lane, target) in targets.iter().enumerate() {
            let point = frame.point(target);
            for axis in 0..D {
                position[axis][lane] = point.position[axis];
            }
        }
        Self { simd, frame, position, close_count: zero, fused: PhantomData }
    }

    /// How many sources were left out as close.
    #[inline(always)]
    pub fn close_count(&self, lane: usize) -> f32 {
        self.close_count[lane]
    }

    #[inline(always)]
    pub fn add_monopoles<const MAY_BE_CLOSE: bool>(
        &mut self,
        sources: &[Point<D>],
        fields: &mut [Field<D>],
    ) {
        let zero = self.splat(0.0);
        let softening = self.frame.square(self.frame.softening);
        let close = self.frame.close_square();
        let fit = if POTENTIAL { INVERSE_ROOT } else { INVERSE_ROOT_CUBED };
        let (mut acceleration, mut potential, mut close_count) =
            ([zero; D], zero, self.close_count);
        for source in sources {
            let d = self.offsets(source);
            let distance = Self::dot(d, d);
            let squared =
                if MAY_BE_CLOSE { distance + softening } else { self.softened(d, softening) };
            let (seed, correction) = self.inverse_root(squared, &fit);
            let mut weight = seed * source.mass;
            weight = if POTENTIAL { weight } else { weight * (seed * seed) } * correction;
            if MAY_BE_CLOSE {
                let is_close = distance.simd_le(close);
                weight = is_close.select(zero, weight);
                close_count = is_close.select(close_count + 1.0, close_count);
            }
            if POTENTIAL {
                potential += weight;
            } else {
                for axis in 0..D {
                    acceleration[axis] = F::mul_add(d[axis], weight, acceleration[axis]);
                }
            }
        }
        self.close_count = close_count;
        self.flush(acceleration, potential, fit.factor, fields);
    }

    /// With `T` the tensor and `r^2` softened, the potential is
    /// `m/r (1 + (tr T/3 - d.Td/r^2) / 2r^2)`.
    #[inline(always)]
    pub fn add_quadrupoles(&self, sources: &[Quadrupole<D>], fields: &mut [Field<D>]) {
        let zero = self.splat(0.0);
        let softening = self.frame.square(self.frame.softening);
        let (mut acceleration, mut potential) = ([zero; D], zero);
        for source in sources {
            let d = self.offsets(&source.point);
            let (seed, correction) = self.inverse_root(self.softened(d, softening), &INVERSE_ROOT);
            let inverse = seed * INVERSE_ROOT.factor * correction;
            let inverse_square = inverse * inverse;
            let mut contracted = [zero; D];
            for i in 0..D {
                contracted[i] = d[0] * source.tensor[i][0];
                for j in 1..D {
                    contracted[i] =
                        F::mul_add(d[j], self.splat(source.tensor[i][j]), contracted[i]);
                }
            }
            let along = Self::dot(contracted, d) * inverse_square;
            let weight = inverse * source.point.mass;
            if POTENTIAL {
                let second = F::mul_add(
                    along,
                    self.splat(-0.5),
                    self.splat(source.half_trace * (1.0 / 3.0)),
                );
                potential = F::mul_add(
                    weight,
                    F::mul_add(second, inverse_square, self.splat(1.0)),
                    potential,
                );
            } else {
                let weight = weight * inverse_square;
                let across = weight * inverse_square;
                let radial = F::mul_add(
                    F::mul_add(along, self.splat(-2.5), self.splat(source.half_trace)),
                    across,
                    weight,
                );
                for axis in 0..D {
                    acceleration[axis] = F::mul_add(
                        d[axis],
                        radial,
                        F::mul_add(contracted[axis], across, acceleration[axis]),
                    );
                }
            }
        }
        self.flush(acceleration, potential, 1.0, fields);
    }

    #[inline(always)]
    fn splat(&self, value: f32) -> S::f32s {
        S::f32s::splat(self.simd, value)
    }

    #[inline(always)]
    fn offsets(&self, source: &Point<D>) -> [S::f32s; D] {
        let mut d = self.position;
        for axis in 0..D {
            d[axis] = self.splat(source.position[axis]) - d[axis];
        }
        d
    }

    #[inline(always)]
    fn dot(a: [S::f32s; D], b: [S::f32s; D]) -> S::f32s {
        let mut sum = a[0] * b[0];
        for axis in 1..D {
            sum = F::mul_add(a[axis], b[axis], sum);
        }
        sum
    }

    #[inline(always)]
    fn softened(&self, d: [S::f32s; D], softening_square: f32) -> S::f32s {
        let mut sum = self.splat(softening_square);
        for axis in 0..D {
            sum = F::mul_add(d[axis], d[axis], sum);
        }
        sum
    }

    /// The seed, and the cubic without its factor.
    #[inline(always)]
    fn inverse_root(&self, x: S::f32s, fit: &Cubic) -> (S::f32s, S::f32s) {
        let seed = S::f32s::from_bits(S::u32s::splat(self.simd, SEED) - (x.to_bits() >> 1));
        let t = x * (seed * seed);
        let quadratic = F::mul_add(t + fit.terms[0], t, self.splat(fit.terms[1]));
        (seed, F::mul_add(quadratic, t, self.splat(fit.terms[2])))
    }

    #[inline(always)]
    fn flush(
        &self,
        acceleration: [S::f32s; D],
        potential: S::f32s,
        factor: f32,
        fields: &mut [Field<D>],
    ) {
        let unit = f64::from(factor) / self.frame.per_mass * self.frame.per_length;
        for (lane, field) in fields.iter_mut().enumerate() {
            if POTENTIAL {
                field.potential += f64::from(potential[lane]) * unit;
            } else {
                for axis in 0..D {
                    field.acceleration[axis] +=
                        f64::from(acceleration[axis][lane]) * (unit * self.frame.per_length);
                }
            }
        }
    }
}
