//! Time integration of the stepped forces.

mod adaptive;
mod clock;
mod fixed;
mod hybrid;
mod kick;
mod near_pairs;
mod stepper;

pub(crate) use clock::StepClock;
pub(crate) use stepper::{Method, Stepper};
