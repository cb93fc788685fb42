//! The viewer without a window.
#![allow(clippy::disallowed_methods, reason = "this thread draws no window")]

mod camera;
mod camera_path;
mod exports;
mod front_door;
mod gestures;
mod keys;
mod look;
mod playback;
mod pointer_force;
mod sharing;
mod takes;
mod threads;
mod timeline;

use std::path::PathBuf;

use reprise_sim::session::Output;
use reprise_sim::{Machine, Recording, Scenario};
use reprise_viewer::job::block_on;
use reprise_viewer::load::ScenarioSource;
use reprise_viewer::playback::source::Motion;
use reprise_viewer::state::ViewerState;
use tempfile::TempDir;

/// A recording in a folder of its own.
fn record(scenario: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("run.bin");
    Recording::create(&path, &Scenario::parse(scenario).unwrap(), &machine()).unwrap();
    (folder, path)
}

fn machine() -> Machine {
    Machine::new(Some(1)).unwrap()
}

fn state_at(scenario: &str, time: f64) -> (TempDir, ViewerState) {
    let (folder, path) = record(scenario);
    let mut state = ViewerState::open(&path, None, &machine()).unwrap();
    state.playback.timeline.seek(time);
    state.wait_for_frame(Motion::Paused);
    (folder, state)
}

/// A live session, paused at its start.
fn live(scenario: &str) -> (TempDir, ViewerState) {
    let folder = TempDir::new().unwrap();
    let (scenario, output) =
        (Scenario::parse(scenario).unwrap(), Output::new(folder.path().join("run.bin")));
    let mut state = block_on(ViewerState::start_live(
        ScenarioSource::Parsed(scenario.into()),
        &output,
        &machine(),
    ))
    .unwrap();
    state.playback.timeline.is_playing = false;
    play_until(&mut state, |state| state.playback.follows_engine());
    (folder, state)
}

/// Polls until a worker has the result.
fn eventually<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let mut results = (0..60_000).map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(1));
        poll()
    });
    results.find_map(|result| result).expect("no result came")
}

/// Updates as the window does, until a test passes.
fn play_until(state: &mut ViewerState, is_done: impl Fn(&ViewerState) -> bool) {
    eventually(|| {
        state.playback.finish_event_step(&mut state.messages);
        state.update(0.001, false);
        is_done(state).then_some(())
    });
}
