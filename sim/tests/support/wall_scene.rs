//! Seeded scenes with walls, growth and heat, and meshes for tests.

use std::fmt::Write;

use super::random_scene::TestRng;

/// The unit cube around the origin as OBJ text, with each side cut into `cuts` by `cuts` squares.
pub fn cube(cuts: usize) -> String {
    cube_mapped(cuts, |corner| corner)
}

/// A closed mesh of `12 * cuts * cuts` triangles, whose corners lie on the unit sphere.
pub fn globe(cuts: usize) -> String {
    cube_mapped(cuts, |corner| {
        let length = corner.iter().map(|x| x * x).sum::<f64>().sqrt();
        corner.map(|x| x / length)
    })
}

/// The triangles of [`cube`], with each corner moved.
pub fn cube_mapped(cuts: usize, map: impl Fn([f64; 3]) -> [f64; 3]) -> String {
    let mut text = String::new();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, cuts)]) {
        for (i, j) in (0..cuts).flat_map(|i| (0..cuts).map(move |j| (i, j))) {
            for mut steps in
                [[i, j], [i + 1, j], [i + 1, j + 1], [i, j + 1]].map(|[i, j]| [side, i, j])
            {
                steps.rotate_right(axis);
                let [x, y, z] = map(steps.map(|step| step as f64 / cuts as f64 - 0.5));
                writeln!(text, "v {x} {y} {z}").unwrap();
            }
            text += "f -4 -3 -2\nf -4 -2 -1\n";
        }
    }
    text
}

