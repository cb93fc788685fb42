//! The pair forces of `analysis`, against the accelerations that the engine steps with.

use reprise_sim::Simulation;
use reprise_sim::analysis::pair_forces::{PairForce, strongest};

use crate::support::{assert_near, start};

const SPECIES: &str = "species = [{ name = 'a' }, { name = 'b' }]";
const GRAVITY: &str = "gravity = { g = 0.7, softening = 0.05 }";
const LIFE: &str = "life = { radius = 0.4, beta = 0.25, strength = 3, matrix = 'symmetric' }";

fn cloud(dimensions: usize, count: usize, forces: &str) -> Simulation {
    let group = |species, mass| {
        format!("{{ species = '{species}', count = {count}, mass = {mass}, region.size = 1 }}")
    };
    start(&format!(
        "dimensions = {dimensions}\nrun.dt = 0.01\n{forces}\n{SPECIES}\ngroup = [{}, {}]",
        group("a", 0.5),
        group("b", 2.0)
    ))
}

fn pairs_of(simulation: &Simulation, most: usize) -> Vec<PairForce> {
    let bodies = simulation.snapshot();
    strongest(&bodies, simulation.rules(), &Vec::from_iter(0..bodies.len()), most)
}

#[test]
fn pair_forces_add_up_to_the_accelerations_of_the_engine() {
    // The engine rounds each pair of life to about a millionth of the strongest.
    let scenes = [(GRAVITY, 1e-11), (LIFE, 1e-4), (&format!("{GRAVITY}\n{LIFE}"), 1e-4)];
    for dimensions in 2..=4 {
        for (forces, tolerance) in scenes {
            let mut simulation = cloud(dimensions, 40, forces);
            let bodies = simulation.snapshot();
            let mut sums = vec![[0.0; 4]; bodies.len()];
            for PairForce { rows: [a, b], force } in pairs_of(&simulation, usize::MAX) {
                let d = |axis: usize| bodies.position(b)[axis] - bodies.position(a)[axis];
                let distance = (0..dimensions).map(|axis| d(axis) * d(axis)).sum::<f64>().sqrt();
                for axis in 0..dimensions {
                    sums[a][axis] += force * d(axis) / distance / bodies.masses[a];
                    sums[b][axis] -= force * d(axis) / distance / bodies.masses[b];
                }
            }
            let accelerations = simulation.accelerations().unwrap();
            assert!(accelerations.as_flattened().iter().any(|component| component.abs() > 1.0));
            for (sum, expected) in sums.as_flattened().iter().zip(accelerations.as_flattened()) {
                assert_near(*sum, *expected, tolerance);
            }
        }
    }
}

#[test]
fn the_stronger_direction_of_life_stands_for_the_pair() {
    let mut simulation = start(
        "dimensions = 2
         run.dt = 0.01
         species = [{ name = 'a' }, { name = 'b' }]
         life = { radius = 1, matrix = [[0, 0.2], [-0.9, 0]] }
         body = [{ species = 'a', position = [0, 0] }, { species = 'b', position = [0.6, 0] }]",
    );
    let fleeing = simulation.accelerations().unwrap()[1][0];
    assert!(fleeing > 0.5);
    assert_near(pairs_of(&simulation, 1)[0].force, -fleeing, 1e-5);
}

#[test]
fn only_the_strongest_pairs_are_kept_and_none_twice() {
    for count in [40, 800] {
        let simulation = cloud(3, count, GRAVITY);
        let all = pairs_of(&simulation, usize::MAX);
        assert!(all.is_sorted_by_key(|pair| pair.force));
        assert_eq!(pairs_of(&simulation, 25), all[all.len() - 25..]);
        assert_eq!(pairs_of(&simulation, 0), []);
        let rows = all.iter().map(|&PairForce { rows: [a, b], .. }| [a.min(b), a.max(b)]);
        assert_eq!(std::collections::BTreeSet::from_iter(rows).len(), all.len());
    }
}

#[test]
fn touching_bodies_repel_and_rows_that_are_not_asked_for_are_left_out() {
    let body = |x: f64| format!("{{ position = [{x}, 0], radius = 0.5 }}");
    let bodies = [0.0, 1.0, 2.01, 4.0].map(body).join(", ");
    let simulation = start(&format!("dimensions = 2\ncollisions = {{}}\nbody = [{bodies}]"));
    let pairs = pairs_of(&simulation, 10);
    assert_eq!(Vec::from_iter(pairs.iter().map(|pair| pair.rows)), [[1, 2], [0, 1]]);
    assert!(pairs.iter().all(|pair| pair.force < 0.0));
    assert_eq!(strongest(&simulation.snapshot(), simulation.rules(), &[1, 2, 3], 10), pairs[..1]);
    assert_eq!(strongest(&simulation.snapshot(), simulation.rules(), &[], 10), []);
}
