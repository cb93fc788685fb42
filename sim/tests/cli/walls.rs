//! Walls, growth and their exports.

use super::{Folder, number};

const TETRAHEDRON: &str =
    "v 1 1 1\nv 1 -1 -1\nv -1 1 -1\nv -1 -1 1\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n";

#[test]
fn a_recording_holds_its_meshes_and_names_its_walls() {
    let folder = Folder::new();
    folder.write("cage.obj", TETRAHEDRON);
    folder.write(
        "cage.toml",
        "run.duration = 6\nrecord.checkpoint_interval = 1
         body = [{ velocity = [1, 2, 0.5], radius = 0.1 }]
         wall = [{ name = '=cage, \"small\"', path = 'cage.obj' }]
         input = [{ time = 3, action = 'set', key = 'wall.0', value = 'none' },
                  { time = 3, action = 'set', key = 'wall.big', value = { path = 'cage.obj', scale = 2 } }]",
    );
    folder.sim("run cage.toml -o cage.bin");
    std::fs::remove_file(folder.path("cage.obj")).unwrap();
    folder.sim("verify cage.bin");
    folder.sim("resume cage.bin --duration 8");
    let events = folder.rows("events cage.bin");
    let mut names: Vec<_> =
        events.iter().filter(|row| row["kind"] == "wall").map(|row| &row["b_name"]).collect();
    names.dedup();
    assert_eq!(names, ["'=cage, \"small\"", "big"]);

    folder.sim("export cage.bin --at 4 -o later.obj");
    let obj = super::text(&folder.read("later.obj"));
    assert!(obj.contains("\nv -2.0 -2.0 2.0\n") && !obj.contains("\nv -1.0 -1.0 1.0\n"), "{obj}");
    folder.sim("export cage.bin --at 4 -o later.toml");
    folder.sim("run later.toml -o later.bin");
    let ends = ["export cage.bin --at 8", "export later.bin --at 4"].map(|it| folder.rows(it));
    assert!((number(&ends[0][0], "x") - number(&ends[1][0], "x")).abs() < 1e-12);
}

fn mean(rows: &[super::Row], column: &str) -> f64 {
    rows[1..].iter().map(|row| number(row, column)).sum::<f64>() / (rows.len() - 1) as f64
}

#[test]
fn points_press_on_each_wall_as_an_ideal_gas_does() {
    let folder = Folder::new();
    // Each point crosses its room twice in 4 and has two hits a side, of an impulse 2 m v.
    folder.write(
        "rooms.toml",
        "dimensions = 2\nrun.duration = 4\nrecord.interval = 4\nboundary.size = [4, 2]
         wall = [{ name = 'door', points = [[0, -1], [0, 1]] }]
         body = [{ position = [-1, 0], velocity = [2, 1], mass = 3 },
                 { position = [1, 0], velocity = [1, 0] }]",
    );
    folder.sim("run rooms.toml -o rooms.bin");
    let rows = folder.rows("stats rooms.bin --walls");
    assert_eq!(rows[0]["wall_pressure"], "");
    for (column, expected) in
        [("x_low", 3.0), ("x_high", 0.25), ("y_low", 0.375), ("y_high", 0.375), ("door", 3.25)]
    {
        let found = mean(&rows, &format!("wall_pressure_{column}"));
        assert!((found - expected).abs() < 1e-12, "{column} is {found}");
    }
}

#[test]
fn a_floor_bears_the_weight_of_what_lies_on_it() {
    let folder = Folder::new();
    folder.write(
        "shelf.toml",
        "dimensions = 2\nrun.duration = 6\nrecord.interval = 3\nfield.acceleration = [0, -10]
         boundary = { size = 4, restitution = 0.2 }
         wall = [{ name = 'shelf', points = [[0, 0], [1.6, 1.2]], restitution = 0, friction = 2 }]
         body = [{ position = [-1, 0], radius = 0.1, mass = 2 },
                 { position = [1, 1], radius = 0.1, mass = 5 }]",
    );
    folder.sim("run shelf.toml -o shelf.bin");
    let rows = folder.rows("stats shelf.bin --walls");
    for (column, expected) in [("y_low", 20.0 / 4.0), ("shelf", 0.8 * 50.0 / 2.0), ("y_high", 0.0)]
    {
        let found = number(&rows[2], &format!("wall_pressure_{column}"));
        assert!((found - expected).abs() < 1e-12, "{column} is {found}");
    }
}

/// By the virial theorem, the pressure on the walls times the volume that the centres can reach
/// is that of the column `pressure` times the whole volume.
#[test]
fn the_force_on_the_walls_obeys_the_virial_theorem() {
    let folder = Folder::new();
    folder.write(
        "box.toml",
        "run.duration = 200\nrecord = { interval = 50, events = false }\nboundary.size = 10
         collisions = {}\ngroup = [{ count = 300, radius = 0.5, temperature = 1 }]",
    );
    folder.sim("run box.toml -o box.bin");
    let rows = folder.rows("stats box.bin --walls");
    let ratio = mean(&rows, "pressure") / mean(&rows, "wall_pressure");
    assert!((ratio - 0.9).abs() < 0.002, "{ratio}");
    folder.sim("run gas.toml -o gas.bin");
    folder.fails("stats gas.bin --walls", 1, "has no wall");
}

#[test]
fn a_pressure_ends_the_run() {
    let folder = Folder::new();
    folder.write(
        "jam.toml",
        "boundary = { size = 5, walls = 'periodic' }\ncollisions = {}\nrecord.interval = 0.5
         growth = { rate = 0.1, until_pressure = 50 }
         group = [{ count = 100, packing = 0.3, temperature = 1 }]",
    );
    folder.sim("run jam.toml -o jam.bin");
    folder.sim("verify jam.bin");
    let info = folder.info("jam.bin");
    assert_eq!(info["stopped_by"], "pressure");
    // Z is about 3 / (1 - packing / 0.64).
    let swelling = 1.0 + 0.1 * info["time"].as_f64().unwrap();
    let packing = 0.3 * swelling * swelling * swelling;
    assert!((0.58..0.63).contains(&packing), "{packing}");
}
