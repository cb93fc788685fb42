//! Time integration of the stepped forces.

mod adaptive;
mod fixed;
mod hybrid;
mod kick;
mod near_pairs;
mod stepper;

pub(crate) use stepper::{Method, Stepper};
