//! The recordings in `fixtures/`, which every later release must read.

use reprise_formats::recording::container::{Header, Kind, PREAMBLE_BYTES};

use reprise_formats::recording::{Reader, Recorder};
use reprise_sim::replay::verify;
use reprise_sim::{Fork, Scenario, Session};

use super::{Shelf, files_in, fixture_folder, machine};

#[test]
fn the_fixtures_of_version_1_have_every_kind_of_record() {
    let mut missing = Kind::ALL.to_vec();
    for path in files_in(&fixture_folder("recordings/v1"), "bin") {
        let (bytes, mut offset) = (std::fs::read(path).unwrap(), PREAMBLE_BYTES as usize);
        while let Some(header) = bytes.get(offset..).and_then(Header::parse) {
            missing.retain(|&kind| Some(kind) != header.kind());
            offset += header.record_bytes() as usize;
        }
    }
    assert_eq!(missing, []);
}

#[test]
fn a_stored_scenario_is_spared_the_refusals_of_a_new_run() {
    let mut scenario = Scenario::parse(
        "run = { duration = 1e-10, integrator = 'adaptive' }\ngravity = {}
         record = { interval = 5e-11, precision = 1e-6 }\nbody = [{}, { position = [1, 0, 0] }]",
    )
    .unwrap();
    scenario.run.tolerance = 1e-90;
    let (shelf, machine) = (Shelf::new(), machine());
    let refusal = Session::start(&scenario, &shelf.output("old"), &machine).err().unwrap();
    assert!(refusal.to_string().contains("run.tolerance"), "{refusal}");

    Recorder::create(shelf.output("old").lock().unwrap(), &scenario).unwrap();
    Session::resume(shelf.path("old"), Some(2e-10), &machine).unwrap().run(&mut ()).unwrap();
    let fork = Session::fork(shelf.path("old"), &Fork::at(5e-11), &shelf.output("fork"), &machine);
    fork.unwrap().run(&mut ()).unwrap();
    for name in ["old", "fork"] {
        let reader = Reader::open(&shelf.path(name)).unwrap();
        verify(&reader, &machine, &mut ()).unwrap();
        assert_eq!(reader.end_time(), 2e-10);
    }
}
