//! `run.stop`: runs that end at an event.

use reprise_sim::{Error, Event, EventKind, Fork, Input, Observer, Progress, Recording};
use reprise_sim::{Scenario, Session, Simulation, Subscription};

use super::{Shelf, last_hash, machine};
use crate::support::assert_near;

/// Two pairs that meet at t = 1.5, and bounce off the walls at 4.5 and off each other at 7.5.
const PAIRS: &str = "
    dimensions = 2
    run = { duration = 20, stop = 'collision' }
    record.interval = 1
    boundary.size = 8
    collisions = {}
    body = [{ radius = 0.5, position = [-2, 0], velocity = [1, 0] },
            { radius = 0.5, position = [2, 0], velocity = [-1, 0] },
            { radius = 0.5, position = [-2, 2], velocity = [1, 0] },
            { radius = 0.5, position = [2, 2], velocity = [-1, 0] }]";

/// A body falls from rest onto another, from 2 to 1: `t = (1 + pi / 2) / sqrt(mu)`, with `mu = 1`.
const FALL: &str = "
    run = { duration = 5, dt = 0.01, stop = ['merge', 'remove'] }
    record = { interval = 0.5, checkpoint_interval = 1 }
    gravity = {}
    collisions.mode = 'merge'
    body = [{ mass = 0.75, radius = 0.5 }, { mass = 0.25, radius = 0.5, position = [2, 0, 0] }]";
const FALL_TIME: f64 = 1.0 + std::f64::consts::FRAC_PI_2;

/// Thousands of collisions come before and after the first removal.
const GAS: &str = "
    run = { duration = 100, stop = 'remove' }
    record = { interval = 7, checkpoint_interval = 5 }
    boundary = { size = 9, walls = 'periodic' }
    collisions.max_bounces = 90
    group = [{ count = 300, radius = 0.5, temperature = 1, layout = 'lattice' }]";

fn scene(text: &str, overrides: &[&str]) -> Scenario {
    let overrides: Vec<String> = overrides.iter().map(|&it| it.into()).collect();
    Scenario::parse_with(text, &overrides).unwrap()
}

fn stopping_scenes() -> [Scenario; 5] {
    let fall = |integrator| scene(FALL, &[&format!("run.integrator={integrator}")]);
    [scene(PAIRS, &[]), scene(GAS, &[]), fall("leapfrog"), fall("adaptive"), fall("hybrid")]
}

/// Records, verifies and opens a run.
fn run(shelf: &Shelf, name: &str, scenario: &Scenario) -> Recording {
    shelf.record(name, scenario);
    verified(shelf, name)
}

fn verified(shelf: &Shelf, name: &str) -> Recording {
    let recording = Recording::open(shelf.path(name)).unwrap();
    assert_eq!(recording.verify(&machine(), &mut ()).unwrap(), Progress::Reached);
    assert!(recording.is_complete());
    recording
}

fn end_of(recording: &Recording) -> (f64, Option<EventKind>) {
    (recording.end_time(), recording.stopped_by().unwrap())
}

fn events(recording: &Recording) -> Vec<Event> {
    recording.events().map(Result::unwrap).collect()
}

#[test]
fn a_flight_ends_at_the_event_with_all_others_of_its_instant() {
    let shelf = Shelf::new();
    let pairs = run(&shelf, "a", &scene(PAIRS, &[]));
    assert_eq!((end_of(&pairs), events(&pairs).len()), ((1.5, Some(EventKind::Collision)), 2));
    assert_eq!(pairs.state_at(1.5, &machine()).unwrap().velocity(2).unwrap(), [-1.0, 0.0]);
    let walls = run(&shelf, "a", &scene(PAIRS, &["run.stop=['merge','wall']"]));
    assert_eq!((end_of(&walls), events(&walls).len()), ((4.5, Some(EventKind::Wall)), 6));
    assert_eq!(end_of(&run(&shelf, "a", &scene(PAIRS, &["run.stop=merge"]))), (20.0, None));
}

#[test]
fn a_stopped_run_is_the_start_of_one_that_goes_on() {
    let shelf = Shelf::new();
    let stopped = run(&shelf, "a", &scene(GAS, &[]));
    let all = events(&run(&shelf, "b", &scene(GAS, &["run.stop=none"])));
    let first = all.iter().find(|event| event.what.kind() == EventKind::Remove).unwrap().time;
    let count = all.partition_point(|event| event.time <= first);
    assert!(count > 5000 && all.len() > count + 1000);
    assert_eq!((stopped.end_time(), &events(&stopped)[..]), (first, &all[..count]));
}

#[test]
fn adaptive_ends_at_the_event_and_fixed_steps_at_the_end_of_its_step() {
    let shelf = Shelf::new();
    for (integrator, end) in [("adaptive", FALL_TIME), ("leapfrog", 2.58), ("hybrid", 2.58)] {
        let fall = run(&shelf, "a", &scene(FALL, &[&format!("run.integrator={integrator}")]));
        assert_near(fall.end_time(), end, 1e-12);
        assert_eq!(fall.stopped_by().unwrap(), Some(EventKind::Merge));
        assert_eq!(fall.frame(fall.frame_count() - 1).unwrap().len(), 1);
    }
}

