//! Stopping, extending and forking, over every kind of scene and integrator.

use reprise_formats::recording::Reader;
use reprise_formats::scenario::{Action, Input};
use reprise_formats::snapshot::EventKinds;
use reprise_sim::replay::{Comparison, Replay, compare, verify};
use reprise_sim::session::{Fork, Session};
use reprise_sim::{Machine, Scenario, SimdLevel, Simulation};
use reprise_sim::{Observer, Progress, Subscription};

use super::{Shelf, files_in, fixture_folder, last_hash, machine};
use crate::support::random_scene::TestRng;
use crate::support::wall_scene::wall_scene;

/// The fixture scenes, with some twenty frames and a few checkpoints each.
fn scenes() -> impl Iterator<Item = (String, Scenario, TestRng)> {
    files_in(&fixture_folder("scenarios"), "toml").into_iter().zip(1..).map(|(path, seed)| {
        let mut scenario = Scenario::load(&path, &[]).unwrap();
        let duration = scenario.run.duration.unwrap();
        scenario.record.interval = Some(duration / 20.0);
        scenario.record.checkpoint_interval = Some(duration / 3.3);
        (path.display().to_string(), scenario, TestRng::new(seed))
    })
}

fn duration(scenario: &Scenario) -> f64 {
    scenario.run.duration.unwrap()
}

struct StopsAfter(f64);

impl Observer for StopsAfter {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn keep_going(&mut self, time: f64) -> bool {
        time < self.0
    }
}

#[test]
fn a_run_that_is_stopped_or_cut_anywhere_resumes_to_the_same_bytes() {
    let shelf = Shelf::new();
    for (name, scenario, mut rng) in scenes() {
        shelf.record("straight", &scenario);
        let straight = shelf.bytes("straight");
        let resume = || {
            Session::start_or_resume(&scenario, &shelf.output("cut"), &machine())
                .unwrap()
                .run(&mut ())
                .unwrap();
            shelf.bytes("cut")
        };
        let mut session = Session::start(&scenario, &shelf.output("cut"), &machine()).unwrap();
        let stop = rng.between(0.1, 0.8) * duration(&scenario);
        assert_eq!(session.run(&mut StopsAfter(stop)).unwrap(), Progress::Interrupted, "{name}");
        drop(session);
        assert!(resume() == straight, "{name}, stopped at {stop}");
        for length in [rng.between(0.0, 0.3), rng.between(0.3, 1.0), 0.99999, 1.0] {
            let length = (length * straight.len() as f64) as usize;
            std::fs::write(shelf.path("cut"), &straight[..length]).unwrap();
            assert!(resume() == straight, "{name}, cut to {length} bytes");
        }
    }
}

#[test]
fn random_scenes_with_walls_growth_and_heat_go_on_from_their_checkpoints() {
    let (shelf, mut compared) = (Shelf::new(), 0);
    for seed in 200..300 {
        let mut scenario = Scenario::parse(&wall_scene(seed)).unwrap();
        scenario
            .set(["run.duration=2", "record.interval=0.1", "record.checkpoint_interval=0.3"])
            .unwrap();
        let session = Session::start(&scenario, &shelf.output("run"), &machine());
        // Some bodies find no room, or outgrow it.
        if session.and_then(|mut session| session.run(&mut ())).is_err() {
            continue;
        }
        let reader = Reader::open(&shelf.path("run")).unwrap();
        for time in [0.4, 1.0, 1.6] {
            let mut replay = Replay::at(&reader, time, &machine()).unwrap();
            replay.advance(2.0, &mut ()).unwrap();
            assert_eq!(replay.simulation().state_hash(), last_hash(&reader), "seed {seed}");
        }
        compared += 1;
    }
    assert!(compared > 90, "{compared}");
}

