//! Recordings: time travel, damage, and the files of released formats.

mod chaos;
mod damage;
mod frames;
mod links;
mod released;
mod rules;
mod stop;
mod travel;
mod zoom;

use std::path::{Path, PathBuf};

use reprise_formats::recording::Reader;
use reprise_sim::session::{Output, Session};
use reprise_sim::{Machine, Scenario};
use tempfile::TempDir;

/// A folder for the recordings of one test.
struct Shelf(TempDir);

impl Shelf {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn output(&self, name: &str) -> Output {
        Output::new(self.path(name)).force(true)
    }

    fn record(&self, name: &str, scenario: &Scenario) -> Reader {
        Session::start(scenario, &self.output(name), &machine()).unwrap().run(&mut ()).unwrap();
        Reader::open(&self.path(name)).unwrap()
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }
}

fn machine() -> Machine {
    Machine::new(Some(1)).unwrap()
}

fn fixture_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(name)
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> =
        paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
    paths.sort();
    assert!(!paths.is_empty(), "{} has no .{extension}", folder.display());
    paths
}

fn last_hash(reader: &Reader) -> u64 {
    reader.state_hash(reader.frame_count() - 1).unwrap()
}
