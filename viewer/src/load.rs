//! Opening files, parsing scenarios and building scenes, none of which the window's thread may do.
//!
//! `clippy.toml` forbids these calls anywhere else, and a debug build checks the thread here.
#![allow(clippy::disallowed_methods)]

use std::cell::Cell;
use std::path::{Path, PathBuf};

use reprise_formats::recording::Reader;
use reprise_formats::scenario::view::ViewChanges;
use reprise_sim::session::gestures::ForkPoint;
use reprise_sim::session::takes::TakeTree;
use reprise_sim::session::{Output, Session};
use reprise_sim::{Machine, Scenario};

use crate::error::Result;

thread_local! {
    static IS_WINDOW_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Marks this thread as the one that draws an interactive window.
pub fn mark_window_thread() {
    IS_WINDOW_THREAD.set(true);
}

#[track_caller]
pub fn assert_off_window_thread() {
    debug_assert!(
        !IS_WINDOW_THREAD.get(),
        "this would freeze the window; do it in a Job or Worker"
    );
}

pub fn recording(path: &Path) -> Result<Reader> {
    assert_off_window_thread();
    Ok(Reader::open(path)?)
}

/// The scenario, and the files that were read for it.
pub fn scenario_file(path: &Path, overrides: &[String]) -> Result<(Scenario, Vec<PathBuf>)> {
    assert_off_window_thread();
    Ok(Scenario::load_with_files(path, overrides)?)
}

pub fn scenario_text(text: &str) -> Result<Scenario> {
    assert_off_window_thread();
    Ok(Scenario::parse(text)?)
}

pub fn view(path: &Path) -> Result<ViewChanges> {
    assert_off_window_thread();
    Ok(ViewChanges::load(path)?)
}

/// The takes of a recording, and warnings about them.
pub fn takes(reader: &Reader) -> (TakeTree, Vec<String>) {
    assert_off_window_thread();
    TakeTree::open(reader)
}

pub fn new_session(scenario: &Scenario, output: &Output, machine: &Machine) -> Result<Session> {
    assert_off_window_thread();
    Ok(Session::live(scenario, output, machine)?)
}

/// It has caught up with `time`, which its file has reached.
pub fn resumed_session(path: &Path, time: f64, machine: &Machine) -> Result<Session> {
    assert_off_window_thread();
    let mut session = Session::resume_live(path, machine)?;
    session.skip_to(time)?;
    Ok(session)
}

pub fn forked_session(
    parent: &Path,
    point: ForkPoint,
    output: &Output,
    machine: &Machine,
) -> Result<Session> {
    assert_off_window_thread();
    Ok(Session::new_take(parent, point, output, machine)?)
}
