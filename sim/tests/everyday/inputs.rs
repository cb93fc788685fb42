//! What each input does to a world.

use reprise_formats::scenario::{Input, Matrix};
use reprise_sim::analysis::life_matrix::mutated;
use reprise_sim::{BodyId, Error, Scenario, Simulation};
use reprise_sim::{Observer, Subscription, Warning};

use crate::setup::{assert_apart, assert_in_cube};
use crate::support::agreement::check_agreement;
use crate::support::random_scene::{TestRng, random_scene};
use crate::support::{assert_near, forcing_machine, ledger_total, start};

const GAS: &str = "boundary.size = 10\ncollisions = {}
    group = [{ count = 150, radius = [0.2, 0.4], temperature = 1 }]";

const TABLE: &str = "dimensions = 2\nboundary.size = 20\ncollisions = {}
    zone = [{ position = [5, 5], radius = 1 }]
    body = [{ name = 'a', radius = 1 }, { name = 'b', radius = 1, position = [-5, 0] }]";

const LIFE: &str =
    "run.dt = 0.1\nlife.matrix = 'symmetric'\nboundary = { size = 1, walls = 'periodic' }
    species = [{ name = 'red' }, { name = 'blue' }]\ngroup = [{ count = 100 }]";

struct Refusal(Option<String>);

impl Observer for Refusal {
    fn subscription(&self) -> Subscription {
        Subscription::NONE
    }

    fn warning(&mut self, warning: &Warning) {
        if let Warning::InputRefused { reason, .. } = warning {
            self.0 = Some(reason.clone());
        }
    }
}

/// Applies an input now, and returns why it was refused, if it was.
fn attempt(simulation: &mut Simulation, keys: &str) -> Option<String> {
    let text = format!("input = [{{ time = {:?}, action = {keys} }}]", simulation.time());
    let input = Input::parse_list(&text, simulation.scenario().dimensions).unwrap().remove(0);
    simulation.push_input(input).unwrap();
    let mut refusal = Refusal(None);
    simulation.apply_due_inputs(&mut refusal).unwrap();
    refusal.0
}

fn apply(simulation: &mut Simulation, keys: &str) {
    assert_eq!(attempt(simulation, keys), None, "{keys}");
}

fn assert_at(simulation: &Simulation, row: usize, expected: [f64; 2]) {
    let bodies = simulation.snapshot();
    let found = bodies.position(row);
    assert!((0..2).all(|axis| (found[axis] - expected[axis]).abs() < 1e-7), "{found:?}");
}

