//! A table of cells that repeats through space, so that empty space costs nothing. Each cell lists
//! the bodies whose boxes touch it.

use std::array::from_fn;

use crate::flight::broad_phase::lattice::{COORDINATE_RANGE, Lattice, Site};
use crate::math::Vector;
use crate::world::Slot;

pub(super) struct Cells<const D: usize> {
    sides: [u32; D],
    /// Copies of the table in the range of a coordinate.
    repeats: [u32; D],
    /// Cells in the lattice's unit of length, which is about one.
    per_unit: [f32; D],
    pub members: Vec<Vec<Slot>>,
}

/// The cells that a box touches.
pub(super) struct Span<const D: usize> {
    first: [u32; D],
    counts: [u32; D],
}

impl<const D: usize> Cells<D> {
    /// Cells of about the lattice's unit, and at most `most` of them, for bodies within `extent`.
    pub fn new(lattice: &Lattice<D>, extent: Vector<D>, most: usize) -> Self {
        let in_range: [u32; D] = from_fn(|axis| {
            ((COORDINATE_RANGE * f64::from(lattice.step[axis])).round() as u32).max(1)
        });
        let mut sides: [u32; D] =
            from_fn(|axis| in_range[axis].min((extent[axis] as u32).saturating_add(2)));
        let size = |sides: &[u32; D]| {
            sides.iter().fold(1usize, |size, &side| size.saturating_mul(side as usize))
        };
        while size(&sides) > most.max(1) {
            if let Some(longest) = sides.iter_mut().max() {
                *longest -= longest.div_ceil(16);
            }
        }
        let repeats: [u32; D] = from_fn(|axis| in_range[axis] / sides[axis]);
        let sides = from_fn(|axis| in_range[axis] / repeats[axis]);
        Self {
            sides,
            repeats,
            per_unit: from_fn(|axis| {
                let cells = f64::from(sides[axis]) * f64::from(repeats[axis]);
                (cells / (COORDINATE_RANGE * f64::from(lattice.step[axis]))) as f32
            }),
            members: vec![Vec::new(); size(&sides)],
        }
    }

    /// The cells under a ball that moves from `site` by `travel`.
    #[inline(always)]
    pub fn span(&self, site: Site<D>, travel: [f32; D], radius: f32) -> Span<D> {
        /// Cells have this many bits of fraction.
        const FRACTION: u32 = 16;
        let mut span = Span { first: [0; D], counts: [0; D] };
        for axis in 0..D {
            let side = i64::from(self.sides[axis]);
            let within_table = i64::from(site[axis].wrapping_mul(self.repeats[axis]));
            let place = (within_table * side) >> (32 - FRACTION);
            let scale = self.per_unit[axis] * (1 << FRACTION) as f32;
            let (travel, radius) = ((travel[axis] * scale) as i32, (radius * scale) as i32);
            let low = (place + i64::from(travel.min(0)) - i64::from(radius)) >> FRACTION;
            let high = (place + i64::from(travel.max(0)) + i64::from(radius)) >> FRACTION;
            let is_whole = high - low >= side.min(1 << 14);
            span.counts[axis] = if is_whole { side } else { high - low + 1 } as u32;
            span.first[axis] =
                if is_whole { 0 } else { low + if low < 0 { side } else { 0 } } as u32;
        }
        span
    }

    /// Calls `visit` with the index of each cell of a span.
    #[inline(always)]
    pub fn for_each(sides: [u32; D], span: &Span<D>, mut visit: impl FnMut(usize)) {
        let place = |axis: usize, step: u32| {
            let cell = span.first[axis] + step;
            if cell >= sides[axis] { cell - sides[axis] } else { cell }
        };
        let mut steps = [0; D];
        for _ in 0..span.counts.iter().product::<u32>() {
            visit(
                (0..D).rev().fold(0, |index, axis| index * sides[axis] + place(axis, steps[axis]))
                    as usize,
            );
            // An odometer without branches, since the counts are unpredictable.
            let mut carry = 1;
            for axis in 0..D {
                let next = steps[axis] + carry;
                carry = u32::from(next == span.counts[axis]);
                steps[axis] = next * (1 - carry);
            }
        }
    }

    pub fn sides(&self) -> [u32; D] {
        self.sides
    }
}
