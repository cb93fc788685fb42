//! Exact flight: bodies move on lines or parabolas from one event to the next.

mod advance;
mod broad_phase;
mod event_queue;
mod obstacles;
mod predict;
mod predictor;
mod respond;
mod scan;
mod stall;

pub(crate) use advance::Flight;
