//! A program that uses every item that release 50dd40a documents, with its exact signature.
//!
//! It builds against that release, and must build and pass against every later one. Never change
//! it: a release that adds items gets a file of its own.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;

use reprise_sim::{
    BodyId, Device, Error, Event, Happening, Machine, Neighbors, Recording, RecordingError,
    RemovalCause, Scenario, ScenarioError, SimdLevel, Simulation, Snapshot, SpeciesId, Stats,
};

const SCENE: &str = "
    name = 'two balls'
    dimensions = 2
    run.duration = 8
    record.interval = 1
    boundary.size = 10
    collisions = {}
    species = [{ name = 'red' }]
    body = [{ name = 'a', radius = 0.5, velocity = [1, 0] }, { radius = 0.5, position = [2, 0] }]";

const _: fn(&Path, &[String]) -> Result<Scenario, ScenarioError> = Scenario::load;
const _: fn(&str) -> Result<Scenario, ScenarioError> = Scenario::parse;
const _: fn(&str, &[String]) -> Result<Scenario, ScenarioError> = Scenario::parse_with;
const _: fn(&Scenario) -> String = Scenario::to_toml;
const _: fn(Option<usize>) -> Result<Machine, Error> = Machine::new;
const _: fn(Machine, SimdLevel) -> Result<Machine, Error> = Machine::with_simd;
const _: fn(Machine, Neighbors) -> Machine = Machine::with_neighbors;
const _: fn(Machine, Device) -> Machine = Machine::with_device;
const _: fn(&Scenario, &Machine) -> Result<Simulation, Error> = Simulation::new;
const _: fn(&Simulation) -> f64 = Simulation::time;
const _: fn(&mut Simulation, f64) -> Result<(), Error> = Simulation::advance;
const _: fn(&Simulation) -> Snapshot = Simulation::snapshot;
const _: fn(&mut Simulation) -> Stats = Simulation::stats;
const _: fn(&Simulation) -> u64 = Simulation::state_hash;
const _: fn(&'static str) -> Result<Recording, Error> = Recording::open;
const _: fn(String, &Scenario, &Machine) -> Result<Recording, Error> = Recording::create;
const _: fn(&mut Recording) -> Result<bool, Error> = Recording::refresh;
const _: fn(&Recording) -> bool = Recording::is_complete;
const _: fn(&Recording) -> usize = Recording::dimensions;
const _: fn(&Recording) -> f64 = Recording::end_time;
const _: fn(&Recording) -> Result<&Scenario, Error> = Recording::scenario;
const _: fn(&Recording, BodyId) -> Result<Option<&str>, Error> = Recording::body_name;
const _: fn(&Recording, SpeciesId) -> Result<Option<String>, Error> = Recording::species_name;
const _: fn(&Recording) -> usize = Recording::frame_count;
const _: fn(&Recording, usize) -> Result<Snapshot, Error> = Recording::frame;
const _: fn(&Recording, f64, &Machine) -> Result<Snapshot, Error> = Recording::state_at;
const _: fn(&Recording, f64, &Machine) -> Result<Simulation, Error> = Recording::simulation_at;
const _: fn(&Snapshot) -> usize = Snapshot::len;
const _: fn(&Snapshot) -> bool = Snapshot::is_empty;
const _: fn(&Snapshot, BodyId) -> Option<usize> = Snapshot::row_of;
const _: fn(&Snapshot, usize) -> &[f64] = Snapshot::position;
const _: fn(&Snapshot, usize) -> Option<&[f64]> = Snapshot::velocity;
const _: fn(&Stats, &Stats, usize) -> Option<f64> = Stats::pressure_since;
const _: fn(&Happening) -> [Option<BodyId>; 2] = Happening::bodies;
const _: fn(SpeciesId) -> usize = SpeciesId::index;
const _: fn(u8) -> SpeciesId = SpeciesId;
const _: fn(u32) -> BodyId = BodyId;
const _: fn(ScenarioError) -> Error = Error::Scenario;
const _: fn(RecordingError) -> Error = Error::Recording;
const _: [fn(String) -> Error; 2] = [Error::Refused, Error::Machine];
const _: [fn(u32) -> RemovalCause; 2] = [RemovalCause::Zone, RemovalCause::Attractor];

/// Compiles only if each type has each trait.
macro_rules! have_traits {
    ($($($type:ty),+ => [$($bounds:tt)+])*) => {$(
        const _: () = {
            const fn check<T: Send + Sync + Unpin + 'static + $($bounds)+>() {}
            $(check::<$type>();)+
        };
    )*};
}

have_traits! {
    SimdLevel, Neighbors, Device => [Copy + Debug + Default + Eq]
    BodyId, SpeciesId => [Copy + Debug + Default + Ord + Hash]
    BodyId => [Display]
    RemovalCause => [Copy + Debug + Eq]
    Event, Happening, Stats => [Copy + Debug + PartialEq]
    Scenario, Snapshot => [Clone + Debug + PartialEq]
    Snapshot, Stats => [Default]
    Machine => [Clone + Debug]
    Recording, ScenarioError => [Clone]
    Simulation => [Sized]
    Error, RecordingError, ScenarioError => [std::error::Error]
    Error => [From<ScenarioError> + From<RecordingError>]
    Scenario, ScenarioError, Recording, Snapshot, Stats, Event => [UnwindSafe + RefUnwindSafe]
}

#[cfg(feature = "options")]
have_traits! {
    SimdLevel, Neighbors, Device => [clap::ValueEnum]
}

fn machine() -> Machine {
    Machine::new(Some(1)).unwrap()
}

#[test]
fn scenarios_can_be_taken_apart_and_changed() {
    let parsed = Scenario::parse_with(SCENE, &["seed=7".to_owned()]).unwrap();
    let Scenario { name, dimensions, seed, run, record, rules, bodies, groups, inputs, view } =
        parsed.clone();
    let _: (&String, usize, u64, &toml::Table) = (&name, dimensions, seed, &view);
    assert_eq!((seed, bodies.len(), groups.len(), inputs.len()), (7, 2, 0, 0));
    let mut scenario =
        Scenario { name, dimensions, seed, run, record, rules, bodies, groups, inputs, view };
    assert_eq!(Scenario::parse(&scenario.to_toml()).unwrap(), parsed);

    scenario.seed = u64::MAX;
    scenario.bodies.truncate(1);
    let mut simulation = Simulation::new(&scenario, &machine()).unwrap();
    simulation.advance(2.0).unwrap();
    assert_eq!((simulation.time(), simulation.snapshot().position(0)), (2.0, &[2.0, 0.0][..]));
}

#[test]
fn machines_can_be_chosen() {
    let levels = [SimdLevel::Auto, SimdLevel::Baseline, SimdLevel::Avx2, SimdLevel::Avx512];
    assert_eq!(levels.map(|level| level as u8), [0, 1, 2, 3]);
    assert_eq!([Neighbors::Kdtree as u8, Neighbors::Grid as u8], [0, 1]);
    assert_eq!([Device::Cpu as u8, Device::Gpu as u8], [0, 1]);
    let other = machine().with_simd(SimdLevel::Baseline).unwrap();
    let other = other.with_neighbors(Neighbors::Grid).with_device(Device::Cpu);
    let scenario = Scenario::parse(SCENE).unwrap();
    let hash = |machine| Simulation::new(&scenario, &machine).unwrap().state_hash();
    assert_eq!(hash(other), hash(machine()));
}

#[test]
fn recordings_can_be_made_and_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.bin");
    Recording::create(&path, &Scenario::parse(SCENE).unwrap(), &machine()).unwrap();
    let mut recording = Recording::open(&path).unwrap();
    assert!(!recording.refresh().unwrap() && recording.is_complete());
    assert_eq!(
        (recording.dimensions(), recording.end_time(), recording.frame_count()),
        (2, 8.0, 9)
    );
    assert_eq!(recording.scenario().unwrap().name, "two balls");
    assert_eq!(recording.body_name(BodyId(0)).unwrap(), Some("a"));
    assert_eq!(recording.species_name(SpeciesId(0)).unwrap().as_deref(), Some("red"));

    fn all<T>(items: impl Iterator<Item = Result<T, Error>> + Send) -> Vec<T> {
        items.map(Result::unwrap).collect()
    }
    let (a, b) = (BodyId(0), BodyId(1));
    let events: Vec<Event> = all(recording.events());
    assert_eq!(events[0], Event { time: 1.0, what: Happening::Collision { a, b } });
    assert_eq!(events[1], Event { time: 3.5, what: Happening::Wall { body: b } });
    let frames: Vec<Snapshot> = all(recording.frames());
    assert_eq!(frames[3], recording.frame(3).unwrap());

    let state = recording.state_at(2.0, &machine()).unwrap();
    assert_eq!((state.time, state.dimensions, state.row_of(b)), (2.0, 2, Some(1)));
    assert_eq!((state.ids, state.species), (vec![a, b], vec![SpeciesId(0); 2]));
    assert_eq!((state.masses, state.radii), (vec![1.0f64; 2], vec![0.5f64; 2]));
    assert_eq!((state.fixed, state.bounces), (vec![false; 2], vec![1u64; 2]));
    assert_eq!((state.positions, state.images), (vec![1.0f64, 0.0, 3.0, 0.0], vec![0i32; 4]));
    assert_eq!(state.velocities, vec![0.0f64, 0.0, 1.0, 0.0]);

    let stats: Stats = all(recording.stats())[2];
    assert_eq!(stats, recording.simulation_at(2.0, &machine()).unwrap().stats());
    assert_eq!([stats.time, stats.kinetic, stats.virial, stats.score], [2.0f64, 0.5, 1.0, 0.0]);
    assert_eq!([stats.bodies, stats.collisions], [2u64, 1]);
    assert_eq!([stats.potential, stats.dissipated, stats.volume], [0.0f64, 0.0, 100.0].map(Some));
    assert_eq!((stats.momentum, stats.angular_momentum), ([1.0f64, 0.0, 0.0, 0.0], [0.0f64; 3]));
}

