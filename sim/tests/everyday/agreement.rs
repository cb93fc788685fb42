//! The fast engine equals the reference engine to the bit.

use crate::reference::roots::first_crossing;
use crate::support::agreement::{check_agreement, check_random_scenes};
use crate::support::random_scene::TestRng;
use crate::support::{gas, start};

#[test]
fn random_scenes_equal_the_reference() {
    assert!(check_random_scenes(0..150) > 5000);
}

#[test]
fn a_gas_with_many_cells_equals_the_reference() {
    let text = gas(256, 0.3, "lattice", 1.0);
    assert!(check_agreement(&mut start(&text), 0.4, &mut TestRng::new(1), &text) > 300);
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
