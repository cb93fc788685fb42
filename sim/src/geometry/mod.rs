//! The shapes of walls, and the arithmetic of spheres that meet them or slide on them.

mod face;
mod mesh;
mod passage;
mod sliding;
mod tree;
mod walls;

pub(crate) use face::{Face, Feature, PARALLEL, Sphere, across, delay_to_close_gap};
pub(crate) use passage::Passage;
pub(crate) use sliding::{Balance, SlidePlan};
pub(crate) use walls::{WallContact, Walls};

// The reference engine includes the files without a data structure, and gives them these.
use crate::math::{Vector, greater, lesser, roots};
