//! A bounding volume hierarchy over the paths of one step, for bodies that move far together but
//! seldom meet.
//!
//! A disc rotates by several spacings a step, which would invalidate every neighbour list. Here
//! each body has a box at the start of the step and one at its end, so a common motion costs
//! nothing. Eight slots make a node, eight nodes the next, and so on; slots are kept in spatial
//! order.

mod boxes;
mod order;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::machine::BODIES_PER_TASK;
use crate::math::{Vector, set_bits};
use crate::world::{Flags, Slot, World};
use boxes::{Boxes, FANOUT, Node};

/// The cost of sorting one body, in node tests.
const SORTING_COST: u64 = 40;

pub(crate) struct SweptBvh<const D: usize> {
    level: Level,
    /// The start and end of the step.
    times: [f64; 2],
    /// A point among the bodies. Boxes are relative to it, which keeps them precise in `f32`.
    origin: Vector<D>,
    slots: usize,
    has_new_body: bool,
    /// By height: the first holds the bodies, and the last is one node.
    nodes: Vec<Vec<Node<D>>>,
    /// A bit for each slot whose body may meet another.
    has_candidates: Vec<u8>,
    /// The node tests in the first step after sorting, and the excess over that in all steps since.
    fresh_tests: u64,
    wasted_tests: u64,
}

impl<const D: usize> SweptBvh<D> {
    /// Paths must be straight and space not periodic, which gravity ensures.
    pub fn is_applicable(world: &World<D>) -> bool {
        world.has_mergers() && world.rules.gravity.is_some() && !world.has_field()
    }

    pub fn new(level: Level) -> Self {
        Self {
            level,
            times: [0.0; 2],
            origin: Vector::ZERO,
            slots: 0,
            has_new_body: false,
            nodes: Vec::new(),
            has_candidates: Vec::new(),
            fresh_tests: 0,
            wasted_tests: 0,
        }
    }

    /// Fits the boxes to every body's path from now to `end`. This may move bodies to other slots.
    pub fn refit(&mut self, world: &mut World<D>, end: f64) {
        let needs_rebuild = self.slots != world.bodies.motion.len()
            || self.wasted_tests > SORTING_COST * self.slots as u64
            || 8 * world.bodies.len() < 7 * self.slots;
        if needs_rebuild {
            self.origin = order::arrange(world);
            self.slots = world.bodies.len();
        }
        self.times = [world.time, end];
        self.fill_nodes(world);
        let tests = self.mark_candidates();
        if needs_rebuild {
            (self.fresh_tests, self.wasted_tests) = (tests, 0);
        }
        self.wasted_tests += tests.saturating_sub(self.fresh_tests);
    }

    /// Whether a body has been added since `refit`.
    pub fn needs_rebuild(&self) -> bool {
        self.has_new_body
    }

    /// Refits one body's path or size.
    pub fn update(&mut self, world: &World<D>, slot: usize) {
        if slot >= self.slots {
            self.has_new_body = true;
            return;
        }
        let boxes = self.boxes_of(world, slot);
        let mut index = slot;
        self.has_candidates[slot / FANOUT] |= 1 << (slot % FANOUT);
        self.nodes[0][slot / FANOUT].set(slot % FANOUT, &boxes);
        for nodes in &mut self.nodes[1..] {
            index /= FANOUT;
            let node = &mut nodes[index / FANOUT];
            node.set(index % FANOUT, &node.get(index % FANOUT).union(&boxes));
        }
    }

    /// The bodies that this one may touch before the end, and perhaps some removed ones.
    #[inline(always)]
    pub fn neighbors(&self, slot: usize) -> Vec<Slot> {
        let mut found = Vec::new();
        if slot < self.slots && self.has_candidates[slot / FANOUT] >> (slot % FANOUT) & 1 == 1 {
            dispatch!(self.level, simd => self.find_neighbors(simd, slot, &mut found));
        }
        found
    }

    #[inline(always)]
    fn find_neighbors<S: Simd>(&self, simd: S, slot: usize, found: &mut Vec<Slot>) {
        let own = self.nodes[0][slot / FANOUT].get(slot % FANOUT).splat(simd);
        let mut traversal = Traversal::new(self);
        while let Some(leaf) = traversal.next_leaf(simd, &own) {
            let others = set_bits(self.nodes[0][leaf].may_overlap(simd, &own))
                .map(|lane| FANOUT * leaf + lane);
            found.extend(others.filter(|&other| other != slot).map(|other| other as Slot));
        }
    }

