use reprise_sim::Progress;
use reprise_sim::{BodyId, Happening, Scenario, Simulation};

use super::{StopsAtOnce, distance, machines};
use crate::support::agreement::check_agreement;
use crate::support::random_scene::TestRng;
use crate::support::{assert_near, events_until, ledger_total, start};

/// Bodies of radius 0.1 on the x axis: name, mass, position and velocity.
fn row(rules: &str, bodies: &[(&str, f64, f64, f64)]) -> Simulation {
    let tables = bodies.iter().map(|(name, mass, x, v)| {
        format!("[[body]]\nname = '{name}'\nradius = 0.1\nmass = {mass:?}\nposition = [{x}, 0, 0]\nvelocity = [{v}, 0, 0]\n")
    });
    start(&format!("collisions.mode = 'merge'\n{rules}\n{}", tables.collect::<String>()))
}

const WEAK_GRAVITY: &str = "run.dt = 0.01\ngravity.g = 1e-9";

#[test]
fn two_mergers_at_once_both_happen() {
    let bodies = [
        ("a", 1.0, 0.0, 1.0),
        ("b", 2.0, 0.3, -1.0),
        ("c", 3.0, 10.0, 1.0),
        ("d", 4.0, 10.3, -1.0),
    ];
    for rules in ["", WEAK_GRAVITY] {
        let mut simulation = row(rules, &bodies);
        let events = events_until(&mut simulation, 1.0);
        assert_eq!(events.len(), 2);
        events.iter().for_each(|event| assert_near(event.time, 0.05, 1e-8));
        let merged = simulation.snapshot();
        assert_eq!(merged.masses, [3.0, 7.0]);
        assert_near(merged.velocity(0).unwrap()[0], -1.0 / 3.0, 1e-8);
        assert_near(merged.velocity(1).unwrap()[0], -1.0 / 7.0, 1e-8);
        merged.radii.iter().for_each(|&radius| assert_near(radius, 0.125_992, 1e-6));
    }
}

#[test]
fn the_heavier_body_survives_and_the_event_tells_all() {
    let mut simulation =
        row(WEAK_GRAVITY, &[("pebble", 1e-6, 0.0, 2.0), ("planet", 1.0, 1.01, 0.0)]);
    let [event] = events_until(&mut simulation, 1.0)[..] else { panic!("not one event") };
    let Happening::Merge { survivor, absorbed, position, masses, speed } = event.what else {
        panic!("{event:?}")
    };
    assert_eq!((survivor, absorbed, masses), (BodyId(1), BodyId(0), [1.0, 1e-6]));
    assert_near(event.time, 0.405, 1e-8);
    assert_near(position[0], 1.01 - 2e-7, 1e-9);
    assert_near(speed, 2.0, 1e-7);
    assert_eq!(simulation.names()[&simulation.snapshot().ids[0]], "planet");
}

#[test]
fn massless_bodies_merge_at_their_plain_average() {
    let mut simulation = row(WEAK_GRAVITY, &[("a", 0.0, 0.0, 3.0), ("b", 0.0, 1.0, -1.0)]);
    simulation.advance(1.0).unwrap();
    let merged = simulation.snapshot();
    assert_near(distance(&merged.positions, &[1.5, 0.0, 0.0]), 0.0, 1e-12);
    assert_eq!((merged.masses, merged.velocities), (vec![0.0], vec![1.0, 0.0, 0.0]));
    assert_eq!(ledger_total(&mut simulation), 0.0);
}

#[test]
fn fast_small_bodies_merge_between_steps() {
    let mut simulation = start(
        "run.dt = 0.01
         gravity = {}
         collisions.mode = 'merge'
         body = [{ radius = 0.01, position = [-0.3, 0, 0], velocity = [100, 0, 0] },
                 { radius = 0.01, position = [0.3, 0, 0], velocity = [-100, 0, 0] }]",
    );
    assert_near(events_until(&mut simulation, 0.01)[0].time, 0.0029, 1e-6);
}

#[test]
fn overlapping_bodies_merge_before_gravity_flings_them_apart() {
    let bodies = [("a", 1.0, 0.0, 0.0), ("b", 1.0, 1e-3, 0.0), ("c", 1.0, 3e-3, 0.0)];
    let mut simulation = row("run.dt = 0.01\ngravity = {}", &bodies);
    let energy = ledger_total(&mut simulation);
    let events = events_until(&mut simulation, 1.0);
    assert_eq!((events.len(), simulation.snapshot().masses), (2, vec![3.0]));
    for event in events {
        assert!(matches!(event.what, Happening::Merge { speed: 0.0, .. }) && event.time == 0.0);
    }
    assert_near(simulation.stats().kinetic, 0.0, 1e-12);
    assert_near(ledger_total(&mut simulation), energy, 1e-9);
}

