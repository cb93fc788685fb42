//! Respawns that could not go on as given.

use reprise_sim::EventKind;

use crate::support::{events_until, start, try_start};

fn falling(remover: &str, species: &str, body: &str) -> String {
    format!(
        "dimensions = 2
         field.acceleration = [0, -9.8]
         {remover}
         species = [{{ name = 'ball', {species} }}]
         body = [{{ {body} }}]"
    )
}

const PIT: &str = "boundary = { size = 10, walls = 'remove' }";

#[test]
fn a_respawn_point_that_is_pulled_into_its_remover_is_refused() {
    let zone = "zone = [{ position = [0, -5], radius = 1 }]";
    for (remover, height) in [(PIT, -5.0), (PIT, -4.5), (zone, -4.2)] {
        let text = falling(remover, &format!("radius = 0.5, respawn = [0, {height}]"), "");
        let message = try_start(&text).err().unwrap().to_string();
        assert!(message.contains("\"ball\" cannot respawn"), "{message}");
    }
    // The field pulls it away from the ceiling.
    let mut run = start(&falling(PIT, "radius = 0.5, respawn = [0, 5]", ""));
    assert_eq!(events_until(&mut run, 3.0).len(), 4);
}

#[test]
fn a_body_too_large_for_its_respawn_point_stays_away_with_a_warning() {
    let mut run = start(&falling(PIT, "respawn = [0, -4.8]", "radius = 0.5"));
    run.advance(10.0).unwrap();
    let [warning] = run.warnings() else { panic!("{:?}", run.warnings()) };
    assert!(warning.to_string().contains("body 0 does not respawn"), "{warning}");
    assert_eq!((run.work(), run.snapshot().len()), (1, 0));
}

#[test]
fn two_points_that_respawn_at_once_under_gravity_get_two_spots() {
    let mut run = start(
        "dimensions = 2
         run.dt = 0.1
         gravity.g = 1e-6
         boundary = { size = 2, walls = 'remove' }
         species = [{ name = 'dust', respawn = [0, 0] }]
         body = [{ position = [0.5, 0], velocity = [1, 0] }, { position = [-0.5, 0], velocity = [-1, 0] }]",
    );
    let events = events_until(&mut run, 0.6);
    assert_eq!(events.iter().filter(|event| event.what.kind() == EventKind::Spawn).count(), 2);
    let positions = run.snapshot().positions;
    assert!(positions[..2] == [0.0; 2] && (1e-3..3e-3).contains(&positions[2]), "{positions:?}");
    run.advance(3.0).unwrap();
}
