//! The thermostat and thermal walls give the canonical distributions.

use reprise_sim::Simulation;

use crate::support::{assert_near, ledger_total, start};

/// The most by which the share of the samples below a value differs from a distribution's.
fn kolmogorov_distance(mut samples: Vec<f64>, share_below: impl Fn(f64) -> f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    let count = samples.len() as f64;
    let distance = |(rank, &x): (usize, &f64)| (share_below(x) - (rank as f64 + 0.5) / count).abs();
    samples.iter().enumerate().map(distance).max_by(f64::total_cmp).unwrap()
}

/// Samples bodies of two masses over a floor at y = 0, in a field of 2 and at a temperature of 3.
fn assert_is_canonical(mut run: Simulation, floor: impl Fn(&[f64]) -> f64) {
    let energy = ledger_total(&mut run);
    let (mut components, mut heights) = (vec![Vec::new(); 3], Vec::new());
    for sample in 0..100 {
        run.advance(150.0 + 6.0 * f64::from(sample)).unwrap();
        let bodies = run.snapshot();
        for (row, mass) in bodies.masses.iter().enumerate() {
            for (axis, velocity) in bodies.velocities[3 * row..][..3].iter().enumerate() {
                components[axis].push(velocity * (mass / 3.0).sqrt());
            }
            heights.push((floor(bodies.position(row)) - bodies.radii[row]) * mass * 2.0 / 3.0);
        }
    }
    // Of 20,000 independent samples, one set in a thousand is past 0.014.
    let normal = |x: f64| 0.5 * (1.0 + libm::erf(x / std::f64::consts::SQRT_2));
    for samples in components {
        assert_near(kolmogorov_distance(samples, normal), 0.0, 0.014);
    }
    assert_near(kolmogorov_distance(heights, |x| 1.0 - libm::exp(-x)), 0.0, 0.014);
    assert_near(ledger_total(&mut run), energy, 1e-7);
}

const GAS: &str = "field.acceleration = [0, -2, 0]\ncollisions = {}
    group = [
        { count = 100, radius = 0.02, mass = 1, temperature = 0.1, region = { center = [0, 2, 0], size = 3 } },
        { count = 100, radius = 0.02, mass = 4, temperature = 0.1, region = { center = [0, 2, 0], size = 3 } },
    ]";

const COLUMN: &str = "size = [4, 200, 4], walls = ['periodic', 'reflect', 'periodic']";

#[test]
fn a_thermostat_gives_maxwells_distribution_and_the_barometric_profile() {
    let run = start(&format!(
        "{GAS}\nboundary = {{ {COLUMN}, center = [0, 100, 0] }}
         thermostat = {{ temperature = 3, rate = 1 }}"
    ));
    assert_is_canonical(run, |position| position[1]);
}

#[test]
fn a_thermal_boundary_does_too() {
    let boundary = format!("boundary = {{ {COLUMN}, center = [0, 100, 0], temperature = 3 }}");
    assert_is_canonical(start(&format!("{GAS}\n{boundary}")), |position| position[1]);
}

#[test]
fn a_thermal_wall_does_too() {
    let run = start(&format!(
        "{GAS}\nboundary = {{ {COLUMN} }}
         wall = [{{ points = [[-2, -1, -2], [2, -1, -2], [2, -1, 2], [-2, -1, 2]], temperature = 3 }}]"
    ));
    assert_is_canonical(run, |position| position[1] + 1.0);
}

#[test]
fn a_thermostat_draws_at_its_rate() {
    let mut run = start(
        "thermostat = { temperature = 1, rate = 0.5 }
         group = [{ count = 10000, region = { center = [0, 0, 0], size = 1 } }]",
    );
    run.advance(2.0).unwrap();
    let untouched = run.snapshot().velocities.chunks(3).filter(|it| *it == [0.0; 3]).count();
    assert_near(untouched as f64 / 1e4, libm::exp(-1.0), 0.016);
}
