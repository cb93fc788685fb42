//! A k-d tree over the centres of blocks.

use kiddo::{ImmutableKdTree, SquaredEuclidean};

/// The immutable tree, because the mutable one refuses many coincident points.
#[derive(Default)]
pub(super) struct Tree<const D: usize>(Option<ImmutableKdTree<f64, D>>);

impl<const D: usize> Tree<D> {
    pub fn rebuild(&mut self, points: &[[f64; D]]) {
        self.0 = (!points.is_empty()).then(|| {
            ImmutableKdTree::new_from_slice(points).expect("there are fewer than 2^32 blocks")
        });
    }

    /// Visits the index of each point within `radius` of `center`.
    pub fn visit_within(&self, radius: f64, center: [f64; D], mut visit: impl FnMut(u32)) {
        if let Some(tree) = &self.0 {
            tree.query(&center)
                .within::<SquaredEuclidean<f64>>(radius * radius)
                .unsorted()
                .visit(|found| visit(found.item));
        }
    }
}
