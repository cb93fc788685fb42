//! Matching a time that a user typed with one that a run computed, so that 0.3 finds `3 * 0.1`.

const ROUND_OFF: f64 = 4.0 * f64::EPSILON;

pub(crate) fn earliest_meant(time: f64) -> f64 {
    time * (1.0 - ROUND_OFF)
}

pub(crate) fn latest_meant(time: f64) -> f64 {
    time * (1.0 + ROUND_OFF)
}
