//! Collision physics against published figures, and long runs.

use crate::support::agreement::{check_geometry, check_random_scenes};
use crate::support::random_scene::random_scene;
use crate::support::{assert_near, gas, ledger_total, start};

#[test]
fn many_random_scenes_equal_the_reference() {
    assert!(check_random_scenes(random_scene, 1000..2500).events > 50_000);
}

/// Z from Pieprzyk et al., Phys. Chem. Chem. Phys. 21, 6886 (2019); the rate is 6 (Z - 1) / sqrt(pi).
#[test]
fn hard_spheres_have_the_published_pressure_and_collision_rate() {
    for (packing, compressibility, rate, melting) in
        [(0.30, 3.98398, 10.1012, 10.0), (0.49, 12.17036, 37.8132, 60.0)]
    {
        // The vacancies of a lattice that is not full make it melt quickly.
        let count = 3700;
        let mut run = start(&gas(count, packing, "lattice", 1.0));
        run.advance(melting).unwrap();
        let before = run.stats();
        run.advance(melting + 60.0).unwrap();
        let after = run.stats();
        let measured =
            after.pressure_since(&before, 3).unwrap() * after.volume.unwrap() / count as f64;
        assert_near(measured / compressibility, 1.0, 0.003);
        assert_near(
            2.0 * (after.collisions - before.collisions) as f64 / count as f64 / 60.0 / rate,
            1.0,
            0.003,
        );
    }
}

#[test]
fn a_cooling_gas_follows_haffs_law() {
    let mut run = start(&gas(16_000, 0.1, "uniform", 0.9));
    let start_energy = run.stats().kinetic;
    for time in [5.0, 10.0, 20.0] {
        run.advance(time).unwrap();
        let slowing = 1.0 + time / 17.88;
        assert_near(run.stats().kinetic / start_energy * slowing * slowing, 1.0, 0.03);
    }
    assert_near(ledger_total(&mut run) / start_energy, 1.0, 1e-11);
}

#[test]
fn an_elastic_gas_keeps_its_energy_and_momentum_over_ten_million_collisions() {
    let text = gas(864, 0.45, "lattice", 1.0);
    let mut run = start(&text);
    let energy = run.stats().kinetic;
    while run.stats().collisions < 10_000_000 {
        run.advance(run.time() + 50.0).unwrap();
        check_geometry(&run, &text);
    }
    assert_near(run.stats().kinetic / energy, 1.0, 1e-10);
    run.stats().momentum.into_iter().for_each(|component| assert_near(component, 0.0, 1e-9));
}

#[test]
fn a_pile_settles_without_stalling() {
    for restitution in [0.0, 0.5] {
        let text = format!(
            "dimensions = 2\ncollisions = {{ restitution = {restitution} }}\nfield = {{ acceleration = [0, -9.8] }}
             boundary = {{ shape = 'box', size = [2, 4], restitution = {restitution} }}
             group = [{{ count = 200, radius = [0.04, 0.06] }}]"
        );
        let mut run = start(&text);
        let energy = ledger_total(&mut run);
        run.advance(4.0).unwrap();
        check_geometry(&run, &text);
        let rms_speed = (2.0 * run.stats().kinetic / 200.0).sqrt();
        assert!(rms_speed < 2.0 * run.rest_speed(), "the pile still moves at {rms_speed}");
        assert!(run.snapshot().positions.chunks(2).all(|position| position[1] < -0.7));
        assert_near(ledger_total(&mut run), energy, 1e-7);
    }
}
