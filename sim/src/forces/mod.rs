//! The stepped forces. Each reads a world whose moving bodies are all stored as of now, and adds
//! to accelerations by row.

pub(crate) mod gravity;
pub(crate) mod life;
