//! Forks that change `[run]` and `[record]`.

use reprise_sim::{Comparison, EventKind, Export, ExportFormat, Fork, Input, Progress, Recording};
use reprise_sim::{Error, Scenario, Session, Simulation, Snapshot};

use super::{Shelf, last_hash, machine};
use crate::support::assert_near;

const PLANETS: &str = "
    run = { duration = 4, dt = 0.01 }
    record = { interval = 0.25, checkpoint_interval = 0.7 }
    gravity = {}
    body = [{ name = 'sun' },
            { mass = 1e-3, orbit = { primary = 0, a = 1, e = 0.5 } },
            { mass = 1e-3, orbit = { primary = 0, a = 3, inclination = 10 } }]
    input = [{ time = 0.3, every = 0.9, action = 'set_body', body = 2, mass = 2e-3 }]";

const BALLS: &str = "
    run.duration = 4
    record = { interval = 0.25, checkpoint_interval = 0.7 }
    boundary = { size = 6, restitution = 0.6 }
    collisions.restitution = 0.6
    field.acceleration = [0, -5, 0]
    group = [{ count = 20, radius = 0.4, temperature = 1 }]
    input = [{ time = 3, action = 'spawn', count = 3, radius = 0.2 }]";

fn scene(text: &str, overrides: &[&str]) -> Scenario {
    let overrides: Vec<String> = overrides.iter().map(|&it| it.into()).collect();
    Scenario::parse_with(text, &overrides).unwrap()
}

fn record(shelf: &Shelf, name: &str, scenario: &Scenario) -> Recording {
    shelf.record(name, scenario);
    Recording::open(shelf.path(name)).unwrap()
}

fn try_fork(shelf: &Shelf, [parent, name]: [&str; 2], fork: &Fork) -> Result<Recording, Error> {
    Session::fork(shelf.path(parent), fork, &shelf.output(name), &machine())?.run(&mut ())?;
    let recording = Recording::open(shelf.path(name))?;
    assert_eq!(recording.verify(&machine(), &mut ())?, Progress::Reached);
    Ok(recording)
}

#[track_caller]
fn fork(shelf: &Shelf, names: [&str; 2], at: f64, settings: &[&str]) -> Recording {
    try_fork(shelf, names, &Fork::at(at).set(settings)).unwrap()
}

fn state(recording: &Recording, time: f64) -> Snapshot {
    recording.state_at(time, &machine()).unwrap()
}

fn largest_gap(a: &Snapshot, b: &Snapshot) -> f64 {
    let gaps = a.positions.iter().zip(&b.positions).map(|(a, b)| (a - b).abs());
    gaps.max_by(f64::total_cmp).unwrap()
}

fn changes() -> Vec<(Scenario, &'static [&'static str])> {
    let planets = |integrator| scene(PLANETS, &[&format!("run.integrator={integrator}")]);
    let attracted = scene(BALLS, &["run.dt=0.01", "gravity.softening=0.5"]);
    vec![
        (planets("leapfrog"), &["run.dt=0.0031415", "record.interval=0.1"]),
        (planets("leapfrog"), &["run.dt=0.07"]),
        (planets("leapfrog"), &["run.integrator=yoshida4"]),
        (planets("leapfrog"), &["run.integrator=adaptive"]),
        (planets("leapfrog"), &["run.integrator=hybrid", "run.dt=0.013"]),
        (planets("hybrid"), &["run.dt=0.003"]),
        (planets("hybrid"), &["run.integrator=adaptive", "run.tolerance=1e-7"]),
        (planets("hybrid"), &["run.integrator=leapfrog"]),
        (planets("adaptive"), &["run.integrator=leapfrog", "run.dt=0.007"]),
        (planets("adaptive"), &["run.tolerance=1e-4"]),
        (scene(BALLS, &[]), &["run.dt=0.011", "friction.half_life=1"]),
        (attracted, &["gravity=none", "run.dt=none"]),
    ]
}

