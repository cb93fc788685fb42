//! The pairs that may meet within a step, without testing all of them.
//!
//! Bodies of a disc pass many others' places in a step, but hardly move relative to their
//! neighbours. So the cells of this k-d tree bound the travel as well as the position.

use crate::machine::BODIES_PER_TASK;
use crate::math::{Vector, greater, lesser};

const LEAF: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Mover<const D: usize> {
    pub position: Vector<D>,
    /// A velocity, times a span of time.
    pub travel: Vector<D>,
    pub reach_squared: f64,
    pub index: usize,
}

impl<const D: usize> Mover<D> {
    /// What defines a near pair.
    #[inline(always)]
    pub fn is_near(&self, other: &Self) -> bool {
        (other.position - self.position).norm_squared()
            < (self.reach_squared + other.reach_squared)
                + (other.travel - self.travel).norm_squared()
    }
}

/// The indices of each near pair, ascending. The movers are reordered.
pub(super) fn near_pairs<const D: usize>(movers: &mut [Mover<D>]) -> Vec<[usize; 2]> {
    let mut pairs = if movers.len() < 2 { Vec::new() } else { Cell::build(movers).1 };
    pairs.sort_unstable();
    pairs
}

/// The corners of a box.
#[derive(Clone, Copy)]
struct Bounds<const D: usize>([Vector<D>; 2]);

impl<const D: usize> Bounds<D> {
    fn of(points: impl Iterator<Item = Vector<D>>) -> Self {
        let empty = [Vector([f64::INFINITY; D]), Vector([f64::NEG_INFINITY; D])];
        Self(points.fold(empty, |[low, high], point| {
            [
                Vector::from_fn(|axis| lesser(low[axis], point[axis])),
                Vector::from_fn(|axis| greater(high[axis], point[axis])),
            ]
        }))
    }

    fn union(self, other: Self) -> Self {
        Self::of(self.0.into_iter().chain(other.0))
    }

    /// The least and the greatest squared distance between two points of the boxes. Rounding is
    /// monotonic, so they bound what [`Mover::is_near`] computes.
    fn least_squared(&self, other: &Self) -> f64 {
        let ([low, high], [other_low, other_high]) = (self.0, other.0);
        let gap = |axis| greater(other_low[axis] - high[axis], low[axis] - other_high[axis]);
        Vector::<D>::from_fn(|axis| greater(0.0, gap(axis))).norm_squared()
    }

    fn greatest_squared(&self, other: &Self) -> f64 {
        let ([low, high], [other_low, other_high]) = (self.0, other.0);
        let span = |axis| greater(other_high[axis] - low[axis], high[axis] - other_low[axis]);
        Vector::<D>::from_fn(span).norm_squared()
    }
}

struct Cell<'a, const D: usize> {
    positions: Bounds<D>,
    travels: Bounds<D>,
    reach_squared: f64,
    count: usize,
    content: Content<'a, D>,
}

enum Content<'a, const D: usize> {
    Movers(&'a [Mover<D>]),
    Halves(Box<[Cell<'a, D>; 2]>),
}

impl<'a, const D: usize> Cell<'a, D> {
    /// The cell of these movers, and the near pairs among them.
    fn build(movers: &'a mut [Mover<D>]) -> (Self, Vec<[usize; 2]>) {
        let (count, positions) = (movers.len(), Bounds::of(movers.iter().map(|it| it.position)));
        if count <= LEAF {
            let mut pairs = Vec::new();
            for (place, mover) in movers.iter().enumerate() {
                add_pairs(mover, &movers[..place], &mut pairs);
            }
            let travels = Bounds::of(movers.iter().map(|it| it.travel));
            let reach_squared = movers.iter().map(|it| it.reach_squared).fold(0.0, greater);
            let content = Content::Movers(movers);
            return (Self { positions, travels, reach_squared, count, content }, pairs);
        }
        let sides = positions.0[1] - positions.0[0];
        let axis = (0..D).fold(0, |best, axis| if sides[axis] > sides[best] { axis } else { best });
        movers.select_nth_unstable_by(count / 2, |a, b| {
            a.position[axis].total_cmp(&b.position[axis])
        });
        let (below, above) = movers.split_at_mut(count / 2);
        let ((below, mut pairs), (above, more)) = if count < BODIES_PER_TASK {
            (Self::build(below), Self::build(above))
        } else {
            rayon::join(|| Self::build(below), || Self::build(above))
        };
        pairs.extend(more);
        below.add_pairs_with(&above, &mut pairs);
        let travels = below.travels.union(above.travels);
        let reach_squared = greater(below.reach_squared, above.reach_squared);
        let content = Content::Halves(Box::new([below, above]));
        (Self { positions, travels, reach_squared, count, content }, pairs)
    }

    fn add_pairs_with(&self, other: &Self, pairs: &mut Vec<[usize; 2]>) {
        let reach_squared = (self.reach_squared + other.reach_squared)
            + self.travels.greatest_squared(&other.travels);
        if self.positions.least_squared(&other.positions) >= reach_squared {
            return;
        }
        let (larger, smaller) =
            if self.count < other.count { (other, self) } else { (self, other) };
        match (&larger.content, &smaller.content) {
            (Content::Halves(halves), _) => {
                halves.iter().for_each(|half| half.add_pairs_with(smaller, pairs));
            }
            (Content::Movers(movers), Content::Movers(others)) => {
                movers.iter().for_each(|mover| add_pairs(mover, others, pairs));
            }
            (Content::Movers(_), Content::Halves(_)) => unreachable!("a leaf is the smaller cell"),
        }
    }
}

fn add_pairs<const D: usize>(mover: &Mover<D>, others: &[Mover<D>], pairs: &mut Vec<[usize; 2]>) {
    let near = others.iter().filter(|other| mover.is_near(other));
    pairs.extend(near.map(|it| [it.index.min(mover.index), it.index.max(mover.index)]));
}

#[cfg(test)]
mod tests {
    use super::{Mover, near_pairs};
    use crate::math::Vector;

    #[test]
    fn the_tree_finds_the_pairs_that_a_test_of_all_does() {
        let number = |index: usize, key: f64| libm::sin((index * index) as f64 * key + key);
        let mover = |index| {
            let position = Vector([number(index, 1.1), number(index, 2.3), number(index / 2, 3.7)]);
            let travel = Vector([-position[1], position[0], number(index, 4.1) * 0.1]) * 0.3;
            let reach_squared = if index % 500 == 0 { 0.1 } else { 1e-3 };
            Mover { position, travel, reach_squared, index }
        };
        for count in [0, 1, 2, 9, 3000] {
            let mut movers: Vec<Mover<3>> = (0..count).map(mover).collect();
            let all = (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b]));
            let expected: Vec<_> = all.filter(|&[a, b]| movers[a].is_near(&movers[b])).collect();
            assert!(count < 3000 || expected.len() > 1000);
            assert_eq!(near_pairs(&mut movers), expected);
        }
    }
}
