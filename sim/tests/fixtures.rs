//! Each scenario in `fixtures/scenarios` gives its stored results, however it is run.
//!
//! This is a test binary of its own so that it is quick to build for another architecture.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use reprise_sim::{
    BroadPhaseMethod, Event, Machine, Neighbors, Scenario, SimdLevel, Simulation, Tuning,
};

const SAMPLES: u32 = 4;

fn fixtures() -> Vec<(PathBuf, Scenario)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/scenarios");
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    assert!(!paths.is_empty());
    paths
        .iter()
        .map(|path| (path.with_extension("csv"), Scenario::load(path, &[]).unwrap()))
        .collect()
}

/// The ledger and the events are listed because the state hash does not cover them.
fn results(scenario: &Scenario, machine: &Machine) -> String {
    let mut simulation = Simulation::new(scenario, machine).unwrap();
    let mut events: Vec<Event> = Vec::new();
    let mut table = String::from("time,bodies,events,last_event,potential,dissipated,state_hash\n");
    for sample in 0..=SAMPLES {
        let time = scenario.run.duration.unwrap() * f64::from(sample) / f64::from(SAMPLES);
        simulation.advance_with(time, &mut events).unwrap();
        let stats = simulation.stats();
        let [last_event, potential, dissipated] =
            [events.last().map(|event| event.time), stats.potential, stats.dissipated]
                .map(|number| number.map_or_else(String::new, |number| format!("{number:?}")));
        writeln!(
            table,
            "{},{},{},{last_event},{potential},{dissipated},{:016x}",
            stats.time,
            stats.bodies,
            events.len(),
            simulation.state_hash()
        )
        .unwrap();
    }
    table
}

fn machines() -> Vec<(String, Machine)> {
    let mut machines = Vec::new();
    for threads in [1, 2, 7] {
        for simd in [SimdLevel::Auto, SimdLevel::Baseline, SimdLevel::Avx2, SimdLevel::Avx512] {
            let machine = Machine::new(Some(threads)).unwrap().with_simd(simd);
            // A level that this CPU lacks is refused.
            machines
                .extend(machine.map(|machine| (format!("{threads} threads, {simd:?}"), machine)));
        }
    }
    let forced = [
        Tuning { broad_phase: Some(BroadPhaseMethod::SweptGrid), ..Tuning::default() },
        Tuning { domains: Some(4), ..Tuning::default() },
    ];
    let two_threads = |tuning| Machine::new(Some(2)).unwrap().with_tuning(tuning);
    machines.extend(forced.map(|tuning| (format!("{tuning:?}"), two_threads(tuning))));
    machines
}

#[test]
fn every_fixture_gives_its_stored_results_on_every_machine() {
    let machines = machines();
    assert!(machines.len() >= 6);
    // Side by side, since the scenes are too small to keep several cores busy.
    std::thread::scope(|scope| {
        for (path, scenario) in fixtures() {
            let machines = &machines;
            scope.spawn(move || check(&path, &scenario, machines));
        }
    });
}

fn check(path: &Path, scenario: &Scenario, machines: &[(String, Machine)]) {
    if !path.exists() && std::env::var_os("REPRISE_BLESS").is_some() {
        fs::write(path, results(scenario, &machines[0].1)).unwrap();
    }
    let name = path.display();
    let expected = fs::read_to_string(path)
        .unwrap_or_else(|error| panic!("{name}: {error}; see fixtures/README.md"));
    if scenario.run.physics.is_none() {
        let mut first = scenario.clone();
        first.set(["physics=1"]).unwrap();
        assert_eq!(results(&first, &machines[0].1), expected, "{name} in physics version 1");
    }
    for (description, machine) in machines {
        assert_eq!(results(scenario, machine), expected, "{name} on {description}");
        if scenario.rules.life.is_some() {
            let machine = machine.clone().with_neighbors(Neighbors::Grid);
            assert_eq!(results(scenario, &machine), expected, "{name} on {description}, grid");
        }
    }
}
