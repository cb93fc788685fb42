//! Recordings in folders of their own.

use reprise_formats::recording::Reader;
use reprise_sim::session::{Output, Session};
use reprise_sim::{Machine, Recording, Scenario};
use tempfile::TempDir;

pub fn machine() -> Machine {
    Machine::new(Some(1)).unwrap()
}

pub fn record(scenario: &str) -> (TempDir, Reader) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("run.bin");
    Recording::create(&path, &Scenario::parse(scenario).unwrap(), &machine()).unwrap();
    (folder, Reader::open(&path).unwrap())
}

pub fn live(scenario: &str) -> (TempDir, Session) {
    let folder = TempDir::new().unwrap();
    let output = Output::new(folder.path().join("live.bin"));
    (folder, Session::live(&Scenario::parse(scenario).unwrap(), &output, &machine()).unwrap())
}

/// Advances a session, and opens what it has written.
pub fn grow(session: &mut Session, time: f64) -> Reader {
    session.advance(time, &mut ()).unwrap();
    Reader::open(session.path()).unwrap()
}
