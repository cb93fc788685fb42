//! Particle life at length and at size.

use reprise_sim::{Machine, Neighbors, Scenario, SimdLevel, Simulation, starters};

use crate::reference::life::accelerations;
use crate::support::life_scene::check_life_scenes;

#[test]
fn both_searches_equal_the_reference_on_many_scenes() {
    check_life_scenes(100..400);
}

/// Tiles and lists are kept for many steps, so this tests their reuse as clusters form and move.
#[test]
fn a_long_run_is_the_same_on_every_machine_and_ends_with_the_reference_forces() {
    let changes = ["group.0.count=12000".into(), "boundary.size=0.6".into()];
    let scenario = Scenario::parse_with(starters::find("life-3d").unwrap().text, &changes).unwrap();
    let setups = [
        (1, Neighbors::Kdtree, SimdLevel::Auto),
        (7, Neighbors::Grid, SimdLevel::Avx2),
        (2, Neighbors::Kdtree, SimdLevel::Baseline),
    ];
    let [mut first, second, third] = setups.map(|(threads, neighbors, simd)| {
        let machine = Machine::new(Some(threads)).unwrap().with_neighbors(neighbors);
        let machine = machine.clone().with_simd(simd).unwrap_or(machine);
        let mut simulation = Simulation::new(&scenario, &machine).unwrap();
        simulation.advance(6.0).unwrap();
        simulation
    });
    assert_eq!([second.state_hash(), third.state_hash()], [first.state_hash(); 2]);
    assert!(first.accelerations().unwrap() == accelerations(first.rules(), &first.snapshot()));
}
