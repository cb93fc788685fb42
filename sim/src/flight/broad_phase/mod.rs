//! The broad phase: which pairs to test for contact. No result depends on it.

mod neighbor_lists;
mod swept_bvh;

pub(super) use neighbor_lists::{NeighborLists, exit_time};
pub(super) use swept_bvh::SweptBvh;
