use reprise_viewer::load::mark_window_thread;

use super::{play_until, record, state_at};

const BOUNCES: &str = "
    dimensions = 2
    run.duration = 3
    boundary.size = 1
    body = [{ radius = 0.1, velocity = [1, 0] }]";

#[test]
#[cfg(debug_assertions)]
#[should_panic(expected = "freeze the window")]
fn the_window_thread_gets_no_reader() {
    let (_folder, state) = state_at(BOUNCES, 0.0);
    mark_window_thread();
    state.playback.recording().reader();
}

#[test]
fn quick_steps_between_events_all_count() {
    let (_folder, mut state) = state_at(BOUNCES, 0.0);
    mark_window_thread();
    (0..3).for_each(|_| state.playback.step_event(false));
    play_until(&mut state, |state| (state.playback.timeline.time() - 2.0).abs() < 1e-9);
    (0..9).for_each(|_| state.playback.step_event(true));
    play_until(&mut state, |state| state.messages.current().count() == 1);
    assert!((state.playback.timeline.time() - 0.4).abs() < 1e-9);
}

#[test]
fn a_file_that_is_replaced_by_another_run_is_opened_again() {
    let (folder, mut state) = state_at(BOUNCES, 0.0);
    let (_other_folder, other) = record(&BOUNCES.replace("= 3", "= 1"));
    mark_window_thread();
    std::fs::copy(other, folder.path().join("run.bin")).unwrap();
    play_until(&mut state, |state| state.playback.timeline.end() == 1.0);
    assert!(state.messages.current().any(|message| message.text.ends_with("has changed")));
}

#[test]
fn what_a_run_warned_of_is_shown_when_its_recording_is_opened() {
    let comet = "run = { duration = 4, dt = 0.001 }
        gravity = {}
        body = [{}, { mass = 0, orbit = { primary = 0, a = 1, e = 0.995, anomaly = 180 } }]";
    let (folder, alone) = state_at(comet, 0.0);
    let (_other, mut comparing) = state_at("run.duration = 1\nbody = [{}]", 0.0);
    let path = folder.path().join("run.bin");
    comparing.compare_with(&path).unwrap();
    mark_window_thread();
    for (mut state, is_named) in [(alone, false), (comparing, true)] {
        state.start_review();
        play_until(&mut state, |state| state.messages.current().count() == 1);
        let message = state.messages.current().next().unwrap();
        assert!(message.is_warning && message.text.contains("too long"), "{}", message.text);
        assert_eq!(message.text.starts_with(path.to_str().unwrap()), is_named);
    }
}
