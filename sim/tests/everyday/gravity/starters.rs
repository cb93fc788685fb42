//! The starters with few bodies. The slow tests run the others.

use reprise_sim::starters;

use super::{distance, largest_distance};
use crate::support::{assert_near, ledger_total, start};

#[test]
fn the_figure_eight_ends_where_it_began() {
    let mut simulation = start(starters::find("figure-eight").unwrap().text);
    let first = simulation.snapshot();
    simulation.advance(simulation.scenario().run.duration.unwrap()).unwrap();
    assert_near(largest_distance(&simulation.snapshot(), &first), 0.0, 1e-6);
}

#[test]
fn each_planet_of_the_solar_system_returns_after_its_year() {
    let mut simulation = start(starters::find("solar-system").unwrap().text);
    let (first, energy) = (simulation.snapshot(), ledger_total(&mut simulation));
    assert_near(distance(&simulation.stats().momentum, &[0.0; 4]), 0.0, 1e-6);
    // Rows, sidereal years and distances from the Sun.
    for (row, year, radius) in [
        (1, 0.240_85, 0.39),
        (3, 1.000_02, 1.0),
        (4, 1.880_85, 1.5),
        (5, 11.862, 5.2),
        (8, 164.8, 30.0),
    ] {
        simulation.advance(year).unwrap();
        let miss = distance(simulation.snapshot().position(row), first.position(row));
        assert_near(miss / radius, 0.0, 0.05);
    }
    assert_near(ledger_total(&mut simulation) / energy, 1.0, 1e-13);
}
