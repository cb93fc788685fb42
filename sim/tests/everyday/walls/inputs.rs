//! Inputs that change walls, and bodies that are placed among them.

use super::{assert_all_near, walls_hit};
use crate::support::{events_until, input, start};

const BALL: &str = "dimensions = 2\nboundary.size = 100
    body = [{ position = [0, 0], velocity = [1, 0], radius = 0.5 }]";

fn set(key: &str, value: &str) -> reprise_sim::Input {
    input(&format!("action = 'set'\nkey = '{key}'\nvalue = {value}"))
}

#[test]
fn inputs_add_move_and_remove_a_wall() {
    let mut run = start(BALL);
    run.schedule(1.0, &set("wall.gate", "{ points = [[3, -1], [3, 1]] }")).unwrap();
    run.schedule(3.0, &set("wall.gate.position", "[-4, 0]")).unwrap();
    run.schedule(6.0, &set("wall.gate.position", "[0, 0]")).unwrap();
    run.schedule(7.0, &set("wall.gate", "'none'")).unwrap();
    // It turns at 2.5 and at -0.5, and then passes where the wall was.
    assert_eq!(walls_hit(&events_until(&mut run, 12.0)), [0, 0]);
    assert_all_near(&run.snapshot().positions, &[6.0, 0.0], 1e-13);
}

#[test]
fn a_body_that_a_new_wall_cuts_moves_out_on_its_own_side() {
    let mut run = start(BALL);
    run.apply(&set("wall.gate", "{ points = [[0.1, -9], [0.1, 9]] }"), &mut ()).unwrap();
    assert_all_near(&run.snapshot().positions, &[-0.4, 0.0], 1e-8);
}

#[test]
fn a_ball_falls_when_its_shelf_is_removed() {
    for sleep in [false, true] {
        let mut run = start(&format!(
            "dimensions = 2\nfield.acceleration = [0, -2]\ncollisions.sleep = {sleep}
             wall = [{{ name = 'shelf', points = [[-1, 0], [1, 0]], restitution = 0 }}]
             body = [{{ position = [0, 1], radius = 0.5 }}]"
        ));
        run.schedule(9.0, &set("wall.shelf", "'none'")).unwrap();
        run.advance(11.0).unwrap();
        assert_all_near(&run.snapshot().positions, &[0.0, 0.5 - 4.0], 1e-12);
    }
}

#[test]
fn layouts_and_spawns_keep_clear_of_walls() {
    let groups = [
        "count = 150, radius = 0.25",
        "count = 64, radius = 0.25, layout = 'lattice'",
        "count = 150, packing = 0.6",
    ];
    for group in groups {
        let mut run = start(&format!(
            "dimensions = 2\nboundary.size = 10\ncollisions = {{}}
             wall = [{{ points = [[-5, -5], [5, 5]] }}]\ngroup = [{{ {group} }}]"
        ));
        let count = run.snapshot().len();
        run.apply(&input("action = 'spawn'\nposition = [1, 1]\nradius = 0.1"), &mut ()).unwrap();
        run.apply(&input("action = 'spawn'\ncount = 20\nradius = 0.05"), &mut ()).unwrap();
        run.apply(&input("action = 'scatter'"), &mut ()).ok();
        let bodies = run.snapshot();
        assert_eq!(bodies.len(), count + 21);
        for (position, radius) in bodies.positions.chunks(2).zip(bodies.radii) {
            let distance = (position[0] - position[1]).abs() / std::f64::consts::SQRT_2;
            assert!(distance >= radius * (1.0 - 1e-9), "{position:?} with {group}");
        }
    }
}
