//! What the tests of the engine share.

pub mod agreement;
pub mod life_scene;
pub mod random_scene;

use reprise_sim::{Event, Machine, Scenario, Simulation};

pub fn start(text: &str) -> Simulation {
    try_start(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub fn try_start(text: &str) -> Result<Simulation, reprise_sim::Error> {
    Simulation::new(&Scenario::parse(text)?, &Machine::new(Some(1))?)
}

/// Advances, and returns the events on the way.
pub fn events_until(simulation: &mut Simulation, time: f64) -> Vec<Event> {
    let mut events = Vec::new();
    simulation.advance_with(time, &mut events).unwrap();
    events
}

/// Kinetic, potential and dissipated energy together.
pub fn ledger_total(simulation: &mut Simulation) -> f64 {
    let stats = simulation.stats();
    stats.kinetic + stats.potential.unwrap() + stats.dissipated.unwrap()
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

/// Equal spheres of diameter, mass and temperature 1 in a periodic cube.
pub fn gas(count: usize, packing: f64, layout: &str, restitution: f64) -> String {
    let size = libm::cbrt(count as f64 * std::f64::consts::PI / 6.0 / packing);
    format!(
        "boundary = {{ shape = 'box', size = {size}, walls = 'periodic' }}
         collisions = {{ restitution = {restitution} }}
         group = [{{ layout = '{layout}', count = {count}, radius = 0.5, temperature = 1 }}]"
    )
}
