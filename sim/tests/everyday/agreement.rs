//! The fast engine equals the reference engine to the bit.

use crate::reference::roots::first_crossing;
use crate::support::agreement::{Agreed, check_agreement, check_random_scenes};
use crate::support::random_scene::{TestRng, random_scene};
use crate::support::wall_scene::wall_scene;
use crate::support::{gas, start};

#[test]
fn random_scenes_equal_the_reference() {
    let agreed = check_random_scenes(random_scene, 0..300);
    assert!(agreed.events > 10_000 && agreed.windows > 300 && agreed.undone > 30, "{agreed:?}");
}

#[test]
fn random_scenes_with_walls_growth_and_heat_equal_the_reference() {
    let agreed = check_random_scenes(wall_scene, 0..200);
    assert!(agreed.faces > 2000 && agreed.rests > 100 && agreed.inputs > 10, "{agreed:?}");
}

#[test]
fn respawns_onto_a_crowded_spot_equal_the_reference() {
    let scenes = [
        "boundary = { size = 8, walls = 'remove' }\ncollisions = {}",
        "boundary = { size = 8, walls = ['periodic', 'remove'] }\ncollisions.restitution = 0.3
         field.acceleration = [0, -9]",
        "boundary = { shape = 'sphere', radius = 5 }\ncollisions.mode = 'merge'
         zone = [{ position = [0, 1.5], radius = 1 }]",
        "boundary.size = 8\ncollisions.restitution = 0.8\nrun.dt = 0.02
         attractor = [{ position = [1, -1], strength = 20, radius = 0.8 }]",
    ];
    for scene in scenes {
        let mut agreed = Agreed::default();
        for seed in 0..8 {
            let text = format!(
                "dimensions = 2\nseed = {seed}\n{scene}
                 species = [{{ name = 'ball', respawn = [0, 2] }}]
                 group = [{{ count = 16, radius = [0.05, 0.2], temperature = 8 }}]"
            );
            agreed += check_agreement(&mut start(&text), 2.0, &mut TestRng::new(seed), &text);
        }
        assert!(agreed.respawns > 20, "{agreed:?} in {scene}");
    }
}

#[test]
fn a_gas_with_many_cells_equals_the_reference() {
    let text = gas(256, 0.3, "lattice", 1.0);
    assert!(check_agreement(&mut start(&text), 0.4, &mut TestRng::new(1), &text).events > 300);
}

#[test]
fn yoshida_steps_equal_the_reference() {
    let text = "run = { dt = 0.05, integrator = 'yoshida4' }
        gravity = { softening = 0.1, method = 'direct' }
        field = { acceleration = [0, -1, 0] }
        group = [{ count = 12, region = { center = [0, 0, 0], radius = 2 }, temperature = 1 }]";
    let mut simulation = start(text);
    check_agreement(&mut simulation, 1.0, &mut TestRng::new(1), text);
    assert!(simulation.time() >= 1.0);
}

#[test]
fn the_quartic_solver_finds_the_first_crossing_between_known_roots() {
    let rng = &mut TestRng::new(4);
    for _ in 0..2000 {
        let mut roots = [(); 4].map(|()| rng.between(-4.0, 8.0));
        roots.sort_by(f64::total_cmp);
        let gap = |t: f64| {
            // The product rule, a factor at a time.
            roots.iter().fold([1.0, 0.0, 0.0], |[f, slope, bend], root| {
                [f * (t - root), slope * (t - root) + f, bend * (t - root) + 2.0 * slope]
            })
        };
        let vertex = roots.iter().sum::<f64>() / 4.0;
        let half_width = (-gap(vertex)[2] / 12.0).sqrt();
        let found = first_crossing(gap, [vertex - half_width, vertex + half_width], 20.0);
        let expected = [roots[0], roots[2]].into_iter().find(|&root| root > 0.0);
        if gap(0.0)[0] > 0.0 {
            assert_eq!(found.is_some(), expected.is_some(), "{roots:?}");
            assert!(
                (found.unwrap_or(0.0) - expected.unwrap_or(0.0)).abs() < 1e-12,
                "{found:?} for {roots:?}"
            );
        } else if gap(0.0)[1] < 0.0 {
            assert_eq!(found, Some(0.0), "overlapping and closing: {roots:?}");
        }
    }
}