fn matrix(simulation: &Simulation) -> Vec<Vec<f64>> {
    match simulation.rules().life.clone().unwrap().matrix {
        Matrix::Rows(rows) => rows,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_spawn_gives_way_to_bodies_walls_and_zones() {
    let mut table = start(TABLE);
    for (row, (asked, given)) in (2..).zip([
        ("[0, -7]", [0.0, -7.0]),
        ("[0.3, 0.4]", [1.2, 1.6]),
        ("[30, 0]", [9.0, 0.0]),
        ("[5, 5.5]", [5.0, 7.0]),
    ]) {
        apply(&mut table, &format!("'spawn', radius = 1, position = {asked}"));
        assert_at(&table, row, given);
    }
    table.advance(1.0).unwrap();
    assert_eq!(table.snapshot().ids, (0..6).map(BodyId).collect::<Vec<_>>());
}

#[test]
fn spawned_groups_avoid_bodies_in_flight() {
    let mut gas = start(GAS);
    gas.advance(3.0).unwrap();
    apply(&mut gas, "'spawn', count = 100, radius = 0.3, temperature = 1");
    apply(&mut gas, "'spawn', layout = 'lattice', count = 32, radius = 0.4");
    assert_eq!(gas.snapshot().len(), 282);
    assert_apart(&gas.snapshot(), f64::INFINITY);
    assert_in_cube(&gas.snapshot(), 10.0);
}

#[test]
fn a_refused_input_changes_nothing() {
    let (mut gas, mut untouched) = (start(GAS), start(GAS));
    gas.advance(1.0).unwrap();
    for (keys, reason) in [
        ("'spawn', count = 100, radius = 1", "found a free spot"),
        ("'spawn', radius = 4.9", "no free spot"),
        ("'spawn', mass = 0", "has no mass"),
        ("'spawn', species = 'red'", "there is no species \"red\""),
        ("'set_body', body = 3, radius = 6, velocity = [0, 0, 0]", "does not fit"),
        ("'remove', body = 150", "there is no body 150"),
        ("'set', key = 'boundary.size', value = 2", "finds no free spot"),
        ("'set', key = 'friction.half_life', value = 2", "needs run.dt"),
    ] {
        let refusal = attempt(&mut gas, keys).expect(keys);
        assert!(refusal.contains(reason), "{refusal}");
    }
    [&mut gas, &mut untouched].into_iter().for_each(|run| run.advance(5.0).unwrap());
    assert_eq!(gas.state_hash(), untouched.state_hash());
    assert_eq!(gas.checkpoint().next_id, 150);
}

#[test]
fn a_body_can_be_held_dragged_and_thrown() {
    let mut table = start(&format!("field.acceleration = [0, -2]\n{TABLE}"));
    table.advance(1.0).unwrap();
    apply(&mut table, "'hold', body = 'a'");
    table.advance(2.0).unwrap();
    assert_at(&table, 0, [0.0, -1.0]);
    apply(&mut table, "'set_body', body = 'a', position = [-4, -4], velocity = [9, 9]");
    assert_at(&table, 0, [-3.0, -4.0]);
    assert_eq!(table.snapshot().velocity(0).unwrap(), [0.0, 0.0]);
    apply(&mut table, "'release', body = 'a'");
    apply(&mut table, "'set_body', body = 'a', velocity = [1, 3]");
    table.advance(3.0).unwrap();
    assert_at(&table, 0, [-2.0, -2.0]);
}

#[test]
fn a_resting_body_falls_when_its_floor_is_lowered() {
    let mut ball = start(
        "dimensions = 2\nboundary = { size = 4, restitution = 0 }\nfield.acceleration = [0, -2]
        body = [{ radius = 1 }]",
    );
    ball.advance(5.0).unwrap();
    assert_at(&ball, 0, [0.0, -1.0]);
    apply(&mut ball, "'set', key = 'boundary.size.y', value = 20");
    ball.advance(7.0).unwrap();
    assert_at(&ball, 0, [0.0, -5.0]);
}

#[test]
fn bodies_are_brought_inside_a_shrunken_or_restored_boundary() {
    let mut gas = start(GAS);
    gas.advance(1.0).unwrap();
    apply(&mut gas, "'set', key = 'boundary.size', value = 6");
    assert_in_cube(&gas.snapshot(), 6.0);
    assert_apart(&gas.snapshot(), f64::INFINITY);
    apply(&mut gas, "'set', key = 'boundary.walls', value = 'open'");
    gas.advance(4.0).unwrap();
    apply(&mut gas, "'set', key = 'boundary.walls', value = 'periodic'");
    assert_apart(&gas.snapshot(), 6.0);
    apply(&mut gas, "'set', key = 'boundary.walls', value = 'reflect'");
    assert_in_cube(&gas.snapshot(), 6.0);
    gas.advance(6.0).unwrap();
    assert_apart(&gas.snapshot(), f64::INFINITY);
    assert!((gas.stats().kinetic / 225.0 - 1.0).abs() < 1e-12);
}

#[test]
fn switching_bounces_on_parts_overlapping_bodies() {
    let mut cloud = start("boundary.size = 10\ngroup = [{ count = 200, radius = 0.5 }]");
    apply(&mut cloud, "'set', key = 'collisions.mode', value = 'bounce'");
    assert_apart(&cloud.snapshot(), f64::INFINITY);
}

#[test]
fn scatter_moves_all_but_held_bodies_and_keeps_velocities() {
    let mut gas = start(GAS);
    apply(&mut gas, "'hold', body = 0");
    let before = gas.snapshot();
    apply(&mut gas, "'scatter'");
    let after = gas.snapshot();
    assert!((0..150).all(|row| (after.position(row) == before.position(row)) == (row == 0)));
    assert_eq!(after.velocities, before.velocities);
    assert_apart(&after, f64::INFINITY);
}

#[test]
fn remove_takes_the_newest_of_a_species_or_of_a_name() {
    let mut life = start(LIFE);
    apply(&mut life, "'remove', species = 'red', count = 48");
    apply(&mut life, "'remove', species = 'blue'");
    apply(&mut life, "'spawn', name = 'twin'");
    apply(&mut life, "'spawn', name = 'twin'");
    apply(&mut life, "'remove', body = 'twin'");
    assert_eq!(life.snapshot().ids, [0, 2, 100].map(BodyId));
}

#[test]
fn the_matrix_can_be_edited_grown_and_drawn_again() {
    let mut life = start(LIFE);
    let first = matrix(&life);
    apply(&mut life, "'add_species', name = 'green'");
    let grown = matrix(&life);
    assert_eq!((&grown[1][..2], grown[2][0]), (&first[1][..], grown[0][2]));
    apply(&mut life, "'spawn', species = 'green', count = 20");
    apply(&mut life, "'set', key = 'life.matrix.green.red', value = 0.5");
    assert_eq!((matrix(&life)[2][0], matrix(&life)[0][2]), (0.5, grown[0][2]));
    apply(&mut life, "'set', key = 'life.matrix', value = 'random'");
    let drawn = matrix(&life);
    apply(&mut life, "'set', key = 'life.matrix', value = 'random'");
    assert_ne!(matrix(&life), drawn);
    life.advance(1.0).unwrap();
    let refusal = attempt(&mut life, "'set', key = 'life.radius', value = 0.6").unwrap();
    assert!(refusal.contains("over half the periodic box"), "{refusal}");
}

#[test]
fn a_point_is_not_spawned_onto_a_gravitating_point() {
    let mut pair = start("run.integrator = 'adaptive'\ngravity = {}\nbody = [{ name = 'sun' }]");
    assert!(attempt(&mut pair, "'spawn'").unwrap().contains("(\"sun\") is at exactly that place"));
    apply(&mut pair, "'spawn', mass = 0, orbit = { primary = 'sun', a = 1 }");
    pair.advance(std::f64::consts::PI).unwrap();
    assert_at(&pair, 1, [-1.0, 0.0]);
}

#[test]
fn a_repeating_input_has_a_turn_at_until_and_none_after() {
    let mut fountain = start(
        "input = [{ time = 0, every = 0.1, until = 0.3, action = 'spawn', velocity = [1, 0, 0] }]",
    );
    fountain.advance(1.0).unwrap();
    assert_eq!(fountain.snapshot().len(), 4);
    (0..4).for_each(|row| assert_at(&fountain, row, [1.0 - 0.1 * row as f64, 0.0]));
}

#[test]
fn an_input_falls_on_the_nearest_step_after_the_state_of_that_instant() {
    let mut life = start(&format!("{LIFE}\ninput = [{{ time = 0.26, action = 'spawn' }}]"));
    let counts = [0.3, 0.4].map(|time| {
        life.advance(time).unwrap();
        life.snapshot().len()
    });
    assert_eq!(counts, [100, 101]);
}

/// Any input that the scene's text could hold. Some will be refused when their time comes.
fn random_action(rng: &mut TestRng, scenario: &Scenario) -> String {
    let center = scenario.rules.boundary.map_or(0.0, |boundary| boundary.region.center[0]);
    let mut vector = |middle: f64| -> Vec<f64> {
        (0..scenario.dimensions).map(|_| middle + rng.between(-2.0, 2.0)).collect()
    };
    let (position, velocity) = (vector(center), vector(0.0));
    let (body, number) = (rng.pick(&[0, 1, 2, 7]), rng.between(0.1, 0.9));
    let set = |key: &str, value: &str| format!("'set'\nkey = '{key}'\nvalue = {value}");
    let region = format!("region = {{ center = {position:?}, size = 3 }}");
    let actions = [
        format!("'spawn'\nradius = 0.3\nposition = {position:?}\nvelocity = {velocity:?}"),
        format!("'spawn'\ncount = 3\nradius = 0.2\ntemperature = 1\n{region}"),
        format!("'remove'\nbody = {body}"),
        "'remove'\nspecies = 'default'\ncount = 2".into(),
        format!("'set_body'\nbody = {body}\nposition = {position:?}"),
        format!("'set_body'\nbody = {body}\nvelocity = {velocity:?}\nmass = 4\nradius = {number}"),
        format!("'hold'\nbody = {body}"),
        format!("'release'\nbody = {body}"),
        "'scatter'".into(),
        format!("'add_species'\nname = '{number}'"),
        set("field.acceleration", &format!("{velocity:?}")),
        set("field", "'none'"),
        set("collisions.restitution", &number.to_string()),
        set("collisions.mode", rng.pick(&["'merge'", "'bounce'"])),
        set("collisions", "'none'"),
        set("boundary.size", &(6.0 + 8.0 * number).to_string()),
        set("boundary.walls", rng.pick(&["'reflect'", "'periodic'", "'remove'", "'open'"])),
        set("boundary", "'none'"),
        set("zone.0", &format!("{{ position = {position:?}, radius = {number} }}")),
        set("attractor.0", &format!("{{ position = {position:?}, strength = 1, reach = 2 }}")),
        set("friction.half_life", &number.to_string()),
        set("life.radius", &(1.0 + number).to_string()),
        set("life.matrix", "'random'"),
    ];
    rng.pick(&actions.each_ref()).clone()
}

#[test]
fn any_input_works_in_any_scene_and_equals_the_reference() {
    let (mut applied, mut by_reference) = (0, 0);
    for seed in 1000..1120 {
        let (mut text, rng) = (random_scene(seed), &mut TestRng::new(seed + 1));
        let scenario = Scenario::parse(&text).unwrap();
        for turn in 0..10 {
            let (time, action) = (f64::from(turn) * 0.1, random_action(rng, &scenario));
            let every = if (seed + turn as u64).is_multiple_of(8) { "every = 0.35" } else { "" };
            let longer = format!("{text}[[input]]\ntime = {time}\n{every}\naction = {action}\n");
            if Scenario::parse(&longer).is_ok() {
                text = longer;
            }
        }
        let scenario = Scenario::parse(&text).unwrap();
        let mut simulation = match Simulation::new(&scenario, &forcing_machine(seed)) {
            Err(Error::Refused(_)) => continue,
            other => other.expect(&text),
        };
        by_reference += check_agreement(&mut simulation, 1.2, rng, &text).inputs;
        applied += simulation.checkpoint().inputs_applied;
    }
    assert!(applied > 600 && by_reference > 400, "{applied} {by_reference}");
}

#[test]
fn a_new_zone_does_not_catch_a_body_that_passed_its_place_earlier() {
    let mut simulation = start(
        "body = [{ position = [0, 0, 0], velocity = [1, 0, 0] }]
         input = [{ time = 5, action = 'set', key = 'zone', value = [{ position = [2, 0, 0], radius = 1 }] }]",
    );
    simulation.advance(6.0).unwrap();
    assert_eq!(simulation.snapshot().positions, [6.0, 0.0, 0.0]);
}

#[test]
fn a_species_is_given_a_mass_as_in_the_reference_and_with_its_energy_booked() {
    let species = "species = [{ name = 'a' }, { name = 'b', radius = 0.3, density = 2 }]";
    let heavier = "input = [{ time = 0.5, action = 'set_mass', species = 'b', mass = 7 }]";
    let text = format!("{GAS}\nfield.acceleration = [0, -1, 0]\n{species}\n{heavier}");
    let agreed = check_agreement(&mut start(&text), 1.2, &mut TestRng::new(1), &text);
    assert_eq!(agreed.inputs, 1);

    let mut simulation = start(&text);
    let total = ledger_total(&mut simulation);
    simulation.advance(1.0).unwrap();
    assert_near(ledger_total(&mut simulation), total, 1e-9);
    assert_eq!(simulation.warnings(), []);
    apply(&mut simulation, "'spawn', species = 'b'");
    let bodies = simulation.snapshot();
    let is_b = |row: usize| bodies.species[row].index() == 1;
    assert!(
        (0..151).all(|row| bodies.masses[row] == if is_b(row) { 7.0 } else { 1.0 }) && is_b(150)
    );
    let refusal = attempt(&mut simulation, "'set_mass', species = 'a', mass = 0");
    assert_eq!(refusal.unwrap(), "species \"a\" has no mass, which a bouncing body needs");
}

#[test]
fn a_mutation_is_small_and_keeps_a_symmetry() {
    let before = matrix(&start(LIFE));
    let after = mutated(&before, 1);
    let changes: Vec<f64> =
        before.concat().iter().zip(after.concat()).map(|(a, b)| (a - b).abs()).collect();
    assert!(
        changes.iter().all(|&it| it <= 0.205) && changes.iter().any(|&it| it > 0.02),
        "{changes:?}"
    );
    assert!(after[0][1] == after[1][0] && after != mutated(&before, 2));
    assert!((0..50).all(|seed| mutated(&[vec![1.0]], seed)[0][0] <= 1.0));
}