#[test]
fn overlaps_that_an_input_makes_or_that_start_in_an_attractor_are_not_kicked_either() {
    for text in [
        "gravity = {}
         body = [{ radius = 0.1 }, { radius = 0.1, position = [1e-3, 0, 0] }]
         input = [{ time = 0, action = 'set', key = 'collisions.mode', value = 'merge' }]",
        "attractor = [{ position = [0, 0, 0], strength = 1, radius = 0.1 }]
         body = [{ position = [1e-3, 0, 0] }]",
    ] {
        let mut simulation = start(&format!("run.dt = 0.01\n{text}"));
        simulation.advance(0.02).unwrap();
        assert_near(simulation.stats().dissipated.unwrap(), -1000.0, 1e-9);
    }
}

#[test]
fn a_merged_body_is_moved_out_of_a_wall_or_removed_by_it() {
    let scene = |boundary: &str| {
        start(&format!(
            "dimensions = 2
             boundary = {{ {boundary} }}
             field.acceleration = [0, 1e-3]
             collisions.mode = 'merge'
             body = [{{ radius = 1, position = [-1, -3.85], velocity = [0.1, 0] }},
                     {{ radius = 1, position = [1, -3.85], velocity = [-0.1, 0] }}]"
        ))
    };
    for shape in ["size = 10", "shape = 'sphere', radius = 5"] {
        let mut simulation = scene(shape);
        let energy = ledger_total(&mut simulation);
        assert_eq!(events_until(&mut simulation, 1e-6).len(), 1);
        assert_near(simulation.snapshot().positions[1], libm::cbrt(2.0) - 5.0, 1e-12);
        assert_near(ledger_total(&mut simulation), energy, 1e-15);

        let mut simulation = scene(&format!("{shape}, walls = 'remove'"));
        assert_eq!(events_until(&mut simulation, 1e-6).len(), 2);
        assert!(simulation.snapshot().is_empty());
    }
}

fn collapse(count: usize, dt: f64, more: &str) -> String {
    format!(
        "run.dt = {dt}
         group = [{{ count = {count}, mass = {}, radius = 0.02, region = {{ radius = 1 }} }}]
         {more}",
        1.0 / count as f64
    )
}

#[test]
fn the_ledger_balances_through_mergers_with_other_bodies_near() {
    let imbalance = |seed: u64, dt| {
        let rules = format!("seed = {seed}\ngravity.softening = 0.01\ncollisions.mode = 'merge'");
        let mut simulation = start(&collapse(120, dt, &rules));
        let before = ledger_total(&mut simulation);
        assert!(events_until(&mut simulation, 1.2).len() > 30);
        let stats = simulation.stats();
        assert_near(distance(&stats.momentum, &[0.0; 4]), 0.0, 1e-14);
        assert_near(simulation.snapshot().masses.iter().sum(), 1.0, 1e-14);
        assert!(stats.dissipated.unwrap().abs() > 1e-2);
        (ledger_total(&mut simulation) - before).abs()
    };
    for seed in 0..6 {
        let (coarse, fine) = (imbalance(seed, 2e-3), imbalance(seed, 1e-4));
        assert!(fine < coarse / 20.0 && fine < 5e-4, "seed {seed}: {coarse} {fine}");
    }
}

#[test]
fn a_merger_beside_a_heavy_neighbour_counts_the_jump_in_potential_as_dissipated() {
    // The pair overlaps, and merges at the start: all that changes is the jump.
    let bodies = [("a", 1.0, 0.0, 0.0), ("b", 1.0, 0.1, 0.0), ("heavy", 100.0, 0.5, 0.0)];
    let mut simulation = row("run.dt = 1e-9\ngravity = {}", &bodies);
    simulation.advance(1e-9).unwrap();
    let expected = -(1.0 / 0.1 + 100.0 / 0.5 + 100.0 / 0.4) + 200.0 / 0.45;
    assert_near(simulation.stats().dissipated.unwrap(), expected, 1e-9);
}

