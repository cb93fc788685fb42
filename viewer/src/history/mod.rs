//! What takes more than one instant to know. Each has a worker of its own.

pub mod divergence;
pub mod engine_copy;
pub mod forecast;
pub mod path_length;
pub mod plots;
pub mod trails;

use std::time::Duration;

use macroquad::math::DVec3;
use reprise_formats::scenario::Rules;
use reprise_sim::Machine;

/// How long the worker of a plot reads on before it shows what it has.
const TIME_SLICE: Duration = Duration::from_millis(150);

/// Tells a step through a periodic wall, which no line should show, from any other.
pub fn wraps(rules: &Rules) -> impl Fn(DVec3, DVec3) -> bool + use<> {
    let half = crate::scene::frame::to_world(
        &rules.periods().map(|period| if period > 0.0 { period / 2.0 } else { f64::INFINITY }),
    );
    move |from, to| (to - from).abs().cmpgt(half).any()
}

/// On a thread of its own, a long replay does not hold up the engine.
fn one_thread(machine: &Machine) -> Machine {
    Machine::new(Some(1)).unwrap_or_else(|_| machine.clone())
}
