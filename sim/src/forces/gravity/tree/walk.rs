//! The tree walk: finding the cells and bodies that act on a group.

use std::ops::Range;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::Particle;
use super::build::{Branch, Content, SortedBodies};
use super::frame::{LocalFrame, Point, Quadrupole};
use super::moments::Multipole;
use crate::math::set_bits;

/// What acts on one group, each list in the order of a breadth-first walk.
#[derive(Default)]
pub(super) struct InteractionLists<'a, const D: usize> {
    /// Cells that count as points. None is close to a body of the group.
    pub monopoles: Vec<Point<D>>,
    /// Cells that need their quadrupole too.
    pub quadrupoles: Vec<Quadrupole<D>>,
    /// The bodies of opened leaves, among them the group's own.
    pub bodies: Vec<Point<D>>,
    /// The same bodies, in f64.
    pub leaves: Vec<&'a [Particle<D>]>,
    /// Cells and bodies beyond the range of the frame.
    pub remote: Vec<Multipole<D>>,
    branches: Vec<&'a Branch<D>>,
}

impl<'a, const D: usize> InteractionLists<'a, D> {
    #[inline(always)]
    pub fn walk<S: Simd>(&mut self, simd: S, sources: &'a SortedBodies<D>, frame: &LocalFrame<D>) {
        self.monopoles.clear();
        self.quadrupoles.clear();
        self.bodies.clear();
        self.leaves.clear();
        self.remote.clear();
        self.branches.clear();
        self.branches.push(&sources.root);
        let remote = frame.remote * frame.remote;
        let mut next = 0;
        while let Some(&branch) = self.branches.get(next) {
            next += 1;
            let gap = gaps_squared(simd, branch, frame);
            let beyond = |squares| gap.simd_gt(f64x8::load_array_ref(simd, squares));
            let is_far = beyond(&branch.opening_squared) & gap.simd_gt(frame.close * frame.close);
            let is_far = is_far.to_bitmask() as u8;
            let is_point = beyond(&branch.monopole_squared).to_bitmask() as u8;
            let extent = gap + f64x8::load_array_ref(simd, &branch.radius_squared);
            let in_range = extent.simd_lt(remote).to_bitmask() as u8;
            let (accepted, opened) = (branch.occupied & is_far, branch.occupied & !is_far);
            for digit in set_bits(accepted & in_range & is_point) {
                self.monopoles.push(frame.point(&branch.multipoles[digit].monopole));
            }
            for digit in set_bits(accepted & in_range & !is_point) {
                self.quadrupoles.push(frame.quadrupole(&branch.multipoles[digit]));
            }
            for digit in set_bits(accepted & !in_range) {
                self.remote.push(branch.multipoles[digit]);
            }
            for digit in set_bits(opened) {
                match &branch.contents[digit] {
                    Content::Branch(branch) => self.branches.push(branch),
                    Content::Leaf(Range { start, end }) => {
                        let leaf = &sources.bodies[*start as usize..*end as usize];
                        if in_range >> digit & 1 == 1 {
                            self.leaves.push(leaf);
                        } else {
                            self.remote.extend(leaf.iter().copied().map(Multipole::of_body));
                        }
                    }
                }
            }
        }
        for leaf in &self.leaves {
            for body in *leaf {
                self.bodies.push(frame.point(body));
            }
        }
    }
}

/// From each cell's centre of mass to the nearest point of the group's box.
#[inline(always)]
fn gaps_squared<S: Simd, const D: usize>(
    simd: S,
    branch: &Branch<D>,
    frame: &LocalFrame<D>,
) -> f64x8<S> {
    let zero = f64x8::splat(simd, 0.0);
    let mut squared = zero;
    for axis in 0..D {
        let offset = f64x8::load_array_ref(simd, &branch.centers[axis]) - frame.center[axis];
        let gap = offset.abs() - frame.half_size[axis];
        squared += gap.simd_gt(zero).select(gap * gap, zero);
    }
    squared
}
