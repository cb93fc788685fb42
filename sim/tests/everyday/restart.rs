//! A scenario that is exported from a run goes on as the run does.

use reprise_formats::snapshot::EventKind;
use reprise_sim::{
    Export, ExportFormat, Machine, Observer, Recording, Scenario, Subscription, Warning,
};

use crate::support::{assert_near, events_until, start};

#[derive(Default)]
struct LeftOut(usize);

impl Observer for LeftOut {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, warning: &Warning) {
        if let Warning::InputsLeftOut { count, .. } = warning {
            self.0 += count;
        }
    }
}

/// The scenario from `time` on, and how many inputs it is said to lack.
fn exported(text: &str, time: f64) -> (String, usize) {
    let (folder, machine) = (tempfile::tempdir().unwrap(), Machine::new(Some(1)).unwrap());
    let scenario = Scenario::parse(text).unwrap();
    let recording = Recording::create(folder.path().join("a.bin"), &scenario, &machine).unwrap();
    let (mut out, mut left_out) = (Vec::new(), LeftOut::default());
    let export = Export::state(time).format(ExportFormat::Toml);
    recording.export_to(&export, &mut out, &machine, &mut left_out).unwrap();
    (String::from_utf8(out).unwrap(), left_out.0)
}

/// Compares the times of the inputs and the state at the end. Returns the count left out.
#[track_caller]
fn assert_goes_on(text: &str, time: f64) -> usize {
    let (later, left_out) = exported(text, time);
    let (mut original, mut restarted) = (start(text), start(&later));
    original.advance(time).unwrap();
    let now = original.time();
    assert_eq!(original.snapshot().fixed, restarted.snapshot().fixed);
    let [expected, found] = [&mut original, &mut restarted].map(|simulation| {
        let events = events_until(simulation, simulation.scenario().run.duration.unwrap());
        let inputs = events.iter().filter(|event| event.what.kind() == EventKind::Input);
        (inputs.map(|event| event.time).collect::<Vec<_>>(), simulation.snapshot())
    });
    assert_eq!(found.0.len(), expected.0.len(), "at {time}: {:?} {:?}", found.0, expected.0);
    found.0.iter().zip(&expected.0).for_each(|(a, b)| assert_near(now + a, *b, 1e-9));
    let (found, expected) = (found.1, expected.1);
    assert_eq!((found.species, found.fixed), (expected.species, expected.fixed), "at {time}");
    let columns = [(found.positions, expected.positions), (found.velocities, expected.velocities)];
    for (found, expected) in columns {
        found.into_iter().zip(expected).for_each(|(a, b)| assert_near(a, b, 1e-9));
    }
    left_out
}

#[test]
fn a_held_body_is_released_and_a_fixed_one_is_not() {
    let text = "run.duration = 4
        field.acceleration = [0, -2, 0]
        body = [{ fixed = true }, { name = 'weight', position = [5, 0, 0] }]
        input = [
            { time = 0.5, action = 'hold', body = 'weight' },
            { time = 3, action = 'release', body = 1 },
            { time = 3, action = 'release', body = 0 },
        ]";
    for time in [0.25, 0.5, 1.0, 3.0, 3.5] {
        assert_eq!(assert_goes_on(text, time), 0);
    }
}

#[test]
fn inputs_that_could_do_nothing_are_left_out_with_a_warning() {
    let text = "run = { duration = 4, dt = 0.125 }
        gravity.g = 1e-6
        body = [{ name = 'sun' }, { name = 'other', position = [9, 0, 0] }]
        input = [
            { time = 0, every = 1, action = 'add_species', name = 'dust' },
            { time = 1, action = 'remove', body = 'sun' },
            { time = 2, action = 'hold', body = 0 },
            { time = 2, action = 'spawn', name = 'moon', orbit = { primary = 'sun', a = 1 } },
            { time = 3, action = 'hold', body = 'moon' },
            { time = 3, action = 'set_body', body = 1, velocity = [1, 0, 0] },
        ]";
    assert_eq!(assert_goes_on(text, 1.5), 4);
}

#[test]
fn a_repeat_that_is_refused_for_a_while_comes_back() {
    let text = "run.duration = 6
        zone = [{ position = [9, 9, 9], radius = 1 }]
        input = [
            { time = 0, every = 1, action = 'set', key = 'zone.0.radius', value = 2 },
            { time = 0.5, action = 'set', key = 'zone', value = 'none' },
            { time = 3.5, action = 'set', key = 'zone', value = [{ position = [7, 7, 7], radius = 1 }] },
        ]";
    assert_eq!(assert_goes_on(text, 0.75), 0);
}

#[test]
fn inputs_find_bodies_that_respawned_or_are_yet_to_spawn() {
    let text = "run.duration = 5
        species = [{ name = 'ball', respawn = [0, 5, 0] }]
        zone = [{ position = [2, 0, 0], radius = 1 }]
        body = [{ name = 'cue', velocity = [1, 0, 0] }, { position = [0, 9, 0] }]
        input = [
            { time = 2, action = 'set_body', body = 'cue', velocity = [0, 0, 1] },
            { time = 3, action = 'spawn', position = [0, -9, 0] },
            { time = 4, action = 'set_body', body = 3, velocity = [0, 0, 2] },
        ]";
    for time in [0.5, 1.5, 3.5] {
        assert_eq!(assert_goes_on(text, time), 0);
    }
}

#[test]
fn repeats_keep_their_phase_their_order_and_their_count() {
    for rules in ["", "run.dt = 0.01\nfriction.half_life = 9"] {
        let text = format!(
            "run.duration = 3\n{rules}
            body = [{{}}]
            input = [
                {{ time = 0, every = 0.1, action = 'spawn' }},
                {{ time = 0.004, every = 0.333, until = 2.002, action = 'spawn' }},
                {{ time = 0.005, every = 0.115, action = 'spawn' }},
                {{ time = 0, every = 0.5, action = 'set_body', body = 0, velocity = [1, 0, 0] }},
                {{ time = 0, every = 1, action = 'set_body', body = 0, velocity = [0, 1, 0] }},
            ]"
        );
        for hundredths in (1..300).step_by(11) {
            assert_eq!(assert_goes_on(&text, f64::from(hundredths) / 100.0), 0);
        }
    }
}

#[test]
fn later_inputs_draw_the_same_random_numbers() {
    let text = "run.duration = 3
        boundary = { size = 10, walls = 'periodic' }
        input = [
            { time = 0, every = 1, action = 'spawn', count = 3, temperature = 1 },
            { time = 2.5, action = 'scatter' },
        ]";
    assert_eq!(assert_goes_on(text, 1.5), 0);
}

#[test]
fn the_view_follows_the_same_body() {
    let text = "run.duration = 2
        body = [{}, {}]
        input = [{ time = 0, action = 'remove', body = 0 }]
        view = { follow = 1, cue = 0 }";
    assert_eq!(Scenario::parse(&exported(text, 1.0).0).unwrap().view.to_string(), "follow = 0\n");
}

#[test]
fn a_large_state_is_written_as_csv() {
    let text = "run.duration = 2
        record.interval = 2
        boundary = { size = 10, walls = 'periodic' }
        group = [{ count = 100001, temperature = 1 }]
        input = [{ time = 0, action = 'hold', body = 1 }]";
    let (later, mut original) = (exported(text, 1.0).0, start(text));
    original.advance(1.0).unwrap();
    assert_eq!(later.matches("[[body]]").count(), 2);
    assert_eq!(start(&later).state_hash(), original.state_hash());
}
