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

/// Marks this thread as the one that draws an interactive window. A page does its jobs there too.
pub fn mark_window_thread() {
    IS_WINDOW_THREAD.set(!crate::IS_IN_BROWSER);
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

/// Where the scenario of a new session comes from.
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum ScenarioSource {
    Parsed(Box<Scenario>),
    Text(String),
    File(PathBuf),
    /// That of a recording, without the user's gestures.
    Recording(PathBuf),
}

/// How a live session begins.
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum SessionStart {
    /// The user makes its demo inputs.
    New(ScenarioSource, Output),
    /// It catches up with the time that its file has reached.
    Resume {
        path: PathBuf,
        time: f64,
    },
    Fork {
        parent: PathBuf,
        point: ForkPoint,
        output: Output,
    },
}

pub fn session(start: SessionStart, machine: &Machine) -> Result<Session> {
    assert_off_window_thread();
    match start {
        SessionStart::New(source, output) => {
            let mut scenario = scenario(source)?;
            scenario.inputs.retain(|input| !input.demo);
            Ok(Session::live(&scenario, &output, machine)?)
        }
        SessionStart::Resume { path, time } => {
            let mut session = Session::resume_live(&path, machine)?;
            session.skip_to(time)?;
            Ok(session)
        }
        SessionStart::Fork { parent, point, output } => {
            Ok(Session::new_take(&parent, point, &output, machine)?)
        }
    }
}

fn scenario(source: ScenarioSource) -> Result<Scenario> {
    match source {
        ScenarioSource::Parsed(scenario) => Ok(*scenario),
        ScenarioSource::Text(text) => scenario_text(&text),
        ScenarioSource::File(path) => Ok(scenario_file(&path, &[])?.0),
        ScenarioSource::Recording(path) => {
            let mut scenario = recording(&path)?.scenario()?.clone();
            scenario.inputs.retain(|input| !input.interactive);
            Ok(scenario)
        }
    }
}
