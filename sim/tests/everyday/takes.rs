//! Undoing gestures, the tree of takes, and where two takes part.

use std::path::{Path, PathBuf};

use reprise_formats::recording::Reader;
use reprise_formats::scenario::{Action, BodyRef};
use reprise_sim::replay::{DivergenceTracker, distances, verify};
use reprise_sim::session::gestures::{ForkPoint, perturbing_has_side_effects};
use reprise_sim::session::takes::TakeTree;
use reprise_sim::session::{Output, Session};
use reprise_sim::{BodyId, Recording, Scenario, starters};

use crate::files::{grow, live, machine, record};
use crate::support::{assert_near, gas};

const BALL: &str = "dimensions = 2\nrun.duration = 9\nrecord.interval = 0.4\nboundary.size = 100\nbody = [{ radius = 0.1 }]";
const BODY: BodyRef = BodyRef::Id(BodyId(0));

fn push(speed: f64) -> Action {
    Action::SetBody {
        body: BODY,
        position: None,
        velocity: Some([speed, 0.0, 0.0, 0.0]),
        mass: None,
        radius: None,
    }
}

fn act(session: &mut Session, time: f64, action: Action, same_gesture: bool) {
    session.advance(time, &mut ()).unwrap();
    session.push_input(action, same_gesture).unwrap();
    session.apply_inputs(&mut ()).unwrap();
}

fn fork(parent: &Path, point: ForkPoint, name: &str) -> Session {
    Session::new_take(parent, point, &Output::new(parent.with_file_name(name)), &machine()).unwrap()
}

fn finish(mut session: Session) -> PathBuf {
    session.finish().unwrap();
    verify(&Reader::open(session.path()).unwrap(), &machine(), &mut ()).unwrap();
    session.path().into()
}

fn time_and_speed(session: &Session) -> (f64, f64) {
    (session.simulation().time(), session.simulation().snapshot().velocities[0])
}

/// Two pushes at t = 1, and a throw from t = 2 to 3.
fn steered() -> (tempfile::TempDir, PathBuf) {
    let (folder, mut session) = live(BALL);
    act(&mut session, 1.0, push(1.0), false);
    act(&mut session, 1.0, push(2.0), false);
    act(&mut session, 2.0, Action::Hold(BODY), false);
    act(&mut session, 3.0, Action::Release(BODY), true);
    act(&mut session, 3.0, push(5.0), true);
    (folder, finish(session))
}

#[test]
fn each_undo_takes_back_one_whole_gesture_also_within_an_instant() {
    let (_folder, mut path) = steered();
    for (number, expected) in [(2.0, 2.0), (1.0, 1.0), (1.0, 0.0)].into_iter().enumerate() {
        let session = fork(&path, ForkPoint::BeforeLastGesture, &format!("{number}.bin"));
        assert_eq!(time_and_speed(&session), expected);
        path = finish(session);
    }
    let output = Output::new(path.with_file_name("none.bin"));
    let refusal = Session::new_take(&path, ForkPoint::BeforeLastGesture, &output, &machine());
    assert_eq!(refusal.err().unwrap().to_string(), "there is no gesture to undo");
}

#[test]
fn a_take_keeps_the_gestures_of_its_instant_if_asked_and_lets_go_of_a_cut_drag() {
    let (_folder, path) = steered();
    assert_eq!(time_and_speed(&fork(&path, ForkPoint::At(1.0), "before.bin")), (1.0, 0.0));
    assert_eq!(
        time_and_speed(&fork(&path, ForkPoint::AfterGesturesAt(1.0), "after.bin")),
        (1.0, 2.0)
    );
    let cut = fork(&path, ForkPoint::At(2.5), "cut.bin");
    assert_eq!(cut.simulation().snapshot().fixed, [false]);
    let undone = fork(&finish(cut), ForkPoint::BeforeLastGesture, "undone.bin");
    assert_eq!(time_and_speed(&undone), (2.0, 2.0));
}

/// `run.bin`, its fork at t = 5, that one's at t = 7, and a fork of the last at t = 3.
fn family() -> (tempfile::TempDir, [PathBuf; 4]) {
    let (folder, reader) = record(&BALL.replace("0.1 }", "0.1, velocity = [1, 0] }"));
    let (mut tree, mut paths) = (TakeTree::open(&reader).0, vec![reader.path().to_owned()]);
    for (name, time) in [("run-fork.bin", 5.0), ("run-fork-2.bin", 7.0), ("run-fork-3.bin", 3.0)] {
        let parent = paths.last().unwrap();
        let mut session = fork(parent, ForkPoint::At(time), name);
        act(&mut session, time, push(time), false);
        session.advance(8.0, &mut ()).unwrap();
        tree.add(session.path(), parent, time, None);
        paths.push(finish(session));
    }
    tree.rename(&paths[2], "\"steep\"\n[[take]]");
    tree.save(&paths[3]).unwrap();
    (folder, paths.try_into().unwrap())
}

/// A take's name, the place of its parent, and its start.
type Line = (String, Option<usize>, f64);

/// With the warnings.
fn outline(path: &Path) -> (Vec<Line>, Vec<String>) {
    let (tree, warnings) = TakeTree::open(&Reader::open(path).unwrap());
    let parent = |parent: &Option<PathBuf>| tree.position(parent.as_ref()?);
    (
        tree.takes().iter().map(|it| (it.name.clone(), parent(&it.parent), it.start)).collect(),
        warnings,
    )
}

