//! Time integration of the stepped forces.

pub(crate) mod adaptive;
pub(crate) mod fixed;
mod kick;
