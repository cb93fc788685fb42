//! Integrators.

pub(crate) mod adaptive;
pub(crate) mod fixed;
mod kick;
