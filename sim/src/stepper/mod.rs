//! Integrators.

pub(crate) mod adaptive;
