//! Settled bodies sleep, and wake when they should.

use reprise_sim::{Machine, Scenario, Simulation};

use crate::support::agreement::{Agreed, check_agreement, check_geometry};
use crate::support::random_scene::TestRng;
use crate::support::{
    assert_near, forcing_machine, input, ledger_total, start, start_on, try_start,
};

const BOX: &str = "dimensions = 2\nfield.acceleration = [0, -10]
    collisions = { restitution = 0.3, sleep = true }
    boundary = { size = [8, 20], center = [0, 10], restitution = 0.3 }\n";

const GRAINS: &str =
    "[[group]]\ncount = 60\nradius = [0.3, 0.45]\nregion = { center = [0, 6], size = [8, 12] }\n";

/// Three balls on top of each other, asleep.
fn tower() -> Simulation {
    let balls = [0.5, 1.5, 2.5].map(|y| format!("[[body]]\nradius = 0.5\nposition = [0, {y}]\n"));
    let mut tower = start(&format!("{BOX}{}", balls.concat()));
    tower.advance(3.0).unwrap();
    assert!(is_frozen(&mut tower));
    tower
}

/// Whether the next second has no event.
fn is_frozen(simulation: &mut Simulation) -> bool {
    let work = simulation.work();
    simulation.advance(simulation.time() + 1.0).unwrap();
    simulation.work() == work && simulation.stats().kinetic == 0.0
}

fn apply(simulation: &mut Simulation, keys: &str) {
    simulation.apply(&input(keys), &mut ()).unwrap();
}

fn advance_by(simulation: &mut Simulation, time: f64) {
    simulation.advance(simulation.time() + time).unwrap();
}

fn mean_height(simulation: &Simulation) -> f64 {
    let bodies = simulation.snapshot();
    (0..bodies.len()).map(|row| bodies.position(row)[1]).sum::<f64>() / bodies.len() as f64
}

#[test]
fn a_pile_freezes_at_the_height_of_an_awake_one_and_keeps_its_ledger() {
    let text = format!("{BOX}{GRAINS}");
    let (mut pile, mut awake) = (start(&text), start(&text.replace("true", "false")));
    let energy = ledger_total(&mut pile);
    pile.advance(12.0).unwrap();
    awake.advance(12.0).unwrap();
    assert!(is_frozen(&mut pile) && !is_frozen(&mut awake));
    assert_near(mean_height(&pile) / mean_height(&awake), 1.0, 0.03);
    assert_near(ledger_total(&mut pile), energy, 1e-10 * energy);
    assert!(!pile.snapshot().fixed.contains(&true));
    check_geometry(&pile, &text);
    // It needs no more checks either.
    pile.advance(1e15).unwrap();
}

#[test]
fn a_body_never_sleeps_in_the_air() {
    // Under a strong drag it sinks so slowly that it stays at its anchor for long.
    let mut feather = start(&format!(
        "{}run.dt = 1e-3\nfriction.half_life = 1e-3\nbody = [{{ radius = 2, position = [0, 10] }}]",
        BOX
    ));
    feather.advance(5.0).unwrap();
    let before = mean_height(&feather);
    feather.advance(10.0).unwrap();
    assert_near(before - mean_height(&feather), 10.0 - before, 1e-3);
    assert!(before < 9.95);
}

#[test]
fn sleepers_fall_freely_from_the_instant_that_their_support_goes() {
    for input in
        ["action = 'remove'\nbody = 0", "action = 'set_body'\nbody = 0\nposition = [3, 0.5]"]
    {
        let mut tower = tower();
        let before = tower.snapshot();
        apply(&mut tower, input);
        advance_by(&mut tower, 0.2);
        let after = tower.snapshot();
        for below_top in [1, 2] {
            let fall =
                before.position(3 - below_top)[1] - after.position(after.len() - below_top)[1];
            assert_near(fall, 0.5 * 10.0 * 0.2 * 0.2, 1e-9);
        }
    }
}

#[test]
fn taking_the_top_one_away_wakes_no_other() {
    let mut tower = tower();
    apply(&mut tower, "action = 'remove'\nbody = 2");
    assert!(is_frozen(&mut tower));
}

