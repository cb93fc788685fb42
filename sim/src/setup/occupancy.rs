//! Which balls a ball overlaps, in constant time whatever the mix of sizes and the scene's extent.
//!
//! Radii within a factor of two share a hashed grid. A query is cheap for a ball that is no larger
//! than those stored, so callers go from the largest to the smallest.

use std::collections::BTreeMap;

use super::ball::Ball;
use crate::math::{Vector, greater};
use crate::world::Boundary;

/// At this many radii to a cell, a ball's reach spans two cells on each axis.
const CELL_RADII: f64 = 4.0;

/// Cells that are neighbours along x stay neighbours in memory.
const STRIDES: [u64; 4] = [1, 0x9e37_79b9_7f4a_7c15, 0xc2b2_ae3d_27d4_eb4f, 0x1656_67b1_9e37_79f9];

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Occupant<const D: usize> {
    pub position: Vector<D>,
    pub radius: f64,
    /// The slot, with the top bit set for a fixed body.
    tag: u32,
    next: u32,
}

impl<const D: usize> Occupant<D> {
    pub fn slot(&self) -> usize {
        (self.tag & !(1 << 31)) as usize
    }

    pub fn is_fixed(&self) -> bool {
        self.tag >> 31 == 1
    }
}

pub(super) struct Occupancy<const D: usize> {
    boundary: Boundary<D>,
    /// Largest first.
    grids: Vec<Grid<D>>,
}

struct Grid<const D: usize> {
    class: u64,
    largest_radius: f64,
    cells_per_length: Vector<D>,
    /// Cells in a period, or 0 along an axis that has none.
    cells_per_period: [i64; D],
    /// In a part of a scene, several buckets share a chain.
    buckets: usize,
    heads: Vec<u32>,
    occupants: Vec<Occupant<D>>,
    left_out: usize,
}

fn class_of(radius: f64) -> u64 {
    radius.abs().to_bits() >> 52
}

/// By class, the largest radius and the count.
#[derive(Default)]
pub(super) struct RadiusClasses(BTreeMap<u64, (f64, usize)>);

impl RadiusClasses {
    fn of(radii: impl Iterator<Item = f64>) -> Self {
        let mut classes = Self::default();
        classes.extend(radii);
        classes
    }

    pub fn extend(&mut self, radii: impl Iterator<Item = f64>) {
        for radius in radii {
            let (largest, count) = self.0.entry(class_of(radius)).or_default();
            (*largest, *count) = (greater(*largest, radius), *count + 1);
        }
    }
}

impl<const D: usize> Occupancy<D> {
    /// Empty, with room for balls of exactly these radii.
    pub fn new(boundary: Boundary<D>, radii: impl Iterator<Item = f64>) -> Self {
        let classes = RadiusClasses::of(radii);
        Self::with_room(boundary, &classes, &classes)
    }

    /// Empty, with room for some of the balls of `whole`. Once they are in, it finds them in the
    /// order in which it would among all of `whole`, but for one of the radius `absent`.
    pub fn part_of(
        boundary: Boundary<D>,
        whole: &RadiusClasses,
        absent: Option<f64>,
        radii: impl Iterator<Item = f64>,
    ) -> Self {
        let mut part = Self::with_room(boundary, whole, &RadiusClasses::of(radii));
        for grid in &mut part.grids {
            grid.left_out -= usize::from(absent.map(class_of) == Some(grid.class));
        }
        part
    }

    fn with_room(boundary: Boundary<D>, whole: &RadiusClasses, room: &RadiusClasses) -> Self {
        let mut cell = 1.0;
        let grids = whole.0.iter().rev().map(|(&class, &(largest_radius, count))| {
            let room = room.0.get(&class).map_or(0, |&(_, room)| room);
            // Points, the last class, take the cells of the smallest balls that can hit them.
            if class > 0 {
                cell = CELL_RADII * largest_radius;
            }
            let cells_per_period = boundary.period.0.map(|period| {
                if period > 0.0 { ((period / cell) as i64).clamp(1, 1 << 40) } else { 0 }
            });
            Grid {
                class,
                largest_radius,
                cells_per_length: Vector::from_fn(|axis| match cells_per_period[axis] {
                    0 => 1.0 / cell,
                    cells => cells as f64 / boundary.period[axis],
                }),
                cells_per_period,
                buckets: (2 * count).next_power_of_two(),
                heads: vec![END; (2 * room).next_power_of_two()],
                occupants: Vec::with_capacity(room),
                left_out: count - room,
            }
        });
        Self { boundary, grids: grids.collect() }
    }

