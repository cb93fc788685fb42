//! Scenes that strain the broad phase give the same events with each method, and the reference's.

use reprise_sim::{BroadPhaseMethod, Machine, Tuning};

use crate::support::agreement::{Agreed, check_agreement};
use crate::support::random_scene::TestRng;
use crate::support::{events_until, start_on};

const METHODS: [Option<BroadPhaseMethod>; 3] =
    [Some(BroadPhaseMethod::NeighborLists), Some(BroadPhaseMethod::SweptGrid), None];

fn machine(broad_phase: Option<BroadPhaseMethod>) -> Machine {
    Machine::new(Some(1)).unwrap().with_tuning(Tuning { broad_phase, ..Tuning::default() })
}

/// Dilute scenes of about `count` bodies, in which each meets others about once in a unit of time.
fn strained_scenes(dimensions: usize, count: usize) -> Vec<String> {
    let size = [12.0, 5.0, 3.2][dimensions - 2] * libm::pow(count as f64, 1.0 / dimensions as f64);
    let along = |first: f64| {
        let mut vector = vec![0.0; dimensions];
        vector[0] = first;
        format!("{vector:?}")
    };
    let head = format!("dimensions = {dimensions}\n");
    let gas = format!("[[group]]\ncount = {count}\nradius = 0.5\ntemperature = 30\n");
    let cube = |walls: &str| format!("boundary = {{ size = {size}, walls = '{walls}' }}\n");
    let periodic = format!("{head}collisions = {{}}\n{}", cube("periodic"));
    let open = |center: f64| {
        format!("{gas}region = {{ center = {}, size = {} }}\n", along(center), 0.4 * size)
    };
    vec![
        format!("{periodic}{gas}"),
        format!("{periodic}{gas}velocity = {}", along(300.0)),
        format!(
            "{periodic}{gas}velocity = {}\n[[group]]\ncount = 2\nradius = 1\nfixed = true",
            along(30.0)
        ),
        format!("{periodic}{gas}[[group]]\ncount = 2\nradius = 0.3\nmass = 1e-3\ntemperature = 30"),
        format!(
            "{periodic}[[group]]\ncount = 2\nradius = {}\nmass = 50\n{}",
            size / 12.0,
            gas.replace("0.5", "[0, 1]")
        ),
        format!("{head}collisions.mode = 'merge'\n{}{gas}", cube("periodic")),
        format!(
            "{head}collisions.restitution = 0.8\nfield.acceleration = {}\n{}{gas}",
            along(-20.0),
            cube("reflect")
        ),
        format!(
            "{head}collisions = {{}}\nrun.dt = 0.05\nfriction.half_life = 3\n{}{gas}",
            cube("reflect")
        ),
        format!(
            "{head}collisions = {{}}\n{}{}",
            open(0.0).replace(&format!("= {count}\n"), &format!("= {}\n", count / 2)),
            open(-1e13).replace(&format!("= {count}\n"), &format!("= {}\n", count / 2))
        ),
        format!("{head}collisions = {{}}\n{}velocity = {}", open(1e6), along(-1e5)),
    ]
}

#[test]
fn strained_scenes_equal_the_reference() {
    for dimensions in 2..=4 {
        for (seed, text) in (0..).zip(strained_scenes(dimensions, 40)) {
            let mut agreed = Agreed::default();
            for method in &METHODS[..2] {
                let simulation = &mut start_on(&text, &machine(*method));
                agreed += check_agreement(simulation, 0.6, &mut TestRng::new(seed), &text);
            }
            assert!(agreed.events > 0, "{text}");
        }
    }
}

#[test]
fn large_strained_scenes_have_the_same_events_with_each_method() {
    for text in (2..=4).flat_map(|dimensions| strained_scenes(dimensions, 1500)) {
        let [lists, grid, either] = METHODS.map(|method| {
            let mut simulation = start_on(&text, &machine(method));
            (events_until(&mut simulation, 1.5), simulation.state_hash())
        });
        assert!(lists.0.len() > 100, "{} events in {text}", lists.0.len());
        assert!(lists == grid && lists == either, "{text}");
    }
}

#[test]
fn a_cloud_that_settles_and_is_scattered_again_has_the_same_events_with_each_method() {
    let text = "dimensions = 2\ncollisions.restitution = 0.95\nfield.acceleration = [0, -1]
        boundary = { size = [30, 600], restitution = 0.3 }
        group = [{ count = 300, radius = 0.5, temperature = 0.1 }]
        input = [{ time = 42, action = 'scatter' }]";
    let [lists, grid, either] = METHODS.map(|method| {
        let mut simulation = start_on(text, &machine(method));
        (events_until(&mut simulation, 50.0), simulation.state_hash())
    });
    assert!(lists.0.len() > 10_000 && lists == grid && lists == either);
}
