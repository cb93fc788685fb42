//! What the tests of the engine share.

pub mod agreement;
pub mod life_scene;
pub mod random_scene;
pub mod wall_scene;

use reprise_sim::{
    BroadPhaseMethod, Event, Input, Machine, Scenario, SimdLevel, Simulation, Tuning,
};

pub fn start(text: &str) -> Simulation {
    try_start(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub fn try_start(text: &str) -> Result<Simulation, reprise_sim::Error> {
    Simulation::new(&Scenario::parse(text)?, &Machine::new(Some(1))?)
}

/// By its number, a machine that takes one of the engine's paths even in a small scene: each SIMD
/// level, each broad phase, and domains whose halos are ample or far too narrow.
pub fn forcing_machine(number: u64) -> Machine {
    let number = number as usize;
    let methods = [None, Some(BroadPhaseMethod::SweptGrid), Some(BroadPhaseMethod::NeighborLists)];
    let tuning = Tuning {
        broad_phase: methods[[0, 1, 1, 2][number % 4]],
        domains: [None, Some(2), None, Some(3), Some(8)][number % 5],
        halo_scale: Some([1.0, 0.1, 0.4, 1.0, 0.2, 0.05, 1.0][number % 7]),
    };
    let machine = Machine::new(Some(1)).unwrap().with_tuning(tuning);
    let simd = [SimdLevel::Auto, SimdLevel::Baseline, SimdLevel::Avx2][number % 3];
    machine.clone().with_simd(simd).unwrap_or(machine)
}

/// An input from its keys in TOML.
pub fn input(keys: &str) -> Input {
    let keys: toml::Table = keys.parse().unwrap();
    keys.into_iter().fold(Input::new(""), |input, (key, value)| input.with(&key, value))
}

pub fn start_on(text: &str, machine: &Machine) -> Simulation {
    Simulation::new(&Scenario::parse(text).expect(text), machine).expect(text)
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
