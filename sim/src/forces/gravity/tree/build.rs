//! Sorting bodies into cells, and cells into groups.

use std::mem::take;
use std::ops::Range;

use rayon::prelude::*;

use super::keys::{Key, sort_in_own_cube};
use super::moments::{Moments, Multipole};
use super::{BODIES_PER_TASK, Particle};

/// A cell with more bodies is split.
const LEAF_SIZE: usize = 24;
/// The most bodies that share a walk.
const GROUP_SIZE: usize = 128;
/// Bounds the recursion. Only distances that differ by a factor of 2^90 or more get this deep.
const MAX_DEPTH: u32 = 128;

/// The eight cells into which one digit of the keys splits a cell.
pub(super) struct Branch<const D: usize> {
    /// The centres of mass by axis, so that one vector tests all eight.
    pub centers: [[f64; 8]; D],
    pub radius_squared: [f64; 8],
    pub opening_squared: [f64; 8],
    pub monopole_squared: [f64; 8],
    pub multipoles: [Multipole<D>; 8],
    pub contents: [Content<D>; 8],
    /// A bit for each cell that has bodies.
    pub occupied: u8,
    /// Where each cell's bodies start in the sorted order, and where the last ends.
    pub starts: [u32; 9],
}

pub(super) enum Content<const D: usize> {
    /// Indices in the sorted order. Where more bodies than a group holds share one position, this
    /// is only the first, which is given the mass of all.
    Leaf(Range<u32>),
    Branch(Box<Branch<D>>),
}

/// Some of the bodies, in the order of the tree.
pub(super) struct SortedBodies<const D: usize> {
    pub keys: Vec<Key>,
    pub bodies: Vec<Particle<D>>,
    /// Neighbours that share a walk.
    pub groups: Vec<Range<usize>>,
    /// Its first cell is the root cell, and the others are empty.
    pub root: Branch<D>,
}

impl<const D: usize> SortedBodies<D> {
    pub fn new() -> Self {
        let root = Branch::new([0; 9]);
        Self { keys: Vec::new(), bodies: Vec::new(), groups: Vec::new(), root }
    }

    pub fn mass(&self) -> f64 {
        self.root.multipoles[0].monopole.mass
    }

    pub fn rebuild(
        &mut self,
        particles: &[Particle<D>],
        rows: impl Iterator<Item = u32>,
        theta: f64,
    ) {
        self.keys.clear();
        self.keys.extend(rows.map(Key::of_row));
        let count = self.keys.len();
        self.bodies.resize(count, Particle::NONE);
        self.root = Branch::new(std::array::from_fn(|end| if end == 0 { 0 } else { count as u32 }));
        let all = Span { start: 0, keys: &mut self.keys, bodies: &mut self.bodies };
        let builder = Builder { particles, count, theta };
        if count > 0 {
            let (content, moments) = builder.cell(all, 0);
            self.root.contents[0] = content;
            builder.set_cell(&mut self.root, 0, &moments);
        }
        self.groups.clear();
        self.root.collect_groups(0..1, &mut self.groups);
    }
}

/// The bodies of one cell.
#[derive(Default)]
struct Span<'a, const D: usize> {
    start: u32,
    keys: &'a mut [Key],
    bodies: &'a mut [Particle<D>],
}

impl<const D: usize> Span<'_, D> {
    fn split_off(&mut self, count: usize) -> Self {
        let (start, keys, bodies);
        (start, self.start) = (self.start, self.start + count as u32);
        (keys, self.keys) = take(&mut self.keys).split_at_mut(count);
        (bodies, self.bodies) = take(&mut self.bodies).split_at_mut(count);
        Self { start, keys, bodies }
    }

    fn first_difference(&self) -> Option<u32> {
        self.keys.first()?.first_difference(*self.keys.last()?)
    }
}

struct Builder<'a, const D: usize> {
    particles: &'a [Particle<D>],
    count: usize,
    theta: f64,
}