#[test]
fn mergers_under_a_tree_are_the_same_on_every_machine() {
    let text = collapse(1500, 0.05, "gravity.softening = 0.01\ncollisions.mode = 'merge'");
    let scenario = Scenario::parse(&text).unwrap();
    let runs = machines().into_iter().map(|machine| {
        let mut simulation = Simulation::new(&scenario, &machine).unwrap();
        (events_until(&mut simulation, 0.9), simulation.state_hash(), simulation.stats())
    });
    let runs: Vec<_> = runs.collect();
    assert!(runs[0].2.bodies < 1000, "the run should pass from the tree to the direct sum");
    assert!(runs.iter().all(|run| *run == runs[0]));
}

#[test]
fn bouncing_bodies_settle_into_a_rubble_pile() {
    let mut simulation = start(
        "run.dt = 0.001
         gravity = {}
         collisions.restitution = 0.3
         group = [{ count = 40, mass = 0.025, radius = 0.1, region = { radius = 1 } }]",
    );
    let before = ledger_total(&mut simulation);
    simulation.advance(6.0).unwrap();
    let (stats, pile) = (simulation.stats(), simulation.snapshot());
    assert!(stats.kinetic < -0.01 * stats.potential.unwrap(), "{stats:?}");
    assert_near(ledger_total(&mut simulation), before, 0.02);
    for row in 1..pile.len() {
        assert!((0..row).all(|other| distance(pile.position(row), pile.position(other)) > 0.199));
    }
}

#[test]
fn mergers_in_a_moving_crowd_equal_the_reference() {
    let scenes = [
        // A disc that turns by many radii a step.
        "body = [{ mass = 100, radius = 0.3 }]
         group = [{ layout = 'disc', primary = 0, count = 600, mass = 1e-4, radius = [0.002, 0.012], inner = 0.8, outer = 1.2, e_rms = 0.1, i_rms = 1 }]",
        // Walls, a zone, and an obstacle that grows.
        "dimensions = 2
         boundary = { shape = 'box', size = 4, restitution = 0.9 }
         zone = [{ position = [1, 1], radius = 0.3 }]
         body = [{ radius = 0.1, fixed = true }]
         group = [{ count = 300, mass = 1e-3, radius = [0, 0.03], temperature = 0.01 }]",
        // Far from the origin, and all but one moving together.
        "dimensions = 4
         body = [{ position = [1e100, 0, 0, 0], mass = 0, radius = 1 }]
         group = [{ count = 300, mass = 1e-3, radius = 0.08, temperature = 0.005, velocity = [1e3, 0, 0, 0], region = { center = [1e7, 0, 0, 0], size = 1.5 } }]",
    ];
    for scene in scenes {
        let text =
            format!("run.dt = 0.02\ngravity.method = 'direct'\ncollisions.mode = 'merge'\n{scene}");
        let mut simulation = start(&text);
        let mut reference_events = 0;
        for stride in 1..=5 {
            let rng = &mut TestRng::new(stride);
            reference_events +=
                check_agreement(&mut simulation, 0.1 * stride as f64, rng, &text).events;
        }
        assert!(reference_events > 40, "{reference_events} events in\n{text}");
    }
}

/// Bodies that overlap in crowds, and so merge by the thousand within one step.
fn crowd(dimensions: usize, radius: f64, method: &str) -> Simulation {
    start(&format!(
        "dimensions = {dimensions}
         run.dt = 1e-9
         gravity.method = '{method}'
         collisions.mode = 'merge'
         group = [{{ count = 8000, mass = [1e-5, 2e-4], radius = {radius}, region = {{ radius = 1 }} }}]"
    ))
}

#[test]
fn mergers_dissipate_as_much_under_the_tree_as_under_the_direct_sum() {
    for (dimensions, radius) in [(2, 0.005), (3, 0.025)] {
        let [tree, direct] = ["tree", "direct"].map(|method| {
            let mut simulation = crowd(dimensions, radius, method);
            assert!(events_until(&mut simulation, 1e-9).len() > 2000);
            simulation.stats().dissipated.unwrap()
        });
        assert_near(tree / direct, 1.0, 2e-3);
    }
}

#[test]
fn sampling_in_the_middle_of_a_step_changes_nothing_in_the_ledger() {
    let [mut straight, mut watched] = [(); 2].map(|()| crowd(2, 0.008, "tree"));
    straight.advance(2e-9).unwrap();
    let mut samples = 0;
    while watched.advance_with(2e-9, &mut StopsAtOnce).unwrap() == Progress::Interrupted {
        watched.stats();
        samples += 1;
    }
    assert!(samples > 1, "only the end of a step was seen");
    assert_eq!(watched.stats(), straight.stats());
}
