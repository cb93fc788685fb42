//! What takes more than one instant to know. Each is worked out on a thread of its own.

pub mod forecast;
pub mod path_length;
pub mod trails;

use macroquad::math::DVec3;
use reprise_formats::scenario::Rules;

/// Tells a step through a periodic wall, which no line should show, from any other.
pub fn wraps(rules: &Rules) -> impl Fn(DVec3, DVec3) -> bool + use<> {
    let half = crate::scene::frame::to_world(
        &rules.periods().map(|period| if period > 0.0 { period / 2.0 } else { f64::INFINITY }),
    );
    move |from, to| (to - from).abs().cmpgt(half).any()
}