#[test]
fn a_fork_with_another_method_is_a_recording_like_any_other() {
    let shelf = Shelf::new();
    for (scenario, settings) in changes() {
        let parent = record(&shelf, "parent", &scenario);
        let zoom = fork(&shelf, ["parent", "zoom"], 1.333, settings);
        let at = state(&parent, 1.333).time;
        for time in [0.6, at] {
            assert_eq!(state(&zoom, time), state(&parent, time), "{settings:?}");
        }
        let Comparison::Different(difference) = parent.diff(&zoom, &machine(), &mut ()).unwrap()
        else {
            panic!("{settings:?} changes nothing");
        };
        assert!(difference.last_same >= Some(at) && difference.time <= 1.5, "{difference:?}");

        // Its scenario gives the same states from the start as it does from its checkpoints.
        let written = Scenario::parse(&zoom.scenario().unwrap().to_toml()).unwrap();
        let mut simulation = Simulation::new(&written, &machine()).unwrap();
        for time in [1.34, 1.9, 2.2, 3.1, zoom.end_time()] {
            simulation.advance(time).unwrap();
            assert_eq!(simulation.snapshot(), state(&zoom, time), "{settings:?}");
        }

        let bytes = shelf.bytes("zoom");
        for share in [0.45, 0.6, 0.75, 0.9] {
            std::fs::write(shelf.path("cut"), &bytes[..(share * bytes.len() as f64) as usize])
                .unwrap();
            Session::resume(shelf.path("cut"), None, &machine()).unwrap().run(&mut ()).unwrap();
            assert!(shelf.bytes("cut") == bytes, "{settings:?}, cut to {share}");
        }
        for time in [0.5, at, 2.5] {
            let again = fork(&shelf, ["zoom", "again"], time, &["record.interval=0.21"]);
            assert_eq!(last_hash(again.reader()), last_hash(zoom.reader()), "{settings:?}");
        }
    }
}

#[test]
fn steps_count_from_the_fork_and_their_error_falls_with_their_length() {
    let shelf = Shelf::new();
    let exact = record(&shelf, "exact", &scene(PLANETS, &["run.integrator=adaptive", "input=[]"]));
    let errors = [0.007, 0.0035].map(|dt| {
        let settings = ["run.integrator=leapfrog", &format!("run.dt={dt}")];
        let zoom = fork(&shelf, ["exact", "zoom"], 0.123, &settings);
        assert_eq!(state(&zoom, 0.123 + 10.3 * dt).time, 0.123 + 10.0 * dt);
        // Its frames and its parent's fall on different times.
        let between = exact.distances(&zoom, &machine(), &mut ()).unwrap().unwrap();
        assert!(between.iter().any(|row| row.is_within_step));
        assert!(between.iter().all(|row| row.rms < 10.0 * dt * dt), "{between:?}");
        largest_gap(&state(&zoom, 3.623), &state(&exact, 3.623))
    });
    assert_near(errors[0] / errors[1], 4.0, 0.02);
}

#[test]
fn a_later_fork_overrides_the_changes_of_its_parent() {
    let shelf = Shelf::new();
    record(&shelf, "parent", &scene(PLANETS, &[]));
    fork(&shelf, ["parent", "zoom"], 2.0, &["run.dt=0.003", "record.velocities=true"]);
    for (at, settings) in
        [(1.0, "run.integrator=adaptive"), (1.0, "run.dt=0.007"), (2.0, "run.dt=0.007")]
    {
        let direct = fork(&shelf, ["parent", "direct"], at, &[settings]);
        let again = fork(&shelf, ["zoom", "again"], at, &[settings]);
        assert_eq!(last_hash(again.reader()), last_hash(direct.reader()), "{settings}");
        assert!(again.frame(again.frame_count() - 1).unwrap().velocity(0).is_some());
    }
    let deeper = fork(&shelf, ["zoom", "deeper"], 3.0, &["run.dt=0.0007"]);
    let start = state(&deeper, 3.0 - 0.001).time;
    assert_eq!((start, state(&deeper, 3.0).time), (2.0 + 333.0 * 0.003, start + 0.0007));
}

#[test]
fn changing_what_is_recorded_changes_no_state() {
    let shelf = Shelf::new();
    let parent = record(&shelf, "parent", &scene(BALLS, &["record.events=['wall']"]));
    let settings = [
        "record={ interval = 0.05, precision = 1e-9, velocities = true }",
        "record.events=['collision']",
    ];
    let zoom = fork(&shelf, ["parent", "zoom"], 2.1, &settings);
    assert_eq!(parent.diff(&zoom, &machine(), &mut ()).unwrap(), Comparison::SameUntil(4.0));
    assert_eq!(zoom.frame_count(), 9 + 1 + 38);
    for frame in zoom.frames().map(Result::unwrap).skip(1) {
        let is_fine = largest_gap(&frame, &state(&parent, frame.time)) <= 1e-9;
        assert_eq!([is_fine, frame.velocity(0).is_some()], [frame.time > 2.1; 2]);
    }
    for (kind, is_later) in [(EventKind::Wall, false), (EventKind::Collision, true)] {
        let of_kind = zoom.events().map(Result::unwrap).filter(|event| event.what.kind() == kind);
        let sides: Vec<bool> = of_kind.map(|event| event.time > 2.1).collect();
        assert!(!sides.is_empty() && sides.iter().all(|&side| side == is_later));
    }
    let mut csv = Vec::new();
    zoom.export_to(&Export::frames().bodies([0]), &mut csv, &machine(), &mut ()).unwrap();
    let rows: Vec<&str> = str::from_utf8(&csv).unwrap().lines().collect();
    assert!(rows[0].ends_with("vz") && rows[1].ends_with(",,,") && !rows[48].ends_with(','));
}

