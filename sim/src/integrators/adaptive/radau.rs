//! The eight Gauss-Radau nodes of a step, and the polynomial through accelerations at them.
//!
//! A step that agrees with the forces at these nodes is of order 15 (Everhart 1985).

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// One number for each node, so that one lane is one node.
pub(super) use crate::math::Lanes as AtNodes;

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
/// Each is the exact value for the nodes above, rounded once: any more error biases the energy.
pub(super) static DRIFT: [AtNodes; 8] = [
    AtNodes([
        0.0,
        0.0008735365016976088,
        0.0028292347051319094,
        0.0054894889207087435,
        0.00857507324928001,
        0.011443861864242942,
        0.013859447520773142,
        0.015254770539488647,
    ]),
    AtNodes([
        0.0,
        0.0008428108701389099,
        0.01135120972861137,
        0.027551960716640025,
        0.04541727563967785,
        0.06290709132815149,
        0.07676914182447953,
        0.08542896713192025,
    ]),
    AtNodes([
        0.0,
        -0.0001933735380283166,
        0.0023453013456999823,
        0.025871749150114337,
        0.0559645410060269,
        0.0841159600740749,
        0.10731541047639487,
        0.12117311393235514,
    ]),
    AtNodes([
        0.0,
        9.15686185251006e-5,
        -0.000388598643658253,
        0.003623500412603598,
        0.03613389997625838,
        0.07205253185001262,
        0.10015053714352107,
        0.11772429326840347,
    ]),
    AtNodes([
        0.0,
        -4.9211436419278185e-5,
        0.00015572234983542453,
        -0.0004807410303165229,
        0.003932960881331408,
        0.036129590740306416,
        0.06640578082997767,
        0.08415933198660745,
    ]),
    AtNodes([
        0.0,
        2.6182406364877387e-5,
        -7.250247776732354e-5,
        0.00016113046343799802,
        -0.0004221735378296727,
        0.0030975490934718303,
        0.02585983108301579,
        0.042340745979270185,
    ]),
    AtNodes([
        0.0,
        -1.203699125958821e-5,
        3.117899412080813e-5,
        -5.96690834399549e-5,
        0.00011054428293927755,
        -0.0002527243010321957,
        0.0016115518718575132,
        0.01134325746987361,
    ]),
    AtNodes([
        0.0,
        3.261428066101096e-6,
        -8.192523077188377e-6,
        1.4676009823223411e-5,
        -2.3576094345616788e-5,
        3.843151411423555e-5,
        -7.511129398304148e-5,
        0.0003487946606992272,
    ]),
];

/// [`DRIFT`] by quadrature in `f64`, as physics version 1 has it.
pub(super) static SUMMED_DRIFT: [AtNodes; 8] = {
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

/// `POWERS[k]` has the coefficients of node k's Lagrange polynomial, from the constant one.
pub(super) static POWERS: [[f64; 8]; 8] = {
    let mut powers = [[0.0; 8]; 8];
    let mut index = 0;
    while index < 8 * 8 {
        let (k, node) = (index / 8, index % 8);
        if node == 0 {
            powers[k][0] = LAGRANGE_FACTORS[k];
        }
        let mut power = if node == k { 0 } else { 8 };
        while power > 0 {
            power -= 1;
            let lower = if power > 0 { powers[k][power - 1] } else { 0.0 };
            powers[k][power] = lower - NODES.0[node] * powers[k][power];
        }
        index += 1;
    }
    powers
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

#[cfg(test)]
mod tests {
    use super::{DRIFT, SUMMED_DRIFT};

    #[test]
    fn the_table_of_integrals_agrees_with_their_quadrature() {
        let numbers = |table: &[super::AtNodes; 8]| table.map(|nodes| nodes.0).concat();
        for (exact, summed) in numbers(&DRIFT).into_iter().zip(numbers(&SUMMED_DRIFT)) {
            assert!((exact - summed).abs() < 3e-16, "{exact} {summed}");
        }
    }
}
