//! The eight Gauss-Radau nodes of a step, and the polynomial through accelerations at them.
//!
//! A step that agrees with the forces at these nodes is of order 15 (Everhart 1985).

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// One number for each node, so that one lane is one node.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct AtNodes(pub [f64; 8]);

impl AtNodes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, values: f64x8<S>) {
        values.store_array(&mut self.0);
    }
}

/// As fractions of the step: the roots of the sum of the Legendre polynomials of degrees 7 and 8.
pub(super) const NODES: AtNodes = AtNodes([
    0.0,
    0.056_262_560_536_922_15,
    0.180_240_691_736_892_36,
    0.352_624_717_113_169_6,
    0.547_153_626_330_555_4,
    0.734_210_177_215_410_5,
    0.885_320_946_839_095_8,
    0.977_520_613_561_287_5,
]);

/// The quadrature weights, which are exact for polynomials up to degree 14.
pub(super) const WEIGHTS: [f64; 8] = [
    0.015_625,
    0.092_679_077_401_489_65,
    0.152_065_310_323_392_57,
    0.188_258_772_694_559_3,
    0.195_786_083_726_246_78,
    0.173_507_397_817_250_64,
    0.124_823_950_664_932_49,
    0.057_254_407_372_128_6,
];

/// `DRIFT[k]` is the double integral of node k's Lagrange polynomial from the start to each node.
pub(super) const DRIFT: [AtNodes; 8] = {
    let mut drift = [AtNodes([0.0; 8]); 8];
    let mut index = 0;
    while index < 8 * 8 * 8 {
        let (k, node, point) = (index / 64, index / 8 % 8, index % 8);
        let (end, fraction) = (NODES.0[node], NODES.0[point]);
        let value = product_without(k, end * fraction) * LAGRANGE_FACTORS[k];
        drift[k].0[node] += WEIGHTS[point] * end * end * (1.0 - fraction) * value;
        index += 1;
    }
    drift
};

const LAGRANGE_FACTORS: [f64; 8] = {
    let mut factors = [0.0; 8];
    let mut k = 0;
    while k < 8 {
        factors[k] = 1.0 / product_without(k, NODES.0[k]);
        k += 1;
    }
    factors
};

const fn product_without(k: usize, time: f64) -> f64 {
    let (mut product, mut node) = (1.0, 0);
    while node < 8 {
        product *= if node == k { 1.0 } else { time - NODES.0[node] };
        node += 1;
    }
    product
}

/// Each node's Lagrange polynomial at the nodes of a next step that is `ratio` times as long.
#[inline(always)]
pub(super) fn extrapolation<S: Simd>(simd: S, ratio: f64) -> [AtNodes; 8] {
    let times = NODES.load(simd) * ratio + 1.0;
    let mut basis = [AtNodes::default(); 8];
    let mut before = f64x8::splat(simd, 1.0);
    for k in 0..8 {
        basis[k].store(before * LAGRANGE_FACTORS[k]);
        before *= times - NODES.0[k];
    }
    let mut after = f64x8::splat(simd, 1.0);
    for k in (0..8).rev() {
        basis[k].store(basis[k].load(simd) * after);
        after *= times - NODES.0[k];
    }
    basis
}

/// `sum values[k] * columns[k]` over the nodes after the first, whose value is zero.
#[inline(always)]
pub(super) fn combine<S: Simd>(simd: S, columns: &[AtNodes; 8], values: &AtNodes) -> f64x8<S> {
    let mut terms = [f64x8::splat(simd, 0.0); 8];
    for k in 1..8 {
        terms[k] = columns[k].load(simd) * values.0[k];
    }
    (terms[1] + (terms[2] + terms[3])) + ((terms[4] + terms[5]) + (terms[6] + terms[7]))
}
