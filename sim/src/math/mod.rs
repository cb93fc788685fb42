//! Arithmetic that gives the same bits on every machine.

mod lanes;
pub(crate) mod narrow;
mod random;
pub(crate) mod roots;
mod vector;

pub(crate) use lanes::{LANES, Lanes, VectorLanes, WideVector};
pub(crate) use random::{Key, Purpose, Random};
pub(crate) use vector::Vector;

/// The greater of two numbers. `f64::max` may return either of two signed zeros.
#[inline(always)]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}

/// The lesser of two numbers; `a` if they are equal or unordered.
#[inline(always)]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

/// The positions of the bits that are set, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}
