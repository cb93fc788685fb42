//! Many bodies with events under `hybrid` and `adaptive`: that the two agree, and that no way of
//! observing, stopping or restoring changes a bit.

use reprise_sim::{
    Event, Happening, Observer, Progress, Scenario, Simulation, StateView, Subscription,
};

use super::{StopsAtOnce, distance, largest_distance, simulate};
use crate::support::{assert_near, events_until, ledger_total};

/// Planets and tracers that meet each other, the star, a zone and the wall.
fn disc(seed: u64, settings: &[&str]) -> Scenario {
    let mut scenario = Scenario::parse(&format!(
        "seed = {seed}\nrun = {{ integrator = 'hybrid', dt = 0.05 }}\ngravity = {{}}\ncollisions.mode = 'merge'
         boundary = {{ shape = 'sphere', radius = 2.4, walls = 'remove' }}
         zone = [{{ position = [1.9, 0, 0], radius = 0.1 }}]\nspecies = [{{ name = 'any', points = 0.1 }}]
         body = [{{ radius = 0.6 }}]
         group = [{{ layout = 'disc', primary = 0, count = 90, mass = 0, radius = 0.008, inner = 0.9, \
                     outer = 1.8, e_rms = 0.2, i_rms = 0.2 }},
                  {{ layout = 'disc', primary = 0, count = 40, mass = [1e-8, 1e-7], radius = 0.02, inner = 0.9, \
                     outer = 1.8, e_rms = 0.2, i_rms = 0.2 }}]"
    ))
    .unwrap();
    scenario.set(settings).unwrap();
    scenario
}

const BOUNCING: &[&str] = &[
    "collisions={ restitution = 0.5 }",
    "group.0.mass=1e-9",
    "group.0.radius=0.02",
    "body.0.radius=0.1",
];

/// Who took part, without the numbers.
fn roles(event: &Event) -> Happening {
    match event.what {
        Happening::Merge { survivor, absorbed, .. } => Happening::Merge {
            survivor,
            absorbed,
            position: [0.0; 4],
            masses: [0.0; 2],
            speed: 0.0,
        },
        other => other,
    }
}

#[test]
fn hybrid_finds_the_events_that_adaptive_does() {
    let passing = ["collisions.between_tracers=false", "group.0.count=200"];
    for (seed, settings) in [(1, &[][..]), (2, &[]), (3, &passing), (4, BOUNCING)] {
        let mut scenario = disc(seed, settings);
        let mut hybrid = simulate(&scenario);
        scenario.set(["run.integrator=adaptive"]).unwrap();
        let (mut adaptive, energy) = (simulate(&scenario), ledger_total(&mut hybrid));
        let (found, expected) = (events_until(&mut hybrid, 6.0), events_until(&mut adaptive, 6.0));
        assert!(expected.len() > 20, "{seed}: {}", expected.len());
        assert_eq!(
            found.iter().map(roles).collect::<Vec<_>>(),
            expected.iter().map(roles).collect::<Vec<_>>()
        );
        found.iter().zip(&expected).for_each(|(a, b)| assert_near(a.time, b.time, 1e-4));
        let (ours, exact) = (hybrid.snapshot(), adaptive.snapshot());
        assert_near(largest_distance(&ours, &exact), 0.0, 1e-3);
        assert_near(distance(&ours.radii, &exact.radii), 0.0, 1e-15);
        assert_eq!((ours.masses, ours.bounces), (exact.masses, exact.bounces));
        assert_near(hybrid.stats().score, adaptive.stats().score, 1e-12);
        assert_near(ledger_total(&mut hybrid) / energy, 1.0, 1e-9);
        assert_near(ledger_total(&mut adaptive) / energy, 1.0, 1e-12);
    }
}

