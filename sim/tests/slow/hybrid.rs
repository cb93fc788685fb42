//! The hybrid integrator over long times.

use reprise_sim::{Machine, Scenario, Simulation, Snapshot, starters};

use crate::support::{assert_near, events_until, ledger_total, start};

fn starter(name: &str, settings: &[&str]) -> Simulation {
    let mut scenario = Scenario::parse(starters::find(name).unwrap().text).unwrap();
    scenario.set(settings).unwrap();
    Simulation::new(&scenario, &Machine::new(None).unwrap()).unwrap()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

#[test]
fn the_solar_systems_energy_does_not_drift_in_a_million_years() {
    let mut simulation = starter("solar-system", &["run.integrator=hybrid", "run.dt=0.0136892539"]);
    let energy = ledger_total(&mut simulation);
    for tenth in 0..10 {
        let errors = (1..=1000).map(|sample| {
            simulation.advance(100.0 * f64::from(1000 * tenth + sample)).unwrap();
            ledger_total(&mut simulation) / energy - 1.0
        });
        let mean = errors.inspect(|&error| assert_near(error, 0.0, 1e-9)).sum::<f64>() / 1000.0;
        assert_near(mean, 0.0, 2e-11);
    }
}

#[test]
fn thousands_of_encounters_leave_jacobis_constant_without_a_drift() {
    let mut simulation = start(
        "run = { integrator = 'hybrid', dt = 0.15 }
         gravity.center = true
         body = [{ mass = 1 }, { mass = 1e-3, orbit = { primary = 0, a = 1 } }]
         group = [{ layout = 'disc', primary = 0, count = 200, mass = 0, inner = 1.22, outer = 1.28, \
                    e_rms = 0.01, i_rms = 1 }]",
    );
    let jacobi = |bodies: &Snapshot, row: usize| {
        let (x, v) = (bodies.position(row), bodies.velocity(row).unwrap());
        let depth = 1.0 / distance(x, bodies.position(0)) + 1e-3 / distance(x, bodies.position(1));
        let speed = distance(v, &[0.0; 3]);
        2.0 * (depth + 1.001f64.sqrt() * (x[0] * v[1] - x[1] * v[0])) - speed * speed
    };
    let first = simulation.snapshot();
    simulation.advance(6000.0).unwrap();
    let last = simulation.snapshot();
    let mut errors: Vec<f64> =
        (2..202).map(|row| jacobi(&last, row) / jacobi(&first, row) - 1.0).collect();
    errors.sort_by(f64::total_cmp);
    // Switching that is not reversible gives them all 4e-6.
    assert_near(errors[100], 0.0, 1e-7);
    assert!(errors[20] > -1e-6 && errors[180] < 1e-6, "{errors:?}");
}

#[test]
fn planetesimals_merge_and_the_ledger_holds() {
    let mut simulation = starter("planetesimals", &[]);
    let energy = ledger_total(&mut simulation);
    assert!(events_until(&mut simulation, 60.0).len() > 500);
    assert_near(ledger_total(&mut simulation) / energy, 1.0, 1e-9);
}

#[test]
fn jupiter_opens_a_gap_at_the_three_to_one_resonance() {
    let mut simulation = starter("kirkwood-gaps", &[]);
    simulation.advance(20_000.0).unwrap();
    let (bodies, g) = (simulation.snapshot(), simulation.scenario().rules.gravity.unwrap().g);
    let count_near = |center: f64| {
        let axes = (2..bodies.len()).map(|row| {
            let [r, v] = [bodies.position(row), bodies.velocity(row).unwrap()]
                .map(|it| distance(it, &[0.0; 3]));
            1.0 / (2.0 / r - v * v / g)
        });
        axes.filter(|a| (a - center).abs() < 0.015).count()
    };
    let resonance = 5.2 / libm::cbrt(9.0);
    let [inside, gap, outside] = [-0.1, 0.0, 0.1].map(|offset| count_near(resonance + offset));
    assert!(3 * gap < inside.min(outside), "{inside} {gap} {outside}");
}