#[test]
fn a_hard_hit_wakes_a_sleeper_and_then_those_that_it_bore() {
    let mut tower = tower();
    apply(&mut tower, "action = 'spawn'\nradius = 0.5\nposition = [-1.2, 0.5]\nvelocity = [6, 0]");
    advance_by(&mut tower, 0.05);
    // Equal masses at restitution 0.3.
    assert_near(tower.snapshot().velocity(0).unwrap()[0], 6.0 * 1.3 / 2.0, 0.01);
    advance_by(&mut tower, 10.0);
    assert!(mean_height(&tower) < 1.01, "{:?}", tower.snapshot());
}

#[test]
fn a_gentle_hit_does_not() {
    let mut tower = tower();
    let before = tower.snapshot();
    apply(
        &mut tower,
        "action = 'spawn'\nradius = 0.5\nposition = [-1.2, 0.5]\nvelocity = [0.8, 0]",
    );
    // It arrives after 0.25.
    advance_by(&mut tower, 0.3);
    assert_near(tower.snapshot().velocity(3).unwrap()[0], -0.3 * 0.8, 0.01);
    assert_eq!(tower.snapshot().positions[..6], before.positions);
}

#[test]
fn a_ball_that_is_driven_between_two_sleepers_does_not_jam() {
    // They are a little closer than the slack of a slow contact allows.
    let balls =
        [-0.998999, 0.998999].map(|x| format!("[[body]]\nradius = 0.5\nposition = [{x}, 0.5]\n"));
    let mut simulation = start(&format!("{BOX}{}", balls.concat()));
    simulation.advance(2.0).unwrap();
    assert!(is_frozen(&mut simulation));
    apply(
        &mut simulation,
        "action = 'spawn'\nradius = 0.5\nposition = [1e-5, 0.6]\nvelocity = [0, -3]",
    );
    advance_by(&mut simulation, 1.0);
    let positions = simulation.snapshot().positions;
    assert!(positions[2] - positions[0] > 1.998, "{positions:?}");
}

#[test]
fn a_change_of_the_rules_wakes_all() {
    let mut tower = tower();
    apply(&mut tower, "action = 'set'\nkey = 'field.acceleration'\nvalue = [0, 10]");
    advance_by(&mut tower, 1.0);
    assert_near(mean_height(&tower), 1.5 + 5.0, 0.02);

    let mut tower = self::tower();
    apply(&mut tower, "action = 'set'\nkey = 'collisions.sleep'\nvalue = false");
    advance_by(&mut tower, 5.0);
    assert!(!is_frozen(&mut tower));
}

#[test]
fn a_passing_mass_pulls_a_sleeper_away() {
    let mut simulation = start(
        "dimensions = 2\nrun.dt = 0.01\ngravity.g = 1\nfield.acceleration = [0, -1]
         collisions = { restitution = 0.3, sleep = true }
         boundary = { size = [200, 40], center = [0, 20], restitution = 0.3, walls = ['open', 'reflect'] }
         body = [{ radius = 0.5, position = [0, 0.5] },
                 { radius = 0.5, mass = 30, position = [-900, 3], velocity = [100, 0] }]
         input = [{ time = 8, action = 'set_body', body = 1, position = [-6, 6], velocity = [5, 0] }]",
    );
    simulation.advance(8.0).unwrap();
    assert_eq!(simulation.snapshot().velocity(0).unwrap(), [0.0; 2]);
    simulation.advance(9.2).unwrap();
    assert!(simulation.snapshot().velocity(0).unwrap()[0] < -0.01, "{:?}", simulation.snapshot());
}

#[test]
fn a_run_with_sleepers_goes_on_from_any_checkpoint() {
    for steps in ["", "run.dt = 0.01\nfriction.half_life = 5\n"] {
        let text = format!("{BOX}{steps}{GRAINS}[[input]]\ntime = 4\naction = 'remove'\nbody = 7");
        let mut whole = start(&text);
        whole.advance(6.0).unwrap();
        let mut pieces = start(&text);
        for time in (1..=48).map(|eighths| f64::from(eighths) / 8.0) {
            pieces.advance(time).unwrap();
            let bodies = &mut [Ok(pieces.stored_bodies(0..pieces.snapshot().len()))].into_iter();
            let machine = Machine::new(Some(1)).unwrap();
            pieces = Simulation::restore(pieces.scenario(), pieces.checkpoint(), bodies, &machine)
                .unwrap();
        }
        assert_eq!(
            (pieces.state_hash(), pieces.checkpoint()),
            (whole.state_hash(), whole.checkpoint())
        );
    }
}