    #[inline(always)]
    fn boxes_of(&self, world: &World<D>, slot: usize) -> Boxes<D> {
        if world.bodies.properties[slot].flags.has(Flags::REMOVED) {
            return Boxes::EMPTY;
        }
        Boxes::around(&world.bodies.motion[slot], self.times, self.origin)
    }

    fn fill_nodes(&mut self, world: &World<D>) {
        let mut nodes = std::mem::take(&mut self.nodes);
        let height = (self.slots.max(FANOUT + 1) - 1).ilog(FANOUT) as usize + 1;
        nodes.resize_with(height, Vec::new);
        Node::fill(&mut nodes[0], self.slots, |slot| self.boxes_of(world, slot));
        for height in 1..height {
            let (below, above) = nodes.split_at_mut(height);
            let below = &below[height - 1];
            Node::fill(&mut above[0], below.len(), |index| below[index].bounds());
        }
        self.nodes = nodes;
    }

    /// Sets `has_candidates`, and returns how many nodes it tested.
    fn mark_candidates(&mut self) -> u64 {
        let mut has_candidates = std::mem::take(&mut self.has_candidates);
        has_candidates.resize(self.nodes[0].len(), 0);
        let size = BODIES_PER_TASK / FANOUT;
        let task = |(task, marks): (usize, &mut [u8])| {
            let first = task * size;
            dispatch!(self.level, simd => self.mark_leaves(simd, first, marks))
        };
        let tests =
            has_candidates.par_chunks_mut(size).enumerate().map(task).reduce(|| 0, |a, b| a + b);
        self.has_candidates = has_candidates;
        tests
    }

    #[inline(always)]
    fn mark_leaves<S: Simd>(&self, simd: S, first: usize, marks: &mut [u8]) -> u64 {
        let mut tests = 0;
        for (mark, leaf) in marks.iter_mut().zip(first..) {
            let (node, bounds) =
                (&self.nodes[0][leaf], self.nodes[1][leaf / FANOUT].get(leaf % FANOUT));
            let bounds = bounds.splat(simd);
            let mut traversal = Traversal::new(self);
            *mark = 0;
            while let Some(near) = traversal.next_leaf(simd, &bounds) {
                let others = &self.nodes[0][near];
                for lane in set_bits(others.may_overlap(simd, &bounds)) {
                    let itself = u8::from(near == leaf) << lane;
                    *mark |= node.may_overlap(simd, &others.get(lane).splat(simd)) & !itself;
                    tests += 1;
                }
                tests += 1;
            }
            tests += traversal.tests;
        }
        tests
    }
}

/// A depth-first traversal to the leaves that a swept box may overlap.
struct Traversal<'a, const D: usize> {
    nodes: &'a [Vec<Node<D>>],
    /// The current node. The traversal starts above the root.
    height: usize,
    index: usize,
    /// Eight bits for each height from here up: the children still to visit.
    pending: u128,
    tests: u64,
}

impl<'a, const D: usize> Traversal<'a, D> {
    #[inline(always)]
    fn new(bvh: &'a SweptBvh<D>) -> Self {
        Self { nodes: &bvh.nodes, height: bvh.nodes.len(), index: 0, pending: 1, tests: 0 }
    }

    #[inline(always)]
    fn next_leaf<S: Simd>(&mut self, simd: S, boxes: &boxes::Splat<S, D>) -> Option<usize> {
        while self.pending != 0 {
            let bit = self.pending.trailing_zeros() as usize;
            let (climb, lane) = (bit / FANOUT, bit % FANOUT);
            self.pending = (self.pending & (self.pending - 1)) >> (FANOUT * climb);
            self.height += climb;
            self.index >>= FANOUT.ilog2() as usize * climb;
            let child = FANOUT * self.index + lane;
            if self.height == 1 {
                return Some(child);
            }
            (self.height, self.index) = (self.height - 1, child);
            let overlapping = self.nodes[self.height][child].may_overlap(simd, boxes);
            self.pending = self.pending << FANOUT | u128::from(overlapping);
            self.tests += 1;
        }
        None
    }
}