#[test]
fn samples_interruptions_branches_and_checkpoints_change_no_bit() {
    let inputs = "input=[{ time = 1.5, action = 'spawn', mass = 1e-6, orbit = { primary = 0, a = 1.2 } },
        { time = 2, action = 'hold', body = 100 }, { time = 2.2, action = 'set', key = 'gravity.g', value = 1.1 },
        { time = 2.3, action = 'release', body = 100 }]";
    for name in ["run.integrator=hybrid", "run.integrator=adaptive"] {
        for settings in [&[inputs][..], BOUNCING] {
            let scenario = disc(5, &[settings, &[name]].concat());
            let mut straight = simulate(&scenario);
            assert!(events_until(&mut straight, 4.0).len() > 10);

            let mut simulation = simulate(&scenario);
            for step in 1..=80 {
                let time = f64::from(step) / 20.0;
                while simulation.advance_with(time, &mut StopsAtOnce).unwrap()
                    == Progress::Interrupted
                {
                    simulation = simulation.branch().unwrap();
                }
                let mut bodies =
                    [Ok(simulation.stored_bodies(0..simulation.snapshot().len()))].into_iter();
                let (checkpoint, machine) = (simulation.checkpoint(), simulation.machine());
                simulation =
                    Simulation::restore(simulation.scenario(), checkpoint, &mut bodies, machine)
                        .unwrap();
            }
            assert!(simulation.checkpoint() == straight.checkpoint(), "{name} {settings:?}");
            assert_eq!(simulation.state_hash(), straight.state_hash());
        }
    }
}

/// Each event with the state after it.
#[derive(Default)]
struct States(Vec<(Event, reprise_sim::Snapshot)>);

impl Observer for States {
    fn subscription(&self) -> Subscription {
        Subscription::ALL.with_state()
    }

    fn event(&mut self, event: &Event, state: Option<StateView>) {
        self.0.push((*event, state.unwrap().snapshot()));
    }
}

#[test]
fn an_observer_gets_the_state_at_each_event_and_changes_nothing() {
    let [(observed, found), (_, expected)] = ["run.integrator=hybrid", "run.integrator=adaptive"]
        .map(|name| {
            let (mut simulation, mut states) = (simulate(&disc(1, &[name])), States::default());
            simulation.advance_with(3.0, &mut states).unwrap();
            (simulation, states.0)
        });
    assert!(found.len() > 10 && found.len() == expected.len());
    for ((event, state), (_, exact)) in found.iter().zip(&expected) {
        assert_eq!(
            (state.time, &state.ids, &state.masses),
            (event.time, &exact.ids, &exact.masses)
        );
        assert_near(largest_distance(state, exact), 0.0, 1e-4);
    }
    let mut unobserved = simulate(&disc(1, &[]));
    unobserved.advance(3.0).unwrap();
    assert!(observed.checkpoint() == unobserved.checkpoint());
    assert_eq!(observed.state_hash(), unobserved.state_hash());
}

#[test]
fn a_merger_that_outweighs_the_star_takes_its_place() {
    let text = "run = { integrator = 'hybrid', dt = 0.05 }\ngravity = {}\ncollisions.mode = 'merge'
        body = [{ position = [300, 0, 0] }, { mass = 0.6, radius = 0.1 }, { mass = 0.6, radius = 0.1, position = [0, 1, 0] }]";
    let mut scenario = Scenario::parse(text).unwrap();
    let mut hybrid = simulate(&scenario);
    assert_eq!(events_until(&mut hybrid, 2.0).len(), 1);
    let (mut bodies, machine) = ([Ok(hybrid.stored_bodies(0..2))].into_iter(), hybrid.machine());
    let mut restored =
        Simulation::restore(hybrid.scenario(), hybrid.checkpoint(), &mut bodies, machine).unwrap();
    scenario.set(["run.integrator=adaptive"]).unwrap();
    let mut adaptive = simulate(&scenario);
    [&mut hybrid, &mut restored, &mut adaptive]
        .into_iter()
        .for_each(|it| it.advance(50.0).unwrap());
    assert_eq!(hybrid.state_hash(), restored.state_hash());
    assert_near(largest_distance(&hybrid.snapshot(), &adaptive.snapshot()), 0.0, 1e-10);
}

#[test]
fn a_checkpoint_whose_numbers_do_not_fit_is_refused() {
    let mut simulation = simulate(&disc(1, &[]));
    simulation.advance(0.5).unwrap();
    let changes: [fn(&mut Vec<f64>); 4] =
        [|it| it.clear(), |it| it.truncate(20), |it| it[0] = 2.0, |it| it[9] = f64::NAN];
    for change in changes {
        let mut checkpoint = simulation.checkpoint();
        change(&mut checkpoint.stepper);
        let mut bodies = [Ok(simulation.stored_bodies(0..simulation.snapshot().len()))].into_iter();
        let restored = Simulation::restore(
            simulation.scenario(),
            checkpoint,
            &mut bodies,
            simulation.machine(),
        );
        assert!(restored.err().unwrap().to_string().contains("does not fit"));
    }
}
