//! What stored frames say of the exact state.

use reprise_sim::{Recording, Scenario};

use super::{Shelf, files_in, fixture_folder, machine};

fn assert_faithful(shelf: &Shelf, scenario: &Scenario) -> Vec<usize> {
    let precision = shelf.record("run", scenario).precision();
    let recording = Recording::open(shelf.path("run")).unwrap();
    let mut simulation = recording.simulation_at(0.0, &machine()).unwrap();
    let check = |frame: Result<reprise_sim::Snapshot, _>| {
        let mut frame = frame.unwrap();
        simulation.advance(frame.time).unwrap();
        let exact = simulation.snapshot();
        assert!(
            frame.positions.iter().zip(&exact.positions).all(|(a, b)| (a - b).abs() <= precision)
        );
        assert_eq!(frame.velocities.len(), exact.velocities.len());
        assert!(
            frame
                .velocities
                .iter()
                .zip(&exact.velocities)
                .all(|(a, b)| (a - b).abs() <= 5e-7 * b.abs())
        );
        (frame.positions, frame.velocities) = (exact.positions.clone(), exact.velocities.clone());
        assert!(frame == exact, "at {}", frame.time);
        frame.len()
    };
    recording.frames().map(check).collect()
}

#[test]
fn frames_are_within_their_precision_and_exact_in_all_else() {
    for path in files_in(&fixture_folder("scenarios"), "toml") {
        let mut scenario = Scenario::load(&path, &["record.velocities=true".into()]).unwrap();
        scenario.record.interval = scenario.run.duration.map(|duration| duration / 40.0);
        assert!(assert_faithful(&Shelf::new(), &scenario).len() > 2);
    }
}

#[test]
fn frames_shrink_with_a_run_that_merges() {
    let scenario = "
        dimensions = 2
        run = { duration = 2, dt = 0.01 }
        record = { interval = 0.1, velocities = true }
        gravity = {}
        collisions.mode = 'merge'
        body = [{ position = [1e9, 0], mass = 0, velocity = [1e12, 0] }]
        group = [{ count = 200, mass = 0.1, radius = 0.06, region = { radius = 1 } }]";
    let counts = assert_faithful(&Shelf::new(), &Scenario::parse(scenario).unwrap());
    assert_eq!((counts[0], counts[20]), (201, 2));
}
