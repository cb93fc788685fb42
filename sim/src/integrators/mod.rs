//! Time integration of the stepped forces.

mod adaptive;
mod clock;
mod fixed;
mod kick;
mod stepper;

pub(crate) use clock::StepClock;
pub(crate) use stepper::{Method, Stepper};
