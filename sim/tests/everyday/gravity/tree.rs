use reprise_formats::scenario::GravityMethod;
use reprise_sim::{Error, Machine, Scenario, Simulation};

use super::{accelerations, body, cluster, distance, machines, simulate, with_method};

/// Relative errors of the tree against the direct sum.
#[derive(Debug)]
struct Errors {
    rms: f64,
    by_row: Vec<f64>,
    potential: f64,
}

fn errors(scenario: &Scenario) -> Errors {
    let [mut tree, mut direct] = [GravityMethod::Tree, GravityMethod::Direct]
        .map(|method| simulate(&with_method(scenario, method)));
    let pairs = tree.accelerations().unwrap().into_iter().zip(direct.accelerations().unwrap());
    let by_row: Vec<f64> = pairs.map(|(a, b)| distance(&a, &b) / distance(&b, &[0.0; 4])).collect();
    let rms = (by_row.iter().map(|error| error * error).sum::<f64>() / by_row.len() as f64).sqrt();
    let potential = tree.stats().potential.unwrap() / direct.stats().potential.unwrap() - 1.0;
    Errors { rms, by_row, potential: potential.abs() }
}

#[track_caller]
fn assert_accurate(scenario: &Scenario) {
    let Errors { rms, potential, .. } = errors(scenario);
    assert!(rms < 2e-3 && potential < 2e-4, "force {rms}, potential {potential}");
}

#[test]
fn the_default_theta_is_within_2e_3_in_every_dimension() {
    for dimensions in 2..=4 {
        assert_accurate(&cluster(dimensions, 4000, ""));
    }
    assert_accurate(&cluster(3, 4000, "softening = 0.02"));
}

#[test]
fn a_flat_disc_in_space_is_as_good_as_a_sphere() {
    let mut disc = cluster(3, 4000, "");
    disc.bodies.iter_mut().for_each(|body| body.position[2] *= 0.01);
    assert_accurate(&disc);
}

#[test]
fn the_error_falls_with_theta_to_that_of_f32() {
    let rms = |theta: f64| errors(&cluster(3, 3000, &format!("theta = {theta}"))).rms;
    let [widest, wide, narrow, none] = [2.0, 0.75, 0.3, 0.0].map(rms);
    assert!(widest < 0.03 && wide < widest && narrow < wide / 5.0, "{widest} {wide} {narrow}");
    assert!(none < 1e-5, "{none}");
}

#[test]
fn units_and_a_far_origin_cost_no_accuracy() {
    for (length, mass, origin) in [(3e20, 2e42, 0.0), (1e-12, 1e-27, 0.0), (1.0, 1.0, 1e9)] {
        let mut scenario = cluster(3, 2000, "g = 'si'");
        for body in &mut scenario.bodies {
            body.mass = body.mass.map(|own| own * mass);
            (0..3).for_each(|axis| body.position[axis] = body.position[axis] * length + origin);
        }
        assert_accurate(&scenario);
    }
}

#[test]
fn distant_outliers_cost_neither_the_rest_nor_themselves_any_accuracy() {
    for (count, far) in [(2000, 1e9), (100, 1e9), (2000, 1e5), (2000, 1e40)] {
        let mut scenario = cluster(3, count, "");
        scenario.bodies.extend([
            body(1e-3, &[far]),
            body(1e-3, &[0.0, -far, far]),
            body(0.0, &[-far]),
        ]);
        assert_accurate(&scenario);
        assert!(errors(&scenario).by_row[count..].iter().all(|&error| error < 1e-4));
    }
}

#[test]
fn tight_binaries_lose_no_precision() {
    let mut scenario = cluster(3, 1000, "");
    for (row, separation) in (0..1000).zip([1e-3, 1e-5, 1e-7, 1e-11].into_iter().cycle()) {
        let mut companion = scenario.bodies[row].clone();
        companion.position[row % 3] += separation;
        scenario.bodies.push(companion);
    }
    let Errors { rms, potential, .. } = errors(&scenario);
    assert!(rms < 1e-4 && potential < 1e-6, "{rms} {potential}");
}

#[test]
fn distances_over_hundreds_of_scales_are_survived() {
    let mut scenario = cluster(2, 2, "");
    let at = |step: i32| libm::pow(0.9, f64::from(step));
    scenario.bodies = (0..1500).map(|step| body(at(step), &[at(step), at(step / 2 * 2)])).collect();
    assert!(errors(&scenario).rms < 5e-3);
}

#[test]
fn softened_bodies_may_share_a_place() {
    for pile in [2, 60, 129, 1000] {
        let mut scenario = cluster(3, 1500, "softening = 0.01");
        scenario.bodies.extend((0..pile).map(|_| body(1e-4, &[0.3, 0.2, 0.1])));
        scenario.bodies.extend((0..pile).map(|_| body(0.0, &[0.3, 0.2, 0.1])));
        assert_accurate(&scenario);
    }
}

#[test]
fn unsoftened_bodies_in_one_place_are_named() {
    for (pile, mass) in [(1, 1e-3), (1, 0.0), (300, 1e-3), (300, 0.0)] {
        let mut scenario = cluster(3, 1500, "");
        let place = scenario.bodies[77].position;
        scenario.bodies.extend((0..pile).map(|_| body(mass, &place)));
        let result = Simulation::new(&scenario, &Machine::new(Some(2)).unwrap());
        let Err(Error::Stopped { reason, .. }) = result else { panic!("accepted") };
        assert!(reason.starts_with("body 77 and body 1500 are at the same place"), "{reason}");
    }
}

#[test]
fn test_particles_feel_the_tree_and_change_nothing_in_it() {
    let alone = cluster(3, 2000, "");
    let mut scenario = alone.clone();
    let shrunk = |row: usize| alone.bodies[row].position.map(|component| 0.9 * component);
    scenario.bodies.extend((0..2000).map(|row| body(0.0, &shrunk(row))));
    // A cloud that is tiny beside its distance from all mass.
    scenario.bodies.extend((0..200).map(|step| body(0.0, &[30.0 + 1e-12 * f64::from(step)])));
    assert_eq!(accelerations(&scenario)[..2000], accelerations(&alone));
    assert_accurate(&scenario);
}

#[test]
fn the_tree_gives_the_same_bits_on_every_machine() {
    for (dimensions, count, gravity) in
        [(2, 5000, "softening = 0.01"), (3, 5000, ""), (4, 1200, "")]
    {
        let mut scenario = cluster(dimensions, count, gravity);
        scenario.bodies.iter_mut().step_by(9).for_each(|body| body.mass = Some(0.0));
        scenario.bodies.push(body(1e-3, &[1e9]));
        let mut first = simulate(&scenario);
        let expected = (first.accelerations().unwrap(), first.stats());
        for machine in &machines()[1..] {
            let mut simulation = Simulation::new(&scenario, machine).unwrap();
            assert!((simulation.accelerations().unwrap(), simulation.stats()) == expected);
        }
    }
}