#[test]
fn an_extended_run_has_the_hashes_and_events_of_a_straight_one() {
    let shelf = Shelf::new();
    for (name, scenario, mut rng) in scenes() {
        let (straight, mut short) = (shelf.record("straight", &scenario), scenario.clone());
        short.run.duration = Some(rng.between(0.2, 0.8) * duration(&scenario));
        shelf.record("short", &short);
        Session::resume(shelf.path("short"), scenario.run.duration, &machine())
            .unwrap()
            .run(&mut ())
            .unwrap();
        let extended = Reader::open(&shelf.path("short")).unwrap();
        assert_eq!(
            (last_hash(&extended), extended.event_count()),
            (last_hash(&straight), straight.event_count()),
            "{name}"
        );
        assert!(
            matches!(
                compare(&straight, &extended, &machine(), &mut ()).unwrap(),
                Comparison::SameUntil(_)
            ),
            "{name}"
        );
        verify(&extended, &machine(), &mut ()).expect(&name);
    }
}

#[test]
fn a_fork_equals_a_run_with_the_same_inputs_and_its_scenario_says_so() {
    let shelf = Shelf::new();
    for (name, scenario, mut rng) in scenes() {
        let parent = shelf.record("parent", &scenario);
        let at = rng.between(0.2, 0.8) * duration(&scenario);
        let victim = Replay::at(&parent, at, &machine()).unwrap().simulation().snapshot().ids[1];
        let inputs = vec![Input::once(
            at,
            Action::RemoveBody(reprise_formats::scenario::BodyRef::Id(victim)),
        )];
        let fork = Fork::at(at).input(at, reprise_sim::Input::new("remove").with("body", victim.0));
        Session::fork(parent.path(), &fork, &shelf.output("fork"), &machine())
            .unwrap()
            .run(&mut ())
            .unwrap();
        let fork = Reader::open(&shelf.path("fork")).unwrap();
        verify(&fork, &machine(), &mut ()).expect(&name);

        let scripted =
            Scenario { inputs: [scenario.inputs.clone(), inputs].concat(), ..scenario.clone() };
        assert_eq!(last_hash(&shelf.record("scripted", &scripted)), last_hash(&fork), "{name}");
        let printed = Scenario::parse(&fork.scenario().unwrap().to_toml()).unwrap();
        assert_eq!(last_hash(&shelf.record("printed", &printed)), last_hash(&fork), "{name}");

        let Comparison::Different(difference) =
            compare(&parent, &fork, &machine(), &mut ()).unwrap()
        else {
            panic!("{name}")
        };
        let step = scenario.run.dt.unwrap_or(1e-9);
        assert!((at - step..at + 2.0 * step).contains(&difference.time), "{name}");
        assert!(difference.bodies.contains(&victim), "{name}");
    }
}

#[test]
fn record_settings_and_machines_change_no_state() {
    let shelf = Shelf::new();
    for (name, scenario, mut rng) in scenes() {
        let (usual, mut other) = (shelf.record("usual", &scenario), scenario.clone());
        other.record.interval = Some(rng.between(0.1, 0.4) * duration(&scenario));
        (other.record.precision, other.record.checkpoint_interval) = (Some(0.1), None);
        (other.record.velocities, other.record.events) = (true, EventKinds::NONE);
        assert_eq!(last_hash(&shelf.record("other", &other)), last_hash(&usual), "{name}");

        let crowded = Machine::new(Some(7)).unwrap();
        let crowded = crowded.clone().with_simd(SimdLevel::Avx2).unwrap_or(crowded);
        Session::start(&scenario, &shelf.output("other"), &crowded).unwrap().run(&mut ()).unwrap();
        assert!(shelf.bytes("other") == shelf.bytes("usual"), "{name}");

        let (time, mut unrecorded) = (
            rng.between(0.0, duration(&scenario)),
            Simulation::new(&scenario, &machine()).unwrap(),
        );
        unrecorded.advance(time).unwrap();
        assert!(
            Replay::at(&usual, time, &machine()).unwrap().simulation().snapshot()
                == unrecorded.snapshot(),
            "{name} at {time}"
        );
    }
}