    pub fn insert(&mut self, ball: Ball<D>, slot: usize) {
        let Ball { position, radius, is_fixed } = ball;
        let grid = self.grids.iter_mut().find(|grid| grid.class == class_of(radius));
        let grid = grid.expect("every radius was announced");
        let chain = grid.bucket(grid.cell(position)) & (grid.heads.len() - 1);
        let next = std::mem::replace(&mut grid.heads[chain], grid.occupants.len() as u32);
        let tag = slot as u32 | u32::from(is_fixed) << 31;
        grid.occupants.push(Occupant { position, radius, tag, next });
    }

    /// An occupant that `counts` and is nearer than `fraction` of the contact distance.
    pub fn overlapping(
        &self,
        ball: Ball<D>,
        fraction: f64,
        counts: impl Fn(&Occupant<D>) -> bool,
    ) -> Option<&Occupant<D>> {
        let overlaps = |other: &Occupant<D>| {
            let contact = (ball.radius + other.radius) * fraction;
            let separation = self.boundary.shortest(other.position - ball.position);
            separation.norm_squared() < contact * contact && counts(other)
        };
        self.grids.iter().find_map(|grid| grid.find(ball, &overlaps))
    }
}

impl<const D: usize> Grid<D> {
    #[inline]
    fn cell(&self, position: Vector<D>) -> [i64; D] {
        const WHOLE: f64 = (1u64 << 52) as f64;
        std::array::from_fn(|axis| {
            let cells = position[axis] * self.cells_per_length[axis];
            if cells.abs() < WHOLE {
                return cells as i64 - i64::from(cells < (cells as i64) as f64);
            }
            // Far out, each representable number is a cell of its own.
            let beyond = (cells.abs().to_bits() - WHOLE.to_bits()) as i64;
            (WHOLE as i64 + beyond) * cells.signum() as i64
        })
    }

    #[inline]
    fn bucket(&self, cell: [i64; D]) -> usize {
        let hash = (0..D).fold(0u64, |hash, axis| {
            let index = match self.cells_per_period[axis] {
                0 => cell[axis],
                cells if (0..cells).contains(&cell[axis]) => cell[axis],
                cells if (-cells..0).contains(&cell[axis]) => cell[axis] + cells,
                cells => cell[axis].rem_euclid(cells),
            };
            let product = (index as u64).wrapping_mul(STRIDES[axis]);
            hash.wrapping_add(if axis == 0 { product } else { product >> 32 })
        });
        hash as usize & (self.buckets - 1)
    }

    #[inline]
    fn find(&self, ball: Ball<D>, test: &impl Fn(&Occupant<D>) -> bool) -> Option<&Occupant<D>> {
        let reach = Vector([ball.radius + self.largest_radius; D]);
        if reach[0] == 0.0 || self.occupants.is_empty() {
            return None;
        }
        let (low, high) = (self.cell(ball.position - reach), self.cell(ball.position + reach));
        let cells: f64 = (0..D).map(|axis| high[axis].abs_diff(low[axis]) as f64 + 1.0).product();
        if cells > (self.occupants.len() + self.left_out) as f64 {
            return self.occupants.iter().find(|other| test(other));
        }
        let mut cell = low;
        loop {
            let bucket = self.bucket(cell);
            let mut index = self.heads[bucket & (self.heads.len() - 1)];
            while index != END {
                let other = &self.occupants[index as usize];
                if test(other)
                    && (self.buckets == self.heads.len()
                        || self.bucket(self.cell(other.position)) == bucket)
                {
                    return Some(other);
                }
                index = other.next;
            }
            let axis = (0..D).find(|&axis| cell[axis] < high[axis])?;
            cell[axis] += 1;
            cell[..axis].copy_from_slice(&low[..axis]);
        }
    }
}
