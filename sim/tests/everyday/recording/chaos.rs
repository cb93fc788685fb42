//! Perturbed forks, and the e-folding time of their distance.

use std::f64::consts::SQRT_2;

use reprise_sim::{Comparison, EFolding, Error, Fork, Recording, Scenario, Session};

use super::{Shelf, last_hash, machine};
use crate::support::{assert_near, gas};

/// A run, and its fork.
fn twins(shelf: &Shelf, text: &str, fork: &Fork) -> Result<[Recording; 2], Error> {
    shelf.record("run", &Scenario::parse(text)?);
    Session::fork(shelf.path("run"), fork, &shelf.output("twin"), &machine())?.run(&mut ())?;
    Ok([Recording::open(shelf.path("run"))?, Recording::open(shelf.path("twin"))?])
}

fn e_folding(text: &str, distance: f64, seed: u64) -> EFolding {
    let shelf = Shelf::new();
    let [run, twin] = twins(&shelf, text, &Fork::at(0.0).perturb(distance, Some(seed))).unwrap();
    match run.diff(&twin, &machine(), &mut ()).unwrap() {
        Comparison::Different(difference) => difference.e_folding,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn time_of(e_folding: EFolding) -> f64 {
    let EFolding::Exponential { time, .. } = e_folding else { panic!("{e_folding:?}") };
    time
}

#[test]
fn each_free_body_moves_by_the_distance_in_a_direction_that_the_seed_decides() {
    let text = "
        run.duration = 2
        body = [{ fixed = true }, { held = true }]
        group = [{ count = 500, region.size = 1 }]";
    let shelf = Shelf::new();
    let hashes = [None, Some(0), Some(1)].map(|seed| {
        let [run, twin] = twins(&shelf, text, &Fork::at(1.0).perturb(1e-6, seed)).unwrap();
        twin.verify(&machine(), &mut ()).unwrap();
        let [before, after] = [&run, &twin].map(|it| it.state_at(2.0, &machine()).unwrap());
        let pairs = after.positions.iter().zip(&before.positions);
        let shifts: Vec<f64> = pairs.map(|(after, before)| (after - before) / 1e-6).collect();
        for (row, shift) in shifts.chunks(3).enumerate() {
            assert_near(shift.iter().map(|x| x * x).sum(), if row < 2 { 0.0 } else { 1.0 }, 1e-9);
        }
        assert_near(shifts.iter().sum::<f64>() / 1500.0, 0.0, 0.05);
        last_hash(twin.reader())
    });
    assert!(hashes[0] == hashes[1] && hashes[1] != hashes[2]);

    let error = twins(&shelf, text, &Fork::at(1.0).perturb(1e-20, None)).err().unwrap();
    assert!(error.to_string().contains("lost in the round-off"), "{error}");
}

#[test]
fn a_large_perturbation_leaves_no_overlap() {
    let text = "
        run.duration = 0.01
        boundary.size = 6
        collisions = {}
        group = [{ layout = 'lattice', count = 108, radius = 0.5 }]";
    let shelf = Shelf::new();
    let [_, twin] = twins(&shelf, text, &Fork::at(0.0).perturb(0.5, None)).unwrap();
    let bodies = twin.state_at(0.01, &machine()).unwrap();
    assert!(bodies.positions.iter().all(|x| x.abs() <= 2.5));
    for (a, b) in (0..108).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let gaps = bodies.position(a).iter().zip(bodies.position(b)).map(|(a, b)| a - b);
        assert!(gaps.map(|gap| gap * gap).sum::<f64>() > 0.99);
    }
}

#[test]
fn lagrange_s_triangle_of_equal_masses_breaks_up_at_its_known_rate() {
    // Routh's equation for equal masses has a root with the real part omega / sqrt(2). Here omega = 1.
    let corner = |degrees: f64| {
        let (sin, cos) = libm::sincos(degrees.to_radians());
        format!("{{ position = [{cos:?}, {sin:?}], velocity = [{:?}, {cos:?}] }}", -sin)
    };
    let text = format!(
        "dimensions = 2
         run = {{ duration = 60, integrator = 'adaptive' }}
         gravity.g = {:?}
         body = [{}]",
        3f64.sqrt(),
        [0.0, 120.0, 240.0].map(corner).join(", ")
    );
    for seed in 0..3 {
        assert_near(time_of(e_folding(&text, 1e-12, seed)), SQRT_2, 0.02 * SQRT_2);
    }
}

#[test]
fn a_gas_has_an_e_folding_time_that_does_not_depend_on_the_perturbation() {
    let text = format!("run.duration = 30\n{}", gas(108, 0.1, "uniform", 1.0));
    let times = [1e-13, 1e-9].map(|distance| time_of(e_folding(&text, distance, 1)));
    assert_near(times[0] / times[1], 1.0, 0.2);
    let sparse = format!("record.interval = 5\n{text}");
    assert_eq!(e_folding(&sparse, 1e-9, 1), EFolding::TooFewFrames);
}

#[test]
fn regular_orbits_have_no_e_folding_time() {
    for (e, duration) in [(0.0, 300), (0.6, 300), (0.99, 7), (0.99, 300), (0.999, 13)] {
        let text = format!(
            "run = {{ duration = {duration}, integrator = 'adaptive' }}
             gravity = {{}}
             body = [{{}}, {{ mass = 1e-3, orbit = {{ primary = 0, a = 1, e = {e} }} }}]"
        );
        assert_eq!(e_folding(&text, 1e-12, 0), EFolding::NotExponential, "e = {e}");
    }
}
