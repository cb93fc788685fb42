//! Exact flight: bodies move on lines or parabolas from one event to the next.

mod advance;
mod calendar;
mod obstacles;
mod planner;
mod predict;
mod respond;
mod scan;
mod shells;
mod stall;
mod sweep;

pub(crate) use advance::Flight;
