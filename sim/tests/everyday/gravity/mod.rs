//! Gravity: its two sums, the integrators, and mergers.

mod adaptive;
mod curved_contacts;
mod direct;
mod hybrid;
mod hybrid_events;
mod mergers;
mod orbits;
mod starters;
mod tree;

use reprise_formats::scenario::{Body, GravityMethod};
use reprise_formats::snapshot::Point;
use reprise_sim::{Machine, Scenario, SimdLevel, Simulation, Snapshot};
use reprise_sim::{Observer, Subscription};

use crate::support::start;

/// One thread and several, at each SIMD level that this CPU has.
fn machines() -> Vec<Machine> {
    let levels = [SimdLevel::Auto, SimdLevel::Baseline, SimdLevel::Avx2, SimdLevel::Avx512];
    let machine = |(threads, level)| Machine::new(Some(threads)).unwrap().with_simd(level).ok();
    [1, 3, 2, 4].into_iter().zip(levels).filter_map(machine).collect()
}

fn simulate(scenario: &Scenario) -> Simulation {
    Simulation::new(scenario, &Machine::new(Some(1)).unwrap()).unwrap()
}

/// A Plummer sphere of mass 1 as a list of bodies at rest, which a test can move about.
fn cluster(dimensions: usize, count: usize, gravity: &str) -> Scenario {
    let rules = format!("dimensions = {dimensions}\nrun.dt = 0.01\ngravity = {{ {gravity} }}\n");
    let mass = 1.0 / count as f64;
    let group = format!(
        "group = [{{ layout = 'plummer', scale = 1, count = {count}, mass = [{}, {}] }}]",
        0.5 * mass,
        1.5 * mass
    );
    let drawn = start(&(rules.clone() + &group)).snapshot();
    let mut scenario = Scenario::parse(&rules).unwrap();
    scenario.bodies = (0..count).map(|row| body(drawn.masses[row], drawn.position(row))).collect();
    scenario
}

fn body(mass: f64, at: &[f64]) -> Body {
    let position = std::array::from_fn(|axis| at.get(axis).copied().unwrap_or(0.0));
    Body { mass: Some(mass), position, ..Body::default() }
}

fn with_method(scenario: &Scenario, method: GravityMethod) -> Scenario {
    let mut scenario = scenario.clone();
    scenario.rules.gravity.as_mut().unwrap().method = method;
    scenario
}

fn accelerations(scenario: &Scenario) -> Vec<Point> {
    simulate(scenario).accelerations().unwrap()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

/// The farthest that any body is from its place in `other`.
fn largest_distance(bodies: &Snapshot, other: &Snapshot) -> f64 {
    let distances =
        (0..bodies.len()).map(|row| distance(bodies.position(row), other.position(row)));
    distances.max_by(f64::total_cmp).unwrap()
}

struct StopsAtOnce;

impl Observer for StopsAtOnce {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn keep_going(&mut self, _: f64) -> bool {
        false
    }
}
