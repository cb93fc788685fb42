//! The starters with few bodies. The slow tests run the others.

use reprise_sim::{EventKind, Machine, Recording, Scenario, starters};

use super::{distance, largest_distance, simulate};
use crate::support::{assert_near, events_until, ledger_total, start};

#[test]
fn the_figure_eight_ends_where_it_began() {
    let mut simulation = start(starters::find("figure-eight").unwrap().text);
    let first = simulation.snapshot();
    simulation.advance(simulation.scenario().run.duration.unwrap()).unwrap();
    assert_near(largest_distance(&simulation.snapshot(), &first), 0.0, 1e-6);
}

#[test]
fn the_packed_planets_stop_at_their_first_collision() {
    let scenario = Scenario::parse(starters::find("packed-planets").unwrap().text).unwrap();
    let (folder, machine) = (tempfile::tempdir().unwrap(), Machine::new(Some(1)).unwrap());
    let recording = Recording::create(folder.path().join("run.bin"), &scenario, &machine).unwrap();
    assert_eq!(recording.stopped_by().unwrap(), Some(EventKind::Merge));
    let events = events_until(&mut simulate(&scenario), recording.end_time());
    assert!(events.len() == 1 && events[0].time > recording.end_time() - 0.02, "{events:?}");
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
