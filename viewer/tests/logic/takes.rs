use std::cell::Cell;
use std::path::Path;

use reprise_formats::recording::Reader;
use reprise_sim::replay::verify;
use reprise_viewer::job::block_on;
use reprise_viewer::load::mark_window_thread;
use reprise_viewer::state::ViewerState;
use reprise_viewer::takes::Command;

use super::{machine, play_until, record, state_at};

const GAS: &str = "
    dimensions = 2
    run.duration = 1
    record.interval = 0.05
    boundary.size = 10
    collisions = {}
    group = [{ count = 40, radius = 0.4, temperature = 1 }]
    view.speed = 20";

/// The largest difference in a coordinate between the two frames that are shown.
fn gap(state: &ViewerState) -> Option<f64> {
    let [own, other] =
        [state.scene.frame(), state.comparison.as_ref()?.frame()].map(|it| &it.bodies.positions);
    Some(own.iter().zip(other).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max))
}

fn names(state: &ViewerState) -> Vec<&str> {
    state.takes.tree().takes().iter().map(|take| take.name.as_str()).collect()
}

/// Returns the end of each.
pub(super) fn finish_and_verify(state: &mut ViewerState) -> Vec<f64> {
    block_on(state.finish()).unwrap();
    let end = |path: &Path| {
        let reader = Reader::open(path).unwrap();
        assert!(reader.is_complete());
        verify(&reader, &machine(), &mut ()).unwrap();
        reader.end_time()
    };
    state.takes.tree().takes().iter().map(|take| end(&take.path)).collect()
}

#[test]
fn a_butterfly_runs_both_on_in_step_and_leaves_the_recording_as_it_was() {
    let (folder, mut state) = state_at(GAS, 0.5);
    let before = std::fs::read(folder.path().join("run.bin")).unwrap();
    mark_window_thread();
    state.takes.push(Command::Butterfly);
    let pairs = Cell::new(0);
    play_until(&mut state, |state| {
        if let Some(other) = state
            .comparison
            .as_ref()
            .filter(|other| other.frame().time() > 0.5 && !other.has_ended())
        {
            assert_eq!(other.frame().time(), state.scene.frame().time());
            pairs.set(pairs.get() + 1);
        }
        pairs.get() > 20
            && state.scene.frame().time() > 5.0
            && gap(state).is_some_and(|gap| gap > 1.0)
    });
    let parting = |state: &ViewerState| state.comparison.as_ref()?.parting.latest()?.time;
    play_until(&mut state, |state| parting(state) == Some(0.5f64.next_up()));
    assert_eq!(names(&state), ["Take 1", "Take 2, not nudged", "Take 3, nudged"]);

    // Back before the nudge, the two are one.
    state.playback.timeline.stop_at(0.3);
    play_until(&mut state, |state| state.scene.frame().time() == 0.3 && gap(state) == Some(0.0));
    let ends = finish_and_verify(&mut state);
    assert!(ends[1] > 5.0 && ends[2] > 5.0, "{ends:?}");
    assert!(std::fs::read(folder.path().join("run.bin")).unwrap() == before);
}

#[test]
fn a_butterfly_under_a_thermostat_differs_only_by_its_nudge() {
    let (_folder, mut state) =
        state_at(&format!("{GAS}\nthermostat = {{ temperature = 1, rate = 50 }}"), 0.5);
    state.playback.timeline.speed = 0.5;
    state.takes.push(Command::Butterfly);
    play_until(&mut state, |state| state.comparison.is_some() && state.scene.frame().time() > 0.6);
    // Any draw of the thermostat that differed would by now have moved a body by 0.01.
    state.playback.timeline.stop_at(0.6);
    play_until(&mut state, |state| {
        state
            .comparison
            .as_ref()
            .is_some_and(|other| other.frame().time() == 0.6 && other.frame().is_exact)
            && state.scene.frame().is_exact
    });
    assert!(gap(&state).is_some_and(|gap| gap > 0.0 && gap < 1e-3), "{:?}", gap(&state));
    assert_eq!(names(&state), ["Take 1", "Take 2, nudged otherwise", "Take 3, nudged"]);
    finish_and_verify(&mut state);
}

#[test]
fn a_take_goes_on_in_its_own_file_after_a_switch_and_is_found_again_until_deleted() {
    let (folder, mut state) = state_at(GAS, 0.5);
    let [first, fork, list] =
        ["run.bin", "run-fork.bin", "run-takes.toml"].map(|it| folder.path().join(it));
    let is_shown = |state: &ViewerState, path: &Path| state.playback.recording().path() == path;
    state.takes.push(Command::ContinueFromHere);
    play_until(&mut state, |state| state.scene.frame().time() > 2.0);
    state.takes.push(Command::Step(true));
    play_until(&mut state, |state| is_shown(state, &first) && !state.playback.timeline.is_playing);
    let left_at = state.playback.timeline.longest;
    assert!(state.playback.timeline.time() == 1.0 && left_at > 2.0 && !state.live.has_engine());

    state.takes.push(Command::SwitchTo(fork.clone()));
    state.takes.rename(&fork, "longer");
    play_until(&mut state, |state| is_shown(state, &fork));
    state.playback.timeline.is_playing = true;
    play_until(&mut state, |state| state.scene.frame().time() > left_at + 1.0);
    assert!(finish_and_verify(&mut state)[1] > left_at + 1.0);

    let mut state = ViewerState::open(&fork, None, &machine()).unwrap();
    assert_eq!(names(&state), ["Take 1", "longer"]);
    [Command::CompareWithLast, Command::Delete(first.clone()), Command::Delete(fork.clone())]
        .into_iter()
        .for_each(|it| state.takes.push(it));
    block_on(state.finish()).unwrap();
    assert!(is_shown(&state, &first) && first.exists() && !fork.exists() && !list.exists());
}

#[test]
fn recordings_that_cannot_be_compared_are_refused() {
    let ((folder, mut state), (_other, cube)) =
        (state_at(GAS, 0.0), record("run.duration = 1\nbody = [{}]"));
    let refusal =
        |state: &mut ViewerState, path: &Path| state.compare_with(path).unwrap_err().to_string();
    assert!(refusal(&mut state, &cube).contains("in 2 dimensions"));
    assert!(
        refusal(&mut state, &folder.path().join(".").join("run.bin")).ends_with("is given twice")
    );
}
