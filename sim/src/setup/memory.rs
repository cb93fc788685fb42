//! Refusing a scene that cannot fit in memory, before it is built.

use reprise_formats::platform::has_memory_for;
use reprise_formats::scenario::Rules;

/// For each coordinate of a body: about two thirds of the least that runs were measured to take, so
/// that none that fits is refused.
const BYTES: u64 = 45;
const BYTES_WITH_COLLISIONS: u64 = 85;

pub(super) fn check<const D: usize>(rules: &Rules, bodies: usize) -> Result<(), String> {
    let per_coordinate = if rules.collisions.is_some() { BYTES_WITH_COLLISIONS } else { BYTES };
    let bytes = (bodies as u64).saturating_mul(D as u64 * per_coordinate);
    if has_memory_for(bytes) {
        return Ok(());
    }
    Err(format!(
        "there is not enough memory for {bodies} bodies, which need over {} MB",
        bytes / 1_000_000
    ))
}