impl<const D: usize> Builder<'_, D> {
    fn cell(&self, span: Span<D>, depth: u32) -> (Content<D>, Moments<D>) {
        if span.keys.len() <= LEAF_SIZE || depth == MAX_DEPTH {
            return self.leaf(span);
        }
        // New keys at the root, and wherever their bits are used up, so that a distant outlier
        // costs the rest no resolution.
        if span.first_difference().is_none() {
            sort_in_own_cube(span.keys, self.particles);
        }
        match span.first_difference() {
            Some(shift) => self.branch(span, shift, depth),
            None => self.leaf(span),
        }
    }

    fn leaf(&self, Span { start, keys, bodies }: Span<D>) -> (Content<D>, Moments<D>) {
        for (body, key) in bodies.iter_mut().zip(keys) {
            *body = self.particles[key.row()];
        }
        let moments = Moments::of(bodies.iter().copied().map(Moments::of_body));
        let mut count = bodies.len();
        if count > GROUP_SIZE && moments.is_point() {
            (bodies[0].mass, count) = (moments.multipole.monopole.mass, 1);
        }
        (Content::Leaf(start..start + count as u32), moments)
    }

    fn branch(&self, mut span: Span<D>, shift: u32, depth: u32) -> (Content<D>, Moments<D>) {
        let is_large = span.keys.len() > BODIES_PER_TASK;
        let mut starts = [span.start; 9];
        let mut spans: [Span<D>; 8] = std::array::from_fn(|digit| {
            let part = span.split_off(span.keys.partition_point(|key| key.digit(shift) <= digit));
            starts[digit + 1] = span.start;
            part
        });
        let mut branch = Box::new(Branch::new(starts));
        let mut moments = [Moments::NONE; 8];
        let fill = |((span, content), moments): ((&mut Span<D>, &mut Content<D>), &mut _)| {
            if !span.keys.is_empty() {
                (*content, *moments) = self.cell(take(span), depth + 1);
            }
        };
        if is_large {
            let cells = spans.par_iter_mut().zip(&mut branch.contents).zip(&mut moments);
            cells.with_max_len(1).for_each(fill);
        } else {
            spans.iter_mut().zip(&mut branch.contents).zip(&mut moments).for_each(fill);
        }
        let occupied = (0..8).filter(|&digit| starts[digit] < starts[digit + 1]);
        for digit in occupied.clone() {
            self.set_cell(&mut branch, digit, &moments[digit]);
        }
        (Content::Branch(branch), Moments::of(occupied.map(|digit| moments[digit])))
    }

    fn set_cell(&self, branch: &mut Branch<D>, digit: usize, moments: &Moments<D>) {
        let count = f64::from(branch.starts[digit + 1] - branch.starts[digit]);
        let limits = moments.limits(count, self.count as f64, self.theta);
        branch.occupied |= 1 << digit;
        branch.radius_squared[digit] = limits.radius;
        branch.opening_squared[digit] = limits.opening;
        branch.monopole_squared[digit] = limits.monopole;
        branch.multipoles[digit] = moments.multipole;
        for axis in 0..D {
            branch.centers[axis][digit] = moments.multipole.monopole.position[axis];
        }
    }
}

impl<const D: usize> Content<D> {
    fn collect_groups(&self, indices: Range<usize>, groups: &mut Vec<Range<usize>>) {
        match self {
            Self::Branch(branch) => branch.collect_groups(0..8, groups),
            Self::Leaf(_) => {
                let starts = indices.clone().step_by(GROUP_SIZE);
                groups.extend(starts.map(|start| start..indices.end.min(start + GROUP_SIZE)));
            }
        }
    }
}

impl<const D: usize> Branch<D> {
    #[inline(always)]
    fn new(starts: [u32; 9]) -> Self {
        Self {
            centers: [[0.0; 8]; D],
            radius_squared: [0.0; 8],
            opening_squared: [0.0; 8],
            monopole_squared: [0.0; 8],
            multipoles: [Multipole::NONE; 8],
            contents: [const { Content::Leaf(0..0) }; 8],
            occupied: 0,
            starts,
        }
    }

    /// Halves the run of cells until it is small enough, so that a group is always a box.
    fn collect_groups(&self, digits: Range<usize>, groups: &mut Vec<Range<usize>>) {
        let indices = self.starts[digits.start] as usize..self.starts[digits.end] as usize;
        if indices.len() <= GROUP_SIZE {
            groups.extend((!indices.is_empty()).then_some(indices));
        } else if digits.len() == 1 {
            self.contents[digits.start].collect_groups(indices, groups);
        } else {
            let middle = digits.start + digits.len() / 2;
            self.collect_groups(digits.start..middle, groups);
            self.collect_groups(middle..digits.end, groups);
        }
    }
}
