//! The records of the rules, with many species.

use reprise_formats::recording::Reader;
use reprise_sim::replay::{Replay, verify};
use reprise_sim::session::{Fork, Session};
use reprise_sim::{Scenario, Simulation};

use super::{Shelf, machine};

/// Life that gains a species before each frame.
fn growing(species: usize, more_inputs: &str) -> Scenario {
    let add = |n| format!("{{ time = {n}, action = 'add_species', name = 's{n}' }},");
    let inputs: String = (0..species).map(add).collect();
    Scenario::parse(&format!(
        "dimensions = 2\nrun = {{ duration = 300, dt = 1 }}\nrecord.interval = 1
         boundary = {{ size = 1, walls = 'periodic' }}\nlife.strength = 1e-6
         group = [{{ count = 4 }}]\ninput = [{inputs} {more_inputs}]"
    ))
    .unwrap()
}

#[test]
fn adding_species_does_not_store_the_matrix_each_time() {
    let reader = Shelf::new().record("run", &growing(250, ""));
    assert!(reader.byte_count() < 5_000_000, "{}", reader.byte_count());
    let replay = Replay::at(&reader, 249.0, &machine()).unwrap();
    assert!(reader.rules_at(249).unwrap() == *replay.simulation().rules());
}

#[test]
fn every_frame_has_its_rules_also_after_a_resume_or_a_fork() {
    let radii = format!("{:?}", [[0.2; 41]; 41]);
    let scenario = growing(
        40,
        &format!(
            "{{ time = 50, action = 'set', key = 'life.matrix.s3.s7', value = 0 }},
             {{ time = 51, action = 'set', key = 'life.radius', value = {radii} }},
             {{ time = 52, action = 'add_species', name = 'late' }},
             {{ time = 53, action = 'set', key = 'life.radius', value = 0.1 }},
             {{ time = 54, every = 1, action = 'set', key = 'life.matrix', value = 'random' }}"
        ),
    );
    let shelf = Shelf::new();
    let whole = shelf.record("whole", &scenario);
    verify(&whole, &machine(), &mut ()).unwrap();
    let bytes = shelf.bytes("whole");
    for share in [100, 2] {
        std::fs::write(shelf.path("cut"), &bytes[..bytes.len() / share]).unwrap();
        Session::resume(shelf.path("cut"), None, &machine()).unwrap().run(&mut ()).unwrap();
        assert!(shelf.bytes("cut") == bytes);
    }
    let fork = Session::fork(whole.path(), &Fork::at(45.0), &shelf.output("fork"), &machine());
    fork.unwrap().run(&mut ()).unwrap();
    let fork = Reader::open(&shelf.path("fork")).unwrap();

    let mut simulation = Simulation::new(&scenario, &machine()).unwrap();
    for frame in 0..=300 {
        simulation.advance(frame as f64).unwrap();
        for reader in [&whole, &fork] {
            assert!(reader.rules_at(frame).unwrap() == *simulation.rules(), "frame {frame}");
        }
    }
}