/// The keys of one wall that lies within about `side / 2` of its position.
fn shape(rng: &mut TestRng, dimensions: usize, side: f64) -> String {
    let (half, depth) = (0.5 * side, -rng.between(0.2, 0.5) * side);
    let mut points = |count: usize| -> Vec<_> {
        (0..count).map(|_| rng.vector(dimensions, -half, half)).collect()
    };
    let (three, five) = (points(3), points(5));
    let slope = rng.pick(&[0.0, 0.1, 0.3]) * side;
    match (dimensions, rng.pick(&[0, 1, 2, 3])) {
        (_, 0) => format!("points = {three:?}"),
        (2, 1) => format!("points = {five:?}"),
        // A groove, and a ramp with a seam.
        (2, 2) => format!("points = {:?}", [[-half, 0.0], [0.0, depth], [half, 0.0]]),
        (2, _) => {
            format!("points = {:?}", [[-half, depth + slope], [0.0, depth], [half, depth - slope]])
        }
        (_, 1) => format!("data = '''{}'''\nscale = {}", cube(1), 0.3 * side),
        // A bowl of four triangles, and a ramp.
        (_, 2) => format!(
            "data = '''v 0 {depth} 0\nv {half} 0 0\nv 0 0 {half}\nv -{half} 0 0\nv 0 0 -{half}
             f 1 2 3\nf 1 3 4\nf 1 4 5\nf 1 5 2'''"
        ),
        _ => {
            let corner = |[x, z]: [f64; 2]| [x * half, depth - x * slope, z * half];
            format!(
                "points = {:?}",
                [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(corner)
            )
        }
    }
}

/// A few bodies among a few walls, under any force, with or without growth and heat.
pub fn wall_scene(seed: u64) -> String {
    let rng = &mut TestRng::new(seed + (2 << 32));
    let (dimensions, count) = (rng.pick(&[2, 3]), rng.pick(&[1, 2, 5, 9, 14]));
    let side = if dimensions == 2 { 5.5 } else { 3.6 };
    let center = vec![rng.pick(&[0.0, 0.0, 3.7, 1e4]); dimensions];
    let mut text = format!("dimensions = {dimensions}\nseed = {seed}\n");
    let mut line = |line: String| writeln!(text, "{line}").unwrap();
    let material = |rng: &mut TestRng, separator: &str| match rng.chance(0.1) {
        true => format!("temperature = {}", rng.between(0.5, 4.0)),
        false => format!(
            "restitution = {}{separator}friction = {}",
            rng.pick(&[1.0, 0.6, 0.2, 0.0]),
            rng.pick(&[0.0, 0.1, 0.8])
        ),
    };
    let boundary = rng.pick(&["open", "sphere", "box", "box", "periodic", "mixed"]);
    let surface = format!("center = {center:?}, {}", material(rng, ", "));
    match boundary {
        "open" => {}
        "sphere" => {
            line(format!("boundary = {{ shape = 'sphere', radius = {}, {surface} }}", 0.8 * side))
        }
        "box" => line(format!("boundary = {{ size = {side}, {surface} }}")),
        "periodic" => {
            line(format!("boundary = {{ size = {side}, walls = 'periodic', center = {center:?} }}"))
        }
        _ => {
            let walls = &["periodic", "reflect", "remove"][..dimensions];
            line(format!("boundary = {{ size = {side}, walls = {walls:?}, {surface} }}"));
        }
    }
    let (grows, has_field) = (boundary != "open" && rng.chance(0.25), rng.chance(0.65));
    let has_thermostat = rng.chance(0.2);
    let collisions =
        if grows { "bounce" } else { rng.pick(&["bounce", "bounce", "merge", "none"]) };
    let sleeps =
        collisions == "bounce" && has_field && !grows && !has_thermostat && rng.chance(0.3);
    if collisions == "bounce" {
        line(format!(
            "collisions = {{ restitution = {}, sleep = {sleeps}{} }}",
            rng.pick(&[1.0, 0.9, 0.3]),
            rng.pick(&["", "", "", ", rest_speed = 0.05", ", max_bounces = 6"])
        ));
    } else if collisions == "merge" {
        line("collisions.mode = 'merge'".into());
    }
    if grows {
        let packing = f64::from(count) * 0.015 + 0.02;
        line(format!("growth = {{ rate = {}, until_packing = {packing} }}", rng.pick(&[0.1, 0.6])));
    }
    if has_thermostat {
        line(format!("thermostat = {{ temperature = 1.5, rate = {} }}", rng.pick(&[0.5, 4.0])));
    }
    if has_field {
        let mut field = vec![0.0; dimensions];
        (field[0], field[1]) = (rng.pick(&[0.0, 0.0, 1.5]), -rng.between(4.0, 12.0));
        line(format!("field.acceleration = {field:?}"));
    }
    if rng.chance(0.1) {
        line(format!("zone = [{{ position = {center:?}, radius = 0.2 }}]"));
    }
    let is_stepped = rng.chance(0.3);
    if is_stepped {
        line(format!("run = {{ dt = 0.05, integrator = '{}' }}", rng.pick(&["euler", "leapfrog"])));
        line(format!("friction.half_life = {}", rng.pick(&[2.0, 50.0])));
        if !matches!(boundary, "periodic" | "mixed") && rng.chance(0.5) {
            line("gravity = { g = 0.5, softening = 0.1, method = 'direct' }".into());
        } else {
            line("life = { radius = 1.5, strength = 4, matrix = [[0.7]] }".into());
        }
    }
    let radius = rng.pick(&["0.25", "[0.08, 0.27]", "0.25", "0"][..if grows { 3 } else { 4 }]);
    line(format!(
        "[[group]]\ncount = {count}\nradius = {radius}\nmass = [0.5, 3]\nvelocity = {:?}
         region = {{ center = {center:?}, size = {} }}",
        rng.vector(dimensions, -2.0, 2.0),
        0.9 * side
    ));
    if count > 1 {
        line("temperature = 2".into());
    }
    let walls = rng.pick(&[0, 1, 1, 2, 3]);
    for _ in 0..walls {
        let (shape, material) = (shape(rng, dimensions, side), material(rng, "\n"));
        line(format!("[[wall]]\n{shape}\nposition = {center:?}\n{material}"));
    }
    if walls > 0 && rng.chance(0.3) {
        let moved = rng.vector(dimensions, center[0] - 0.3, center[0] + 0.3);
        let inputs = [
            "action = 'set'\nkey = 'wall.0'\nvalue = 'none'".to_owned(),
            format!("action = 'set'\nkey = 'wall.0.position'\nvalue = {moved:?}"),
            format!("action = 'spawn'\nposition = {moved:?}\nradius = 0.1"),
            "action = 'set'\nkey = 'thermostat'\nvalue = { temperature = 1, rate = 3 }".to_owned(),
            format!(
                "action = 'set'\nkey = 'field.acceleration'\nvalue = {:?}",
                vec![2; dimensions]
            ),
        ];
        let input = &inputs[rng.pick(&[0, 1, 2, if sleeps { 0 } else { 3 }, 4])];
        line(format!("[[input]]\ntime = {}\n{input}", rng.pick(&[0.5, 1.2])));
    }
    text
}
