//! A grid of cells over the centres of blocks. Only occupied cells are stored, in order, so empty
//! space costs neither time nor memory.

use rayon::prelude::*;

use super::bounds::Bounds;

#[derive(Default)]
pub(super) struct Grid<const D: usize> {
    cells_per_step: f64,
    /// The cell and the index of each point, sorted by cell.
    entries: Vec<([i64; D], u32)>,
}

impl<const D: usize> Grid<D> {
    pub fn rebuild(&mut self, points: &[[f64; D]], cell_size: f64) {
        self.cells_per_step = 1.0 / cell_size;
        let mut entries = std::mem::take(&mut self.entries);
        entries.clear();
        entries.extend(points.iter().map(|&point| self.cell(point)).zip(0..));
        entries.par_sort_unstable();
        self.entries = entries;
    }

    /// Visits the index of each point in the cells that `bounds` touches.
    pub fn visit_cells(&self, bounds: Bounds<D>, mut visit: impl FnMut(u32)) {
        visit_slab(&self.entries, 0, &self.cell(bounds.low), &self.cell(bounds.high), &mut visit);
    }

    fn cell(&self, point: [f64; D]) -> [i64; D] {
        point.map(|site| (site * self.cells_per_step) as i64)
    }
}

/// The cells of `slab` agree on all axes before `axis`.
fn visit_slab<const D: usize>(
    slab: &[([i64; D], u32)],
    axis: usize,
    low: &[i64; D],
    high: &[i64; D],
    visit: &mut impl FnMut(u32),
) {
    let mut rest = &slab[slab.partition_point(|(cell, _)| cell[axis] < low[axis])..];
    if axis == D - 1 {
        let inside = rest.iter().take_while(|(cell, _)| cell[axis] <= high[axis]);
        return inside.for_each(|&(_, index)| visit(index));
    }
    while let Some((first, _)) = rest.first().filter(|(cell, _)| cell[axis] <= high[axis]) {
        let layer;
        (layer, rest) = rest.split_at(rest.partition_point(|(cell, _)| cell[axis] == first[axis]));
        visit_slab(layer, axis + 1, low, high, visit);
    }
}
