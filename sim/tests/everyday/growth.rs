//! `packing` and `[growth]`.

use std::f64::consts::PI;

use reprise_sim::Simulation;

use crate::support::agreement::check_geometry;
use crate::support::{assert_near, events_until, ledger_total, start, try_start};

const PERIODIC: &str = "boundary = { size = 6, walls = 'periodic' }\ncollisions = {}";

fn volume(run: &Simulation) -> f64 {
    let bodies = run.snapshot();
    let ball =
        |r: &f64| if bodies.dimensions == 2 { PI * r * r } else { PI * r * r * r * 4.0 / 3.0 };
    bodies.radii.iter().map(ball).sum()
}

#[test]
fn a_group_fills_its_packing_without_overlap() {
    for (space, group, expected) in [
        (PERIODIC, "count = 500, packing = 0.6", 0.6 * 216.0),
        (PERIODIC, "count = 256, packing = 0.73, layout = 'lattice'", 0.73 * 216.0),
        ("boundary.size = 6\ncollisions = {}", "count = 300, packing = 0.5", 108.0),
        (
            "dimensions = 2\nboundary = { shape = 'sphere', radius = 2 }\ncollisions = {}",
            "count = 300, packing = 0.75, radius = [1, 3]",
            3.0 * PI,
        ),
        (
            "collisions = {}",
            "count = 99, packing = 0.4, region = { center = [9, 0, 0], size = [1, 2, 3] }",
            2.4,
        ),
    ] {
        let text = format!("{space}\ngroup = [{{ {group} }}]");
        let run = start(&text);
        assert_near(volume(&run) / expected, 1.0, 1e-12);
        check_geometry(&run, &text);
    }
}

#[test]
fn packing_keeps_the_ratios_of_the_radii() {
    let radii = |packing: &str| {
        let group = format!("group = [{{ count = 50, radius = [0.01, 0.03]{packing} }}]");
        start(&format!("{PERIODIC}\n{group}")).snapshot().radii
    };
    let (given, packed) = (radii(""), radii(", packing = 0.5"));
    for (a, b) in given.iter().zip(&packed) {
        assert_near(b / a, packed[0] / given[0], 1e-12);
    }
}

#[test]
fn a_packing_that_cannot_be_reached_is_refused() {
    for (rest, words) in [
        ("group = [{ count = 200, packing = 0.7 }]", "that packing cannot be reached"),
        (
            "group = [{ count = 200, packing = 0.7, layout = 'lattice' }]",
            "cannot reach that packing",
        ),
        (
            "group = [{ count = 1e5, packing = 0.8, radius = [1, 2] }]",
            "that packing cannot be reached",
        ),
        ("group = [{ count = 200, packing = 1.2 }]", "packing"),
        ("group = [{ count = 9 }]\ngrowth = { rate = 1, until_pressure = 9 }", "all are 0"),
        (
            "group = [{ count = 9, packing = 0.2 }]\ngrowth = { rate = 1, until_packing = 0.1 }",
            "already",
        ),
        (
            "group = [{ count = 9, packing = 0.2 }]\ngrowth = { rate = 1, until_packing = 0.8 }",
            "at most",
        ),
    ] {
        let message = try_start(&format!("{PERIODIC}\n{rest}")).err().expect(rest).to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn growth_that_jams_before_its_packing_says_so() {
    let mut run = start(&format!(
        "{PERIODIC}\ngrowth = {{ rate = 0.1, until_packing = 0.73 }}
         group = [{{ count = 60, packing = 0.4, temperature = 1 }}]"
    ));
    let message = run.advance(9.0).unwrap_err().to_string();
    assert!(message.contains("0.73 cannot be reached"), "{message}");
}

#[test]
fn a_cold_pile_that_grows_under_its_weight_is_no_jam() {
    let mut run = start(
        "dimensions = 2\nboundary = { size = [4, 20], restitution = 0.2 }
         collisions.restitution = 0.2\nfield.acceleration = [0, -10]
         growth = { rate = 0.02, until_packing = 0.3 }
         group = [{ count = 30, radius = [0.25, 0.35], region = { center = [0, -7], size = [4, 6] } }]",
    );
    let before = volume(&run);
    run.advance(5.0).unwrap();
    assert_near(volume(&run) / before, 1.21, 1e-12);
}

#[test]
fn growing_balls_meet_and_part_at_the_speed_of_their_surfaces() {
    let mut run = start(
        "collisions = {}\ngrowth.rate = 0.5
         body = [{ position = [-2, 0, 0], radius = 1 }, { position = [2, 0, 0], radius = 1 }]",
    );
    let events = events_until(&mut run, 3.0);
    assert_eq!(events.len(), 1);
    assert_near(events[0].time, 2.0, 1e-14);
    let bodies = run.snapshot();
    assert_eq!((bodies.radii, bodies.velocities[3]), (vec![2.5; 2], 1.0));
    assert_near(run.stats().dissipated.unwrap(), -1.0, 1e-14);
}

#[test]
fn growth_ends_at_its_packing_and_the_run_goes_on() {
    for walls in ["periodic", "reflect"] {
        let text = format!(
            "boundary = {{ size = 6, walls = '{walls}' }}\ncollisions = {{}}
             growth = {{ rate = 0.2, until_packing = 0.45 }}
             group = [{{ count = 100, packing = 0.1, temperature = 1 }}]"
        );
        let mut run = start(&text);
        let energy = ledger_total(&mut run);
        run.advance(2.0).unwrap();
        assert_near(volume(&run) / 216.0, 0.1 * 1.4 * 1.4 * 1.4, 1e-13);
        run.advance(4.0).unwrap();
        let kinetic = run.stats().kinetic;
        run.advance(5.0).unwrap();
        assert_near(volume(&run) / 216.0, 0.45, 1e-13);
        check_geometry(&run, &text);
        assert!(kinetic > 2.0 * energy);
        assert_near(run.stats().kinetic / kinetic, 1.0, 1e-12);
        assert_near(ledger_total(&mut run), energy, 1e-9);
    }
}

/// Along an adiabat, ln T gains 2/3 of the integral of (Z - 1) / packing, which by Carnahan and
/// Starling is the difference of p (4 - 3 p) / (1 - p)^2.
#[test]
fn slow_growth_heats_a_gas_along_its_adiabat() {
    let mut run = start(&format!(
        "{PERIODIC}\ngrowth = {{ rate = 0.01, until_packing = 0.3 }}
         group = [{{ count = 400, packing = 0.1, temperature = 1 }}]"
    ));
    let before = run.stats().kinetic;
    run.advance(45.0).unwrap();
    let excess = |p: f64| p * (4.0 - 3.0 * p) / ((1.0 - p) * (1.0 - p));
    let expected = libm::exp((excess(0.3) - excess(0.1)) * 2.0 / 3.0);
    assert_near(run.stats().kinetic / before / expected, 1.0, 0.02);
}