#[test]
fn the_tree_is_found_from_any_take_and_closes_round_one_that_is_gone() {
    let (folder, paths) = family();
    let take = |name: &str, parent, start| (name.to_owned(), parent, start);
    let (first, steep, last) =
        (take("Take 1", None, 0.0), "\"steep\"\n[[take]]", take("Take 4", Some(0), 3.0));
    let whole =
        vec![first.clone(), take("Take 2", Some(0), 5.0), take(steep, Some(1), 7.0), last.clone()];
    paths.iter().for_each(|path| assert_eq!(outline(path), (whole.clone(), Vec::new())));

    std::fs::remove_file(&paths[1]).unwrap();
    assert_eq!(outline(&paths[2]).0, [first, take(steep, Some(0), 5.0), last]);
    let (mut tree, _) = TakeTree::open(&Reader::open(&paths[0]).unwrap());
    paths[2..].iter().for_each(|path| tree.remove(path));
    tree.save(&paths[0]).unwrap();
    assert_eq!(outline(&paths[0]).0.len(), 1);
    assert!(
        !std::fs::read_to_string(folder.path().join("run-takes.toml")).unwrap().contains("steep")
    );
}

#[test]
fn a_run_that_replaces_the_first_take_does_not_inherit_its_forks() {
    let (_folder, paths) = family();
    Recording::create(&paths[0], &Scenario::parse(BALL).unwrap(), &machine()).unwrap();
    let (takes, warnings) = outline(&paths[0]);
    assert!(
        takes.len() == 1 && warnings.len() == 2 && warnings[0].contains("no longer a take"),
        "{warnings:?}"
    );
    assert_eq!(outline(&paths[2]).0.len(), 2);
}

#[test]
fn a_list_that_is_damaged_or_leads_out_of_its_folder_is_reported_and_left_alone() {
    let (folder, paths) = family();
    let list = folder.path().join("run-takes.toml");
    let text = std::fs::read_to_string(&list).unwrap();
    for bad in [
        text.replace("run-fork-3", "../run-fork-3"),
        text.replace("time = 5.0", ""),
        "take = [".into(),
    ] {
        std::fs::write(&list, &bad).unwrap();
        let (tree, warnings) = TakeTree::open(&Reader::open(&paths[0]).unwrap());
        assert!(
            tree.takes().len() == 1 && warnings[0].contains("is no list of takes"),
            "{warnings:?}"
        );
        assert!(tree.save(&paths[0]).is_err() && std::fs::read_to_string(&list).unwrap() == bad);
    }
    let circle =
        text.replacen("name = \"Take 1\"", "name = 'a'\nparent = 'run-fork.bin'\ntime = 1", 1);
    std::fs::write(&list, circle).unwrap();
    assert_eq!(outline(&paths[0]).0.len(), 4);
}

#[test]
fn two_growing_takes_part_at_the_gesture_and_as_fast_as_it_says() {
    let [(_a, mut still), (_b, mut pushed)] = [BALL; 2].map(live);
    let readers = [grow(&mut still, 1.0), grow(&mut pushed, 1.0)];
    let mut tracker = DivergenceTracker::new(readers.each_ref(), &machine()).unwrap();
    assert!(
        tracker.update(readers.each_ref(), || true).unwrap() && tracker.found().parted_at.is_none()
    );

    act(&mut pushed, 1.7, push(3.0), false);
    let readers = [grow(&mut still, 4.0), grow(&mut pushed, 6.0)];
    while !tracker.update(readers.each_ref(), || false).unwrap() {}
    let found = tracker.found();
    assert_eq!((found.parted_at, found.e_folding_time()), (Some(1.7f64.next_up()), None));
    let last = found.distances.last().unwrap();
    assert_eq!(last.time, 4.0);
    assert_near(last.rms, 3.0 * 2.3, 2.0 * readers[0].precision());
}

#[test]
fn the_distance_of_a_nudged_gas_is_that_of_diff_and_grows_exponentially() {
    let (_folder, reader) = record(&format!(
        "run.duration = 4\nrecord.interval = 0.02\n{}",
        gas(108, 0.3, "lattice", 1.0)
    ));
    let mut session = fork(reader.path(), ForkPoint::At(1.0), "nudged.bin");
    act(&mut session, 1.0, Action::Perturb { distance: 1e-9, seed: None }, false);
    let nudged = grow(&mut session, 4.0);
    let mut tracker = DivergenceTracker::new([&reader, &nudged], &machine()).unwrap();
    tracker.update([&reader, &nudged], || true).unwrap();
    let exact = distances(&reader, &nudged, &machine(), &mut ()).unwrap().unwrap();
    let apart: Vec<_> = tracker.found().distances.iter().filter(|it| it.time > 1.0).collect();
    assert_near(apart[0].rms, 1e-9, 1e-14);
    assert_eq!(apart.len(), 151);
    for (found, exact) in apart[1..].iter().zip(&exact[51..]) {
        assert_near(found.rms / exact.rms, 1.0, 5e-3);
    }
    assert!(tracker.found().e_folding_time().is_some_and(|time| (0.05..0.3).contains(&time)));
}

#[test]
fn a_nudge_is_unfair_where_it_changes_later_random_numbers() {
    let has_side_effects = |text: &str, time| {
        let scenario = Scenario::parse(text).unwrap();
        perturbing_has_side_effects(&scenario, &scenario.rules, time)
    };
    let rain = format!(
        "{BALL}\ninput = [{{ time = 1, every = 1, until = 5, action = 'spawn', count = 1 }}]"
    );
    assert!(has_side_effects(&rain, 4.5) && !has_side_effects(&rain, 5.5));
    assert!(has_side_effects(
        &format!("{BALL}\nthermostat = {{ temperature = 1, rate = 1 }}"),
        0.0
    ));
    assert!(!has_side_effects(starters::find("hot-and-cold").unwrap().text, 0.0));
}
