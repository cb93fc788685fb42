//! The arithmetic of one face, which the fast engine shares. The search for faces is not shared.

#[allow(dead_code)]
#[path = "../../src/geometry/face.rs"]
mod face;
#[path = "../../src/geometry/mesh.rs"]
mod mesh;
#[path = "../../src/geometry/passage.rs"]
mod passage;
#[path = "../../src/geometry/sliding.rs"]
mod sliding;

pub(crate) use face::{Face, Feature, PARALLEL, Sphere, delay_to_close_gap};
pub(crate) use mesh::faces_of;
pub(crate) use passage::Passage;
pub(crate) use sliding::{Balance, SlidePlan};

use super::roots;
use super::vector::Vector;

pub fn greater(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}

pub fn lesser(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}
