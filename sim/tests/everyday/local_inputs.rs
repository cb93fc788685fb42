//! Inputs on a few of many bodies look only at what they touch, and give what a look at all would.

use reprise_sim::Simulation;

use crate::support::agreement::check_agreement;
use crate::support::random_scene::TestRng;
use crate::support::{assert_near, forcing_machine, input, ledger_total, start, start_on};

/// Inputs on single bodies in a square of this size, one in each `interval`.
fn small_inputs(rng: &mut TestRng, count: u32, interval: f64, size: f64) -> String {
    let one = |turn| {
        let (position, velocity) =
            (rng.vector(2, -0.5 * size, 0.5 * size), rng.vector(2, -3.0, 3.0));
        let (body, radius) = (rng.pick(&[0, 1, 2, 3, 50 + turn]), rng.between(0.1, 0.9));
        let actions = [
            format!("'spawn'\nradius = {radius}\nposition = {position:?}\nvelocity = {velocity:?}"),
            format!("'remove'\nbody = {}", 100 + turn),
            format!("'set_body'\nbody = {body}\nposition = {position:?}"),
            format!("'set_body'\nbody = {body}\nvelocity = {velocity:?}\nradius = {radius}"),
            format!("'hold'\nbody = {body}"),
            format!("'release'\nbody = {body}"),
        ];
        format!(
            "[[input]]\ntime = {}\naction = {}\n",
            f64::from(turn / 2) * interval,
            rng.pick(&actions.each_ref())
        )
    };
    (0..count).map(one).collect()
}

#[test]
fn small_inputs_among_many_bodies_equal_the_reference() {
    let rules = [
        "collisions.restitution = 0.5\nboundary = { size = 50, walls = 'periodic' }",
        "collisions.restitution = 0.3\nboundary.size = 50\nfield.acceleration = [0, -1]",
        "physics = 1\ncollisions.restitution = 0.5\nboundary.size = 50",
    ];
    for (seed, rules) in (0..).zip(rules) {
        let rng = &mut TestRng::new(seed);
        let text = format!(
            "dimensions = 2\n{rules}\ngroup = [{{ count = 270, radius = 0.4, temperature = 1 }}]\n{}",
            small_inputs(rng, 40, 0.03, 50.0)
        );
        let agreed =
            check_agreement(&mut start_on(&text, &forcing_machine(5 * seed)), 0.7, rng, &text);
        assert!(agreed.inputs > 25 && agreed.events > 10, "{agreed:?}");
    }
}

#[test]
fn a_crowded_spot_gives_the_place_that_a_look_at_all_bodies_gives() {
    // A group of one listed body is placed among all bodies, and a single body among its neighbours.
    let text =
        "dimensions = 2\ncollisions = {}\nboundary = { size = 40, walls = ['periodic', 'reflect'] }
        group = [{ count = 900, radius = [0.1, 0.7] }]";
    let (mut local, mut whole, rng) = (start(text), start(text), &mut TestRng::new(7));
    let mut moved = 0;
    for _ in 0..200 {
        let (position, radius) = (rng.vector(2, -19.0, 19.0), rng.between(0.1, 0.9));
        let body = format!("action = 'spawn'\nradius = {radius}\nposition = {position:?}");
        let group = format!(
            "action = 'spawn'\nlayout = 'file'\nradius = {radius}\ndata = \"x,y\\n{},{}\"",
            position[0], position[1]
        );
        let has_room = local.apply(&input(&body), &mut ()).is_ok();
        assert_eq!(whole.apply(&input(&group), &mut ()).is_ok(), has_room, "{body}");
        assert_eq!(local.state_hash(), whole.state_hash(), "{body}");
        moved += usize::from(has_room && !local.snapshot().positions.ends_with(&position));
    }
    assert!(moved > 150, "{moved}");
}

#[test]
fn the_ledger_books_every_small_input() {
    let rng = &mut TestRng::new(3);
    let text = format!(
        "dimensions = 2\ncollisions = {{}}\nboundary.size = 60\nfield.acceleration = [1, -2]
         group = [{{ count = 600, radius = 0.4, temperature = 1 }}]\n{}
         [[input]]\ntime = 0\nevery = 0.1\naction = 'spawn'\ncount = 3\nradius = 0.3\ntemperature = 4
         region = {{ center = [0, 0], size = 5 }}",
        small_inputs(rng, 200, 0.02, 60.0)
    );
    let mut simulation = start(&text);
    let before = ledger_total(&mut simulation);
    simulation.advance(2.0).unwrap();
    assert!(simulation.stats().dissipated.unwrap().abs() > 50.0);
    assert_near(ledger_total(&mut simulation), before, 1e-9);
    crate::support::agreement::check_geometry(&simulation, &text);
}

#[test]
fn a_shot_at_many_resting_bodies_sets_the_rest_speed_at_once() {
    let rest_speed_after = |mut simulation: Simulation| {
        simulation.advance(0.1).unwrap();
        simulation.rest_speed()
    };
    let text = "dimensions = 2\ncollisions.restitution = 0.5\nboundary.size = 100
        group = [{ count = 2500, radius = 0.3 }]
        input = [{ time = 0, action = 'set_body', body = 0, velocity = [50, 0] }]";
    // A thousandth of the RMS speed about the mean.
    assert_near(rest_speed_after(start(text)), 1e-3 * (1.0f64 - 1.0 / 2500.0).sqrt(), 1e-15);
}

#[test]
fn a_group_that_finds_no_room_leaves_nothing_behind() {
    let mut simulation = start(
        "dimensions = 2\ncollisions = {}\nboundary.size = 40
         body = [{ radius = 3, fixed = true }]\ngroup = [{ count = 300, radius = 0.3, temperature = 1 }]",
    );
    let mut untouched = simulation.branch().unwrap();
    let group = "action = 'spawn'\ncount = 2\nradius = 0.2\nregion = { center = [0, 0], size = 2 }";
    assert!(simulation.apply(&input(group), &mut ()).is_err());
    for simulation in [&mut simulation, &mut untouched] {
        simulation.advance(2.0).unwrap();
    }
    assert_eq!(simulation.checkpoint(), untouched.checkpoint());
    assert_eq!(simulation.state_hash(), untouched.state_hash());
}