#[test]
fn events_can_be_built() {
    let (body, other) = (BodyId(0), BodyId(1));
    let (position, masses, speed) = ([0.0f64; 4], [1.0f64; 2], 0.0f64);
    let merge = Happening::Merge { survivor: body, absorbed: other, position, masses, speed };
    assert_eq!(merge.bodies(), [Some(body), Some(other)]);
    let causes = [RemovalCause::BounceLimit, RemovalCause::Wall, RemovalCause::Input];
    let removals = causes.map(|cause| Happening::Remove { body, cause });
    for what in removals.into_iter().chain([Happening::Spawn { body }, Happening::Rest { body }]) {
        assert_eq!(what.bodies(), [Some(body), None]);
    }
    assert_eq!(Happening::Input { number: 0u32 }.bodies(), [None, None]);
}

#[test]
fn errors_keep_their_kinds() {
    let scenario = Scenario::parse(SCENE).unwrap();
    assert!(matches!(Scenario::parse("speed = 1").map_err(Error::from), Err(Error::Scenario(_))));
    assert!(matches!(Recording::open("no such file"), Err(Error::Recording(_))));
    let mut simulation = Simulation::new(&scenario, &machine()).unwrap();
    assert!(matches!(simulation.advance(-1.0), Err(Error::Refused(_))));
    let overlapping = Scenario::parse_with(SCENE, &["body.1.position.x=0.1".to_owned()]).unwrap();
    assert!(matches!(Simulation::new(&overlapping, &machine()), Err(Error::Refused(_))));
    let (time, reason) = (1.5f64, String::new);
    for error in
        [Error::Stopped { time, reason: reason() }, Error::Diverged { time, reason: reason() }]
    {
        assert!(error.to_string().contains("t = 1.5"));
    }
}