#[test]
fn an_event_at_the_start_or_at_an_input_is_shown_by_the_last_frame() {
    let shelf = Shelf::new();
    let touching = run(&shelf, "a", &scene(PAIRS, &["body.0.position.x=1"]));
    assert_eq!(end_of(&touching), (0f64.next_up(), Some(EventKind::Collision)));
    let removal = "input=[{ time = 1, action = 'remove', body = 1 }]";
    let moved = "input=[{ time = 1, action = 'set_body', body = 0, position = [0, 0] }]";
    let ends = [
        (scene(PAIRS, &[moved]), 1f64.next_up(), 4),
        (scene(PAIRS, &[removal, "run.stop=remove"]), 1f64.next_up(), 3),
        (scene(FALL, &[removal, "run.integrator=adaptive"]), 1f64.next_up(), 1),
        (scene(FALL, &[removal, "run.integrator=hybrid"]), 1.01, 1),
        (scene(FALL, &[removal]), 1.01, 1),
    ];
    for (scenario, end, bodies) in ends {
        let recording = run(&shelf, "a", &scenario);
        let last = recording.frame(recording.frame_count() - 1).unwrap();
        assert_eq!((last.time, last.len()), (end, bodies));
    }
}

#[test]
fn the_end_does_not_depend_on_what_is_recorded() {
    let shelf = Shelf::new();
    for scenario in stopping_scenes() {
        let first = shelf.record("a", &scenario);
        let at_the_end = format!("record.interval={:?}", first.end_time());
        for change in ["record.events=false", "record.interval=0.013", &at_the_end] {
            let mut changed = scenario.clone();
            changed.set([change]).unwrap();
            let other = run(&shelf, "b", &changed);
            assert_eq!(end_of(&other), (first.end_time(), first.stopped_by().unwrap()));
            assert_eq!(last_hash(other.reader()), last_hash(&first), "{change}");
        }
    }
}

struct AlwaysInterrupts;

impl Observer for AlwaysInterrupts {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn keep_going(&mut self, _: f64) -> bool {
        false
    }
}

#[test]
fn a_run_that_is_interrupted_or_cut_anywhere_stops_with_the_same_bytes() {
    let shelf = Shelf::new();
    for scenario in stopping_scenes() {
        let kind = shelf.record("straight", &scenario).stopped_by().unwrap().unwrap();
        let straight = shelf.bytes("straight");
        let mut session = Session::start(&scenario, &shelf.output("cut"), &machine()).unwrap();
        while session.run(&mut AlwaysInterrupts).unwrap() == Progress::Interrupted {}
        drop(session);
        assert!(shelf.bytes("cut") == straight);
        for missing in (0..600).step_by(37).chain([straight.len() / 2]) {
            std::fs::write(shelf.path("cut"), &straight[..straight.len() - missing]).unwrap();
            let session = Session::start_or_resume(&scenario, &shelf.output("cut"), &machine());
            assert_eq!(session.unwrap().run(&mut ()).unwrap(), Progress::StoppedBy(kind));
            assert!(shelf.bytes("cut") == straight, "{missing} bytes were missing");
        }
    }
}

#[test]
fn a_stopped_run_is_over_and_a_fork_goes_on_to_the_next_event() {
    let shelf = Shelf::new();
    shelf.record("a", &scene(PAIRS, &[]));
    let bytes = shelf.bytes("a");
    let longer = scene(PAIRS, &["run.duration=30"]);
    Session::start_or_resume(&longer, &shelf.output("a"), &machine())
        .unwrap()
        .run(&mut ())
        .unwrap();
    let extended = Session::resume(shelf.path("a"), Some(30.0), &machine());
    assert!(matches!(extended, Err(Error::EndedByEvent { time: 1.5, .. })));
    let applied = Session::resume(shelf.path("a"), None, &machine())
        .and_then(|mut session| session.apply(&Input::new("scatter"), &mut ()));
    assert!(matches!(applied, Err(Error::EndedByEvent { .. })) && shelf.bytes("a") == bytes);

    let collision = Some(EventKind::Collision);
    for (fork, end) in [
        (Fork::at(1.0), (1.5, collision)),
        (Fork::at(1.5), (7.5, collision)),
        (Fork::at(1.5).set(["run.stop=wall"]), (4.5, Some(EventKind::Wall))),
        (Fork::at(0.5).set(["run.stop=none"]), (20.0, None)),
    ] {
        let session = Session::fork(shelf.path("a"), &fork, &shelf.output("b"), &machine());
        session.unwrap().run(&mut ()).unwrap();
        let forked = verified(&shelf, "b");
        assert_eq!(end_of(&forked), end);
        assert_eq!(end_of(&run(&shelf, "c", forked.scenario().unwrap())), end);
    }
}

#[test]
fn simulations_and_live_sessions_go_past_the_event() {
    let (shelf, scenario) = (Shelf::new(), scene(PAIRS, &[]));
    let mut simulation = Simulation::new(&scenario, &machine()).unwrap();
    assert_eq!(simulation.advance_with(3.0, &mut ()).unwrap(), Progress::Reached);
    let mut live = Session::live(&scenario, &shelf.output("a"), &machine()).unwrap();
    assert_eq!(live.advance(3.0, &mut ()).unwrap(), Progress::Reached);
    drop(live);
    // It resumes from time 0, and meets again the event that it has passed.
    Session::resume(shelf.path("a"), None, &machine()).unwrap().run(&mut ()).unwrap();
    assert_eq!(end_of(&verified(&shelf, "a")), (7.5, Some(EventKind::Collision)));

    let endless = scene(PAIRS, &["run.duration=none"]);
    let error = Session::start(&endless, &shelf.output("b"), &machine()).err().unwrap();
    assert!(error.to_string().contains("may never come"), "{error}");
}