#[test]
fn piles_that_sleep_in_a_groove_equal_the_reference() {
    let mut agreed = Agreed::default();
    for seed in 0..6 {
        let text = format!(
            "dimensions = 2\nseed = {seed}\nfield.acceleration = [0, -10]
             collisions = {{ restitution = 0.2, sleep = true }}
             wall = [{{ points = [[-3, 2], [0, 0], [3, 2]], restitution = 0.2, friction = 0.3 }}]
             group = [{{ count = 5, radius = 0.3, region = {{ center = [0, 2], size = 2 }} }}]
             input = [{{ time = 4, action = 'remove', body = 0 }},
                      {{ time = 5, action = 'spawn', position = [0.1, 3], velocity = [0, -5], radius = 0.3 }}]"
        );
        let (mut simulation, rng) =
            (start_on(&text, &forcing_machine(seed)), &mut TestRng::new(seed));
        for duration in 1..=7 {
            agreed += check_agreement(&mut simulation, duration.into(), rng, &text);
        }
    }
    assert!(agreed.wakings > 10 && agreed.rests > 10, "{agreed:?}");
}

#[test]
fn small_piles_that_sleep_and_are_disturbed_equal_the_reference() {
    let mut agreed = Agreed::default();
    for seed in 0..40 {
        let rng = &mut TestRng::new(seed);
        let dimensions = rng.pick(&[2, 2, 3]);
        let vector = |x: f64, y: f64| format!("{:?}", &[x, y, 0.0][..dimensions]);
        let mut text = format!(
            "dimensions = {dimensions}\nseed = {seed}\nfield.acceleration = {}
             collisions = {{ restitution = 0.2, sleep = true{} }}\nboundary = {{ restitution = 0.2, {} }}\n{}
             group = [{{ count = 7, radius = [0.3, 0.4] }}, {{ count = 1, radius = 0.15, fixed = true }}]\n",
            vector(rng.pick(&[0.0, 8.0]), -40.0),
            rng.pick(&["", ", rest_speed = 0.4", ", rest_speed = 0.3, max_bounces = 7"]),
            rng.pick(&["size = 2.9", "shape = 'sphere', radius = 1.7", "size = 3, friction = 0.5"]),
            rng.pick(&["", "", "physics = 1", "run.dt = 0.02\nfriction.half_life = 0.3", "run.dt = 0.02\ngravity = { g = 2, method = 'direct' }"]),
        );
        for turn in 1..6 {
            let body = rng.pick(&[0, 1, 2, 3, 4]);
            let actions = [
                format!("'remove'\nbody = {body}"),
                format!("'hold'\nbody = {body}"),
                format!("'release'\nbody = {body}"),
                format!("'set_body'\nbody = {body}\nvelocity = {}", vector(6.0, 2.0)),
                format!(
                    "'spawn'\nradius = 0.3\nposition = {}\nvelocity = {}",
                    vector(0.1, 1.0),
                    vector(0.0, -6.0)
                ),
                "'set'\nkey = 'collisions.restitution'\nvalue = 0.1".to_owned(),
            ];
            text +=
                &format!("[[input]]\ntime = {turn}\naction = {}\n", rng.pick(&actions.each_ref()));
        }
        let mut simulation = start_on(&text, &forcing_machine(seed));
        for duration in [2.0, 4.0, 6.0] {
            agreed += check_agreement(&mut simulation, duration, rng, &text);
        }
    }
    assert!(agreed.wakings > 100 && agreed.inputs > 80, "{agreed:?}");
}

#[test]
fn sleep_is_refused_where_it_cannot_act() {
    for (rules, reason) in [
        ("collisions = { mode = 'merge', sleep = true }", "only bodies that bounce"),
        ("collisions.sleep = true\nrun.integrator = 'adaptive'", "does not let bodies sleep"),
    ] {
        let error = try_start(rules).err().expect(rules).to_string();
        assert!(error.contains(reason), "{error}");
    }
    assert!(Scenario::parse("collisions.sleep = true").is_ok());
}
