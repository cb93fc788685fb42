use reprise_sim::{
    BodyId, Comparison, Error, Fork, Input, Output, Progress, Recording, Scenario, Session, Warning,
};
use tempfile::tempdir;

use super::{Listener, REFUSED, assert_refused, balls, machine};

fn verified(session: Session) -> Recording {
    let recording = Recording::open(session.path()).unwrap();
    assert!(recording.is_complete());
    assert_eq!(recording.verify(&machine(), &mut ()).unwrap(), Progress::Reached);
    recording
}

#[test]
fn a_steered_run_verifies_and_its_scenario_gives_it_again() {
    let folder = tempdir().unwrap();
    let output = Output::new(folder.path().join("live.bin"));
    let mut session = Session::live(&balls(&[]), &output, &machine()).unwrap();
    for step in 1..=12 {
        session.advance(f64::from(step), &mut ()).unwrap();
        let x = session.simulation().snapshot().position(0)[0];
        let back = Input::new("set_body").with("body", "a").with("velocity", [-x, 0.5]);
        session.apply(&back, &mut ()).unwrap();
    }
    assert_refused(session.apply(&Input::new("hold").with("body", 7), &mut ()), "7");
    session.advance(12.5, &mut ()).unwrap();
    session.finish().unwrap();
    let hash = session.simulation().state_hash();
    let recording = verified(session);
    assert_eq!(recording.state_hash(recording.frame_count() - 1).unwrap(), hash);

    let scenario = Scenario::parse(&recording.scenario().unwrap().to_toml()).unwrap();
    let again = Recording::create(folder.path().join("again.bin"), &scenario, &machine()).unwrap();
    assert_eq!(recording.diff(&again, &machine(), &mut ()).unwrap(), Comparison::SameUntil(12.5));
}

#[test]
fn the_end_of_a_run_is_planned_from_the_checked_scenario() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("run.bin");
    // No force needs this step, so it must not round the duration to 9.
    let mut stepped = balls(&[]);
    stepped.run.dt = Some(3.0);
    assert_eq!(Recording::create(&path, &stepped, &machine()).unwrap().end_time(), 8.0);

    let mut impossible = balls(&["run.duration=none", "collisions.max_bounces=3"]);
    impossible.dimensions = 9;
    for start in [Session::start, Session::start_or_resume, Session::live] {
        assert_refused(start(&impossible, &Output::new(&path), &machine()), "must be 2, 3 or 4");
    }
}

#[test]
fn a_run_that_is_finished_early_says_when_it_ended() {
    let folder = tempdir().unwrap();
    let output = Output::new(folder.path().join("run.bin"));
    let mut session = Session::start(&balls(&[]), &output, &machine()).unwrap();
    assert_refused(session.advance(f64::NAN, &mut ()), "NaN");
    session.advance(2.5, &mut ()).unwrap();
    session.finish().unwrap();
    assert!(verified(session).scenario().unwrap().to_toml().contains("duration = 2.5"));
}

#[test]
fn an_interrupted_run_is_protected_and_resumes() {
    let (folder, scenario) = (tempdir().unwrap(), balls(&[]));
    let [path, whole] = ["run.bin", "whole.bin"].map(|name| folder.path().join(name));
    let mut session = Session::start(&scenario, &Output::new(&path), &machine()).unwrap();
    assert_eq!(session.run(&mut Listener::until(3.0)).unwrap(), Progress::Interrupted);
    drop(session);
    let refusal = Recording::create(&path, &scenario, &machine()).err().unwrap().to_string();
    assert!(refusal.ends_with("it is an unfinished recording"), "{refusal}");
    let other = Session::start_or_resume(&balls(&["seed=1"]), &Output::new(&path), &machine());
    assert!(matches!(other, Err(Error::OtherScenario(_))));

    Session::resume(&path, None, &machine()).unwrap().run(&mut ()).unwrap();
    Recording::create(&whole, &scenario, &machine()).unwrap();
    assert!(std::fs::read(path).unwrap() == std::fs::read(whole).unwrap());
}

#[test]
fn a_fork_differs_from_where_it_was_changed() {
    let folder = tempdir().unwrap();
    let (path, output) =
        (folder.path().join("run.bin"), Output::new(folder.path().join("fork.bin")));
    let parent = Recording::create(&path, &balls(&[]), &machine()).unwrap();
    let fork = Fork::at(2.5).set(["boundary.restitution=0.5"]).duration(10.0);
    let mut session = Session::fork(&path, &fork, &output, &machine()).unwrap();
    session.run(&mut ()).unwrap();
    let child = verified(session);
    assert_eq!(child.end_time(), 10.0);
    let Comparison::Different(difference) = parent.diff(&child, &machine(), &mut ()).unwrap()
    else {
        panic!("they differ from the bounce on")
    };
    assert_eq!((difference.time, difference.bodies), (3.5, vec![BodyId(1)]));
    // At t = 4, one has come back at speed 1 and the other at speed 0.5.
    assert_eq!((difference.growth[1].time, difference.growth[1].largest), (4.0, 0.25));
    let stopped = parent.diff(&child, &machine(), &mut Listener::until(1.0)).unwrap();
    assert_eq!(stopped, Comparison::Interrupted);

    let late = Fork::at(2.5).input(1.0, Input::new("scatter"));
    assert_refused(Session::fork(&path, &late, &output, &machine()), "before the fork");
}

#[test]
fn an_input_to_a_new_fork_comes_at_the_time_of_the_fork() {
    let folder = tempdir().unwrap();
    let (path, output) =
        (folder.path().join("run.bin"), Output::new(folder.path().join("fork.bin")));
    Recording::create(&path, &balls(&[]), &machine()).unwrap();
    let mut session = Session::fork(&path, &Fork::at(2.5).live(), &output, &machine()).unwrap();
    session.apply(&Input::new("hold").with("body", "b"), &mut ()).unwrap();
    session.advance(20.0, &mut ()).unwrap();
    session.finish().unwrap();
    assert_eq!(verified(session).state_at(20.0, &machine()).unwrap().position(1), [3.5, 0.0]);
}

#[test]
fn creating_a_recording_reports_refused_inputs() {
    let folder = tempdir().unwrap();
    let recording =
        Recording::create(folder.path().join("run.bin"), &balls(&REFUSED), &machine()).unwrap();
    assert!(matches!(recording.warnings(), [Warning::InputRefused { number: 1, time: 2.0, .. }]));
}

#[test]
fn a_recording_keeps_its_physics_version_and_any_seed() {
    let folder = tempdir().unwrap();
    let scenario = Scenario { seed: u64::MAX, ..balls(&["physics=1"]) };
    let recording =
        Recording::create(folder.path().join("run.bin"), &scenario, &machine()).unwrap();
    assert_eq!((recording.physics_version(), recording.format_version()), (1, 1));
    let text = recording.scenario().unwrap().to_toml();
    assert!(text.contains("\nphysics = 1\n"), "{text}");
    assert_eq!(Scenario::parse(&text).unwrap().seed, u64::MAX);
    assert_refused(
        balls(&[]).set(["physics=99"]),
        "physics is 99, but this program has versions up to",
    );
    assert_refused(balls(&[]).set(["physics=0"]), "physics must be a whole number of 1 or more");
}
