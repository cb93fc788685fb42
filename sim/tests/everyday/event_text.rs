//! Events in words.

use reprise_sim::analysis::event_text::EventDescriber;

use crate::files::record;

fn words(scenario: &str) -> Vec<String> {
    let ((_folder, reader), mut describer) = (record(scenario), EventDescriber::default());
    reader.events(0.0, f64::MAX).map(|event| describer.describe(&reader, &event.unwrap())).collect()
}

#[test]
fn a_ball_that_is_gone_is_named_by_its_species_and_its_pocket() {
    let words = words(
        "dimensions = 2\nrun.duration = 9\nrecord.interval = 3\ncollisions = {}
         species = [{ name = 'white', radius = 0.5 }, { name = 'red', radius = 0.5, points = 1 }]
         body = [{ name = 'cue ball' }, { species = 'red', position = [2, 0] }]
         zone = [{ position = [0, 9], radius = 1 }, { name = 'bottom right', position = [6, 0], radius = 1 }]
         input = [{ time = 1, action = 'set_body', body = 0, velocity = [1, 0] }]",
    );
    assert_eq!(
        words,
        [
            "set the velocity of cue ball",
            "cue ball and red 1 collided",
            "red 1 potted in bottom right"
        ]
    );
}

#[test]
fn a_wall_keeps_its_name_when_an_input_renumbers_it() {
    let words = words(
        "dimensions = 2\nrun.duration = 4\nrecord.interval = 4\nbody = [{ radius = 0.5, velocity = [1, 0] }]
         wall = [{ name = 'door', points = [[1.5, -1], [1.5, 1]] }, { name = 'back', points = [[-1.5, -1], [-1.5, 1]] }]
         input = [{ time = 2, action = 'set', key = 'wall.door', value = 'none' }]",
    );
    assert_eq!(words, ["body 0 hit door", "take away wall door", "body 0 hit back"]);
}