#[test]
fn a_restart_goes_on_with_the_method_of_its_time_and_the_later_changes() {
    let shelf = Shelf::new();
    record(&shelf, "parent", &scene(PLANETS, &[]));
    let zoom = fork(&shelf, ["parent", "zoom"], 2.0, &["run.dt=0.0031", "run.stop=merge"]);
    for time in [1.0, 2.0, 2.5] {
        let mut text = Vec::new();
        let export = Export::state(time).format(ExportFormat::Toml);
        zoom.export_to(&export, &mut text, &machine(), &mut ()).unwrap();
        let text = String::from_utf8(text).unwrap();
        assert!(text.contains("merge"));
        let restarted = record(&shelf, "restart", &Scenario::parse(&text).unwrap());
        let end = state(&restarted, restarted.end_time());
        assert_near(largest_gap(&end, &state(&zoom, zoom.end_time())), 0.0, 1e-12);
    }
}

#[test]
fn changes_without_meaning_are_refused() {
    let shelf = Shelf::new();
    record(&shelf, "leapfrog", &scene(PLANETS, &[]));
    record(&shelf, "adaptive", &scene(PLANETS, &["run.integrator=adaptive"]));
    record(&shelf, "balls", &scene(BALLS, &[]));
    for (parent, setting, message) in [
        ("leapfrog", "run.dt=0", "must be above 0"),
        ("leapfrog", "run.dt=1e-30", "steps; the limit"),
        ("leapfrog", "run.dt=none", "needs run.dt"),
        ("leapfrog", "run.tolerance=1e-5", "no effect"),
        ("leapfrog", "run.duration=9", "cannot change during a run"),
        ("leapfrog", "run.stop=merger", "did you mean \"merge\""),
        ("leapfrog", "record.interval=1e-12", "frames; the limit"),
        ("leapfrog", "record.intervall=1", "did you mean \"interval\""),
        ("adaptive", "run.dt=0.1", "chooses its own steps"),
        ("adaptive", "run.integrator=hybrid", "needs run.dt"),
        ("adaptive", "run.tolerance=1e-60", "at least"),
        ("balls", "run.dt=0.1", "no force acts in steps"),
        ("balls", "run.integrator=yoshida4", "takes only gravity"),
    ] {
        let error = try_fork(&shelf, [parent, "new"], &Fork::at(1.0).set([setting])).err().unwrap();
        assert!(error.to_string().contains(message), "{setting}: {error}");
        assert!(!shelf.path("new").exists());
    }
}

#[test]
fn a_live_session_cannot_change_its_step_and_its_replay_does_not() {
    let (shelf, scenario) = (Shelf::new(), scene(PLANETS, &[]));
    let mut live = Session::live(&scenario, &shelf.output("live"), &machine()).unwrap();
    live.advance(1.0, &mut ()).unwrap();
    let configure = Input::new("configure").with("run", toml::toml! { dt = 0.001 });
    assert!(live.apply(&Input::set("run.dt", 0.001), &mut ()).is_err());
    assert!(live.apply(&configure, &mut ()).is_err());
    assert!(live.simulation().branch().unwrap().schedule(2.0, &configure).is_err());
    live.advance(2.0, &mut ()).unwrap();
    live.apply(&Input::set("friction.half_life", 1e9), &mut ()).unwrap();
    live.advance(3.0, &mut ()).unwrap();
    live.finish().unwrap();
    let replayed = state(&fork(&shelf, ["live", "zoom"], 2.5, &["run.dt=0.002"]), 2.0);
    assert_eq!(replayed, state(&record(&shelf, "plain", &scenario), 2.0));
    // Only the run itself shows what its interactive inputs have done to the rules.
    let unsuited = Fork::at(2.5).set(["run.integrator=adaptive"]);
    let error = try_fork(&shelf, ["live", "new"], &unsuited).err().unwrap();
    assert!(error.to_string().contains("does not take [friction]"), "{error}");
}
