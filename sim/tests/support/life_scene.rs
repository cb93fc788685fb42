//! Seeded particle life scenes with inputs of every kind, run beside the reference engine.

use reprise_sim::{Event, Happening, Machine, Neighbors, Scenario, SimdLevel, Simulation};

use super::random_scene::TestRng;
use crate::reference::Reference;

const DT: f64 = 0.02;
const STEPS: u32 = 20;
const INPUTS: usize = 8;

/// Checks both searches on the scenes with these seeds.
pub fn check_life_scenes(seeds: std::ops::Range<u64>) {
    let mut applied = 0;
    for seed in seeds.clone() {
        let text = life_scene(seed);
        let scenario = Scenario::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let simulations = [Neighbors::Kdtree, Neighbors::Grid].map(|neighbors| {
            let turn = seed as usize + neighbors as usize;
            let machine = Machine::new(Some(1 + turn % 2)).unwrap().with_neighbors(neighbors);
            let simd = [SimdLevel::Auto, SimdLevel::Baseline, SimdLevel::Avx2][turn % 3];
            Simulation::new(&scenario, &machine.clone().with_simd(simd).unwrap_or(machine))
                .expect(&text)
        });
        applied += match scenario.dimensions {
            2 => check::<2>(simulations, &text),
            3 => check::<3>(simulations, &text),
            _ => check::<4>(simulations, &text),
        };
    }
    // An input is refused if, say, its body is gone.
    assert!(applied > seeds.count() * INPUTS * 3 / 4, "only {applied} inputs were applied");
}

/// Returns how many inputs were applied. The reference takes over again after each.
fn check<const D: usize>(mut simulations: [Simulation; 2], text: &str) -> usize {
    let mut reference = Reference::<D>::from(&simulations[0]);
    let mut applied = 0;
    for step in 1..=STEPS {
        let mut events: Vec<Event> = Vec::new();
        simulations[0].apply_due_inputs(&mut events).expect(text);
        if !events.is_empty() {
            reference = Reference::after_inputs(&simulations[0]);
        }
        applied += events.iter().filter(|it| matches!(it.what, Happening::Input { .. })).count();
        reference.advance(f64::from(step) * DT);
        // The text of a float tells -0 from 0, which `==` does not.
        let expected = format!("{:?}", reference.snapshot());
        for simulation in &mut simulations {
            simulation.advance(f64::from(step) * DT).expect(text);
            assert!(
                format!("{:?}", simulation.snapshot()) == expected,
                "step {step} differs on {:?}\n{text}",
                simulation.machine()
            );
        }
    }
    applied
}

/// A scene of about unit size, in which a particle has tens of neighbours.
fn life_scene(seed: u64) -> String {
    let rng = &mut TestRng::new(seed);
    let dimensions = rng.pick(&[2, 3, 3, 4]);
    let species = rng.pick(&[1, 2, 5, 20]);
    let radius = 0.1 * (dimensions - 1) as f64;
    let names: Vec<_> = (0..species).map(|number| format!("{{ name = 's{number}' }}")).collect();
    let mut by_pair = |low: f64, high: f64| {
        if rng.chance(0.5) {
            return rng.between(low, high).to_string();
        }
        format!("{:?}", (0..species).map(|_| rng.vector(species, low, high)).collect::<Vec<_>>())
    };
    let (radii, betas) = (by_pair(0.5 * radius, radius), by_pair(0.1, 0.6));
    let mut lines = vec![
        format!("dimensions = {dimensions}\nseed = {seed}\nspecies = [{}]", names.join(", ")),
        format!("run = {{ dt = {DT}, integrator = '{}' }}", rng.pick(&["euler", "leapfrog"])),
        format!("friction = {{ half_life = {} }}", rng.pick(&[0.04, 0.3])),
        format!(
            "life = {{ radius = {radii}, beta = {betas}, strength = {}, matrix = '{}' }}",
            rng.pick(&[1, 5]),
            rng.pick(&["random", "symmetric", "chains"])
        ),
        format!("boundary = {}", boundary(rng, dimensions)),
    ];
    if rng.chance(0.25) {
        lines.push(format!("field = {{ acceleration = {:?} }}", rng.vector(dimensions, -1.0, 1.0)));
    }
    let position = rng.vector(dimensions, -0.3, 0.3);
    let capture_radius = rng.pick(&[0.0, 0.0, 0.02]);
    lines.push(format!(
        "attractor = [{{ position = {position:?}, strength = 0.002, reach = 0.2, radius = {capture_radius} }}]"
    ));
    // After each collision the reference tests every pair again.
    let has_collisions = rng.chance(0.25);
    lines.push(if has_collisions {
        "collisions = { restitution = 0.9 }\ngroup = [{ count = 50, radius = 0.02 }]".into()
    } else {
        format!("group = [{{ count = {}, mass = [0.5, 2] }}]", rng.pick(&[60, 200, 450]))
    });
    for number in 0..INPUTS {
        let time = rng.between(0.0, f64::from(STEPS - 2) * DT);
        let action = action(rng, dimensions, number, has_collisions);
        lines.push(format!("[[input]]\ntime = {time}\n{action}"));
    }
    lines.join("\n")
}

fn boundary(rng: &mut TestRng, dimensions: usize) -> String {
    let choices: &[&str] = match rng.pick(&["sphere", "periodic", "periodic", "open", "mixed"]) {
        "sphere" => return "{ shape = 'sphere', radius = 0.7 }".into(),
        "periodic" => &["periodic"],
        "open" => &["open"],
        _ => &["reflect", "reflect", "periodic", "remove", "open"],
    };
    let walls: Vec<_> = (0..dimensions).map(|_| rng.pick(choices)).collect();
    format!("{{ shape = 'box', size = {:?}, walls = {walls:?} }}", rng.vector(dimensions, 0.8, 1.3))
}

fn action(rng: &mut TestRng, dimensions: usize, number: usize, has_collisions: bool) -> String {
    let set = |key: &str, value: String| format!("action = 'set'\nkey = '{key}'\nvalue = {value}");
    let (body, place) = (rng.pick(&[0, 1, 2]), rng.vector(dimensions, -0.2, 0.2));
    match rng.between(0.0, 16.99) as u32 {
        0 => format!("action = 'spawn'\nposition = {place:?}\nmass = 9\nradius = 0.02"),
        1 => format!(
            "action = 'spawn'\ncount = {}\nregion = {{ center = {place:?}, radius = 0.15 }}",
            if has_collisions { "5\nradius = 0.02" } else { "70" }
        ),
        2 => format!("action = 'remove'\nbody = {}", 3 + number),
        3 => "action = 'remove'\nspecies = 's0'\ncount = 2".into(),
        4 => format!("action = 'set_body'\nbody = {body}\nposition = {place:?}"),
        5 => format!("action = 'set_body'\nbody = {body}\nmass = {}", rng.between(0.1, 30.0)),
        6 => format!("action = 'hold'\nbody = {body}"),
        7 => format!("action = 'release'\nbody = {body}"),
        8 => "action = 'scatter'".into(),
        9 => format!("action = 'add_species'\nname = 'new{number}'"),
        10 => set("life.matrix", "'random'".into()),
        11 => set("life.matrix.s0.s0", rng.between(-3.0, 3.0).to_string()),
        12 => set("life.radius", rng.between(0.05, 0.39).to_string()),
        13 => set("life.strength", rng.between(0.0, 8.0).to_string()),
        14 => set("friction.half_life", rng.between(0.02, 0.2).to_string()),
        15 => set("attractor.0.position", format!("{place:?}")),
        _ => set("boundary", boundary(rng, dimensions)),
    }
}
