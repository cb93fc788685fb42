//! Step size control.
//!
//! The error of a step depends on its length relative to the shortest flyby or free-fall time of
//! any pair. That time comes from the present state, not from differences of forces, so round-off
//! cannot shrink the step, no encounter is missed, and no step is ever rejected.

use rayon::prelude::*;

use super::accelerations::{Attractor, ForceParameters, PAIRS_PER_TASK};
use super::state::Body;
use crate::math::{Vector, greater, lesser};

/// Beyond this fraction of the shortest timescale, the corrector may not converge.
const MAX_FRACTION: f64 = 0.5;

/// The step as a fraction of the shortest timescale. The seventh-order term of a step is then about
/// `tolerance`, which is what that number means in IAS15 too.
pub(super) fn fraction_for(tolerance: f64) -> f64 {
    lesser(libm::pow(5040.0 * tolerance, 1.0 / 7.0), MAX_FRACTION)
}

/// The shortest timescale of any pair, and that pair.
#[derive(Clone, Copy, Debug)]
pub(super) struct ShortestTimescale {
    /// The inverse fourth power of the time, which needs no root.
    rate: f64,
    /// The same row twice for an attractor.
    pub rows: [usize; 2],
}

impl ShortestTimescale {
    const NONE: Self = Self { rate: 0.0, rows: [0; 2] };

    #[inline(always)]
    pub fn find<const D: usize>(parameters: &ForceParameters<D>, bodies: &[Body<D>]) -> Self {
        let of_row = |row| Self::of_row(parameters, bodies, row);
        if bodies.len().saturating_mul(parameters.sources.len()) <= 2 * PAIRS_PER_TASK {
            (0..bodies.len()).map(of_row).fold(Self::NONE, Self::or)
        } else {
            (0..bodies.len()).into_par_iter().map(of_row).reduce(|| Self::NONE, Self::or)
        }
    }

    /// Infinite if no body attracts another.
    pub fn time(self) -> f64 {
        1.0 / self.rate.sqrt().sqrt()
    }

    #[inline(always)]
    fn or(self, later: Self) -> Self {
        if later.rate > self.rate { later } else { self }
    }

    #[inline(always)]
    fn of_row<const D: usize>(
        parameters: &ForceParameters<D>,
        bodies: &[Body<D>],
        row: usize,
    ) -> Self {
        let body = &bodies[row];
        let end = if body.mass > 0.0 { row } else { bodies.len() };
        let others = parameters.sources.iter().copied().take_while(|&other| other < end);
        let pairs = others
            .map(|other| Self { rate: rate(parameters, &bodies[other], body), rows: [other, row] });
        let sites =
            parameters.attractors.iter().filter(|it| body.moves && it.reaches(body.position()));
        let sites =
            sites.map(|site| Self { rate: attractor_rate(parameters, site, body), rows: [row; 2] });
        sites.fold(pairs.fold(Self::NONE, Self::or), Self::or)
    }
}

/// The greatest of `(v/r)^4`, `(2 v_r/r)^4`, `(g M/r^3)^2` and, where the field moves only one,
/// `(field/r)^2`.
#[inline(always)]
fn rate<const D: usize>(parameters: &ForceParameters<D>, a: &Body<D>, b: &Body<D>) -> f64 {
    let mass = if a.moves { b.mass } else { 0.0 } + if b.moves { a.mass } else { 0.0 };
    if mass == 0.0 {
        return 0.0;
    }
    let d = Vector::<D>::from_fn(|axis| b.position[axis].value - a.position[axis].value);
    let v = Vector::<D>::from_fn(|axis| b.velocity[axis].value - a.velocity[axis].value);
    let inverse = 1.0 / (d.norm_squared() + parameters.softening_squared);
    let (mut flyby, free_fall) = (v.norm_squared() * inverse, parameters.g * mass * inverse);
    if parameters.has_radial_timescale {
        // A falling body speeds up, and arrives sooner than `r/v`. Steps that ignore this make the
        // energy of an eccentric orbit drift.
        let radial = 2.0 * d.dot(v) * inverse;
        flyby = greater(flyby, radial * radial);
    }
    let by_field = if a.moves == b.moves { 0.0 } else { parameters.field.norm_squared() };
    greater((free_fall * free_fall + by_field) * inverse, flyby * flyby)
}

/// The same for a body and an attractor. At its very centre that is NaN, which never counts.
fn attractor_rate<const D: usize>(
    parameters: &ForceParameters<D>,
    site: &Attractor<D>,
    body: &Body<D>,
) -> f64 {
    let (d, v) = (body.position() - site.position, body.velocity());
    let inverse = 1.0 / d.norm_squared();
    let (free_fall, radial) = (site.strength * inverse, 2.0 * d.dot(v) * inverse);
    let flyby = greater(radial * radial, v.norm_squared() * inverse);
    greater(flyby * flyby, (free_fall * free_fall + parameters.field.norm_squared()) * inverse)
}
