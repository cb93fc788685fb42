//! Particle life against its formula and against closed forms.

use reprise_formats::scenario::{Matrix, Shape, Wall};
use reprise_formats::snapshot::Point;
use reprise_sim::{Happening, Simulation};

use crate::support::agreement::check_geometry;
use crate::support::life_scene::check_life_scenes;
use crate::support::{assert_near, events_until, start};

/// Tom Mohr's force law, as it is usually written.
fn f(distance: f64, attraction: f64, beta: f64) -> f64 {
    if distance < beta {
        distance / beta - 1.0
    } else if distance < 1.0 {
        attraction * (1.0 - (2.0 * distance - 1.0 - beta).abs() / (1.0 - beta))
    } else {
        0.0
    }
}

fn matrix(simulation: &Simulation) -> &[Vec<f64>] {
    match &simulation.rules().life.as_ref().unwrap().matrix {
        Matrix::Rows(rows) => rows,
        generator => panic!("{generator:?} was not resolved"),
    }
}

/// The formula in f64, with no lattice and no quanta.
fn all_pairs(simulation: &Simulation) -> Vec<Point> {
    let (bodies, rules) = (simulation.snapshot(), simulation.rules());
    let life = rules.life.as_ref().unwrap();
    let shortest = |axis: usize, d: f64| match rules.boundary.map(|b| (b.region.shape, b.walls)) {
        Some((Shape::Box { size }, walls)) if walls[axis] == Wall::Periodic => {
            d - size[axis] * (d / size[axis]).round()
        }
        _ => d,
    };
    let mut sums = vec![[0.0; 4]; bodies.len()];
    for (i, sum) in sums.iter_mut().enumerate() {
        for j in (0..bodies.len()).filter(|&j| j != i) {
            let mut d = [0.0; 4];
            for axis in 0..bodies.dimensions {
                d[axis] = shortest(axis, bodies.position(j)[axis] - bodies.position(i)[axis]);
            }
            let distance = d.iter().map(|d| d * d).sum::<f64>().sqrt();
            let (a, b) = (bodies.species[i].index(), bodies.species[j].index());
            let radius = life.radius.get(a, b);
            let force = f(distance / radius, matrix(simulation)[a][b], life.beta.get(a, b));
            for axis in 0..4 {
                sum[axis] += life.strength * radius * bodies.masses[j] * force * d[axis] / distance;
            }
        }
    }
    sums
}

/// No component of any body's Euler step is off by more than 1e-4 of a typical one.
fn assert_step_follows_the_formula(text: &str) {
    const DT: f64 = 0.01;
    let rules = format!("run = {{ dt = {DT} }}\nfriction = {{ half_life = 0.04 }}\n");
    let mut simulation = start(&(rules + text));
    let (before, expected) = (simulation.snapshot(), all_pairs(&simulation));
    let squares: f64 = expected.iter().flatten().map(|a| a * a).sum();
    let typical = (squares / before.velocities.len() as f64).sqrt();
    assert!(typical > 0.01, "the scene has no forces to speak of\n{text}");
    let events = events_until(&mut simulation, DT);
    let after = simulation.snapshot();
    for row in (0..before.len()).filter(|&row| after.bounces[row] == 0) {
        for axis in 0..before.dimensions {
            let at = row * before.dimensions + axis;
            let velocity =
                before.velocities[at] * libm::exp2(-DT / 0.04) + expected[row][axis] * DT;
            assert_near(after.velocities[at], velocity, 1e-4 * typical * DT);
            if after.images[at] == 0 {
                let position = before.positions[at] + after.velocities[at] * DT;
                assert_near(after.positions[at], position, 1e-15 * (1.0 + position.abs()));
            }
        }
    }
    assert!(events.len() < before.len() / 4, "too few bodies were checked\n{text}");
}

const THREE_SPECIES: &str = "species = [{ name = 'a' }, { name = 'b' }, { name = 'c' }]";

const ASYMMETRIC: &str = "[life]
    strength = 1.7
    radius = [[0.3, 0.2, 0.35], [0.25, 0.3, 0.1], [0.35, 0.15, 0.3]]
    beta = [[0.3, 0.2, 0.5], [0.25, 0.3, 0.1], [0.35, 0.6, 0.3]]
    matrix = [[1, -0.3, 0.4], [0.2, 0.5, -0.9], [-0.6, 0.8, 0]]";

#[test]
fn a_step_agrees_with_the_formula_in_every_dimension_and_boundary() {
    for dimensions in 2..=4 {
        let size = &[1.0, 0.8, 1.3, 0.9][..dimensions];
        let mixed = &["reflect", "periodic", "open", "periodic"][..dimensions];
        let in_box = |walls: &str| format!("shape = 'box', size = {size:?}, walls = {walls}");
        for boundary in [
            in_box("'periodic'"),
            in_box("'reflect'"),
            in_box("'open'"),
            in_box(&format!("{mixed:?}")),
            "shape = 'sphere', radius = 0.6".into(),
        ] {
            assert_step_follows_the_formula(&format!(
                "dimensions = {dimensions}\nboundary = {{ {boundary} }}\n{THREE_SPECIES}
                 group = [{{ count = 500, mass = [0.2, 3], temperature = 0.01 }}]\n{ASYMMETRIC}"
            ));
        }
    }
}

#[test]
fn a_step_agrees_with_the_formula_far_from_the_origin() {
    let group = |x| format!("{{ count = 200, region = {{ center = [{x}, 0, 0], size = 0.7 }} }}");
    let groups = [-1e7, 0.0, 1e7].map(group).join(", ");
    assert_step_follows_the_formula(&format!("{THREE_SPECIES}\ngroup = [{groups}]\n{ASYMMETRIC}"));
}

fn many_species(count: usize) -> String {
    let list: Vec<_> = (0..count).map(|number| format!("{{ name = 's{number}' }}")).collect();
    format!("species = [{}]", list.join(", "))
}

#[test]
fn a_step_agrees_with_the_formula_for_256_species() {
    assert_step_follows_the_formula(&format!(
        "boundary = {{ shape = 'box', size = 1, walls = 'periodic' }}\n{}
         life = {{ radius = 0.3, matrix = 'random' }}\ngroup = [{{ count = 768 }}]",
        many_species(256)
    ));
}

#[test]
fn symmetric_forces_on_equal_masses_sum_to_exactly_zero() {
    for (dimensions, walls) in [(2, "periodic"), (3, "periodic"), (3, "reflect"), (4, "open")] {
        let mut simulation = start(&format!(
            "dimensions = {dimensions}\nrun = {{ dt = 0.02 }}\nfriction = {{ half_life = 0.04 }}
             boundary = {{ shape = 'box', size = 0.9, walls = '{walls}' }}\n{}
             life = {{ radius = 0.17, strength = 1.3, matrix = 'symmetric' }}
             group = [{{ count = 3000, mass = 0.7 }}]",
            many_species(6)
        ));
        for time in [0.0, 0.2] {
            simulation.advance(time).unwrap();
            let accelerations = simulation.accelerations().unwrap();
            assert!(accelerations.iter().filter(|a| a[0] != 0.0).count() > 2500);
            for axis in 0..dimensions {
                assert_eq!(accelerations.iter().map(|a| a[axis]).sum::<f64>(), 0.0);
            }
        }
    }
}

/// The accelerations along x of two bodies, red and blue, under a radius of 0.2.
fn pair(rest: &str, [red, blue]: [&str; 2]) -> [f64; 2] {
    let mut simulation = start(&format!(
        "dimensions = 2\nrun = {{ dt = 0.01 }}\n{rest}
         species = [{{ name = 'red' }}, {{ name = 'blue' }}]
         life = {{ radius = 0.2, beta = 0.5, matrix = [[0, 1], [-0.5, 0]] }}
         body = [{{ species = 'red', {red} }}, {{ species = 'blue', {blue} }}]"
    ));
    let accelerations = simulation.accelerations().unwrap();
    [accelerations[0][0], accelerations[1][0]]
}

#[track_caller]
fn assert_both_near(actual: [f64; 2], expected: [f64; 2]) {
    assert_near(actual[0], expected[0], 1e-6);
    assert_near(actual[1], expected[1], 1e-6);
}

#[test]
fn the_row_is_the_species_that_feels_and_mass_is_influence() {
    let at_peak = |mass| format!("position = [0.15, 0], mass = {mass}");
    assert_both_near(pair("", ["position = [0, 0]", &at_peak(1)]), [0.2, 0.1]);
    assert_both_near(pair("", ["position = [0, 0]", &at_peak(3)]), [0.6, 0.1]);
    assert_both_near(pair("", ["position = [0, 0]", &at_peak(0)]), [0.0, 0.1]);
    assert_both_near(pair("", ["position = [0, 0], fixed = true", &at_peak(1)]), [0.0, 0.1]);
}

#[test]
fn close_pairs_repel_and_those_at_one_point_or_at_the_radius_do_nothing() {
    assert_both_near(pair("", ["position = [0, 0]", "position = [0.025, 0]"]), [-0.15, 0.15]);
    assert_eq!(pair("", ["position = [1, 1]", "position = [1, 1]"]), [0.0; 2]);
    assert_eq!(pair("", ["position = [0, 0]", "position = [0.2000001, 0]"]), [0.0; 2]);
}

#[test]
fn forces_reach_through_periodic_walls_only() {
    for walls in ["periodic", "reflect", "remove", "open"] {
        let boundary = format!("boundary = {{ shape = 'box', size = 1, walls = '{walls}' }}");
        let found = pair(&boundary, ["position = [0.45, 0]", "position = [-0.4, 0]"]);
        assert_both_near(found, if walls == "periodic" { [0.2, 0.1] } else { [0.0; 2] });
    }
}

#[test]
fn each_boundary_deals_with_a_cloud_that_blows_apart() {
    let in_box = |walls| format!("shape = 'box', size = 1, walls = '{walls}'");
    let run = |boundary: String| {
        let text = format!(
            "run = {{ dt = 0.02 }}\nboundary = {{ {boundary} }}
             life = {{ radius = 0.4, strength = 0.3, matrix = [[-1]] }}
             group = [{{ count = 300, region = {{ center = [0, 0, 0], radius = 0.2 }} }}]"
        );
        let mut simulation = start(&text);
        let events = events_until(&mut simulation, 0.8);
        let bodies = simulation.snapshot();
        check_geometry(&simulation, &text);
        let outside = bodies.positions.chunks(3).filter(|x| x.iter().any(|x| x.abs() > 0.5));
        let hits = events.iter().filter(|event| matches!(event.what, Happening::Wall { .. }));
        let crossed = bodies.images.chunks(3).filter(|image| *image != [0; 3]);
        let counts = [300 - bodies.len(), outside.count(), hits.count(), crossed.count()];
        assert!(counts.iter().all(|&count| count == 0 || count > 150), "{counts:?}\n{text}");
        counts.map(|count| count > 0)
    };
    assert_eq!(run(in_box("remove")), [true, false, false, false]);
    assert_eq!(run(in_box("open")), [false, true, false, false]);
    assert_eq!(run(in_box("reflect")), [false, false, true, false]);
    assert_eq!(run("shape = 'sphere', radius = 0.5".into()), [false, false, true, false]);
    assert_eq!(run(in_box("periodic")), [false, false, false, true]);
}

#[test]
fn life_adds_to_the_field_and_the_attractors() {
    let others = "field = { acceleration = [0.5, 0] }
        attractor = [{ position = [-1, 0], strength = 2, reach = 1.1 }]";
    let found = pair(others, ["position = [0, 0]", "position = [0.15, 0]"]);
    assert_both_near(found, [0.2 + 0.5 - 2.0, 0.1 + 0.5]);
}

#[test]
fn hard_particles_never_overlap_however_life_presses_them() {
    let text = "run = { dt = 0.02 }
        boundary = { shape = 'box', size = [1, 1.5, 1] }
        collisions = { restitution = 0.8 }
        field = { acceleration = [0, -1, 0] }
        friction = { half_life = 0.5 }
        attractor = [{ position = [0, 0, 0], strength = 0.05, reach = 0.5, radius = 0.05 }]
        life = { radius = 0.3, beta = 0.1, strength = 2, matrix = [[1]] }
        group = [{ count = 200, radius = 0.03 }]";
    let mut simulation = start(text);
    for step in 1..=40 {
        simulation.advance(0.02 * f64::from(step)).unwrap();
        check_geometry(&simulation, text);
    }
    let stats = simulation.stats();
    assert!(stats.collisions > 500 && stats.bodies < 200, "{stats:?}");
}

#[test]
fn fast_particles_do_not_tunnel() {
    let mut simulation = start(
        "dimensions = 2\nrun = { dt = 0.01 }\ncollisions = {}
         life = { radius = 1, matrix = [[1]] }
         body = [{ position = [-0.3, 0], velocity = [100, 0], radius = 0.01 },
                 { position = [0.3, 0], velocity = [-100, 0], radius = 0.01 }]",
    );
    let events = events_until(&mut simulation, 0.01);
    assert!(matches!(events[..], [hit] if matches!(hit.what, Happening::Collision { .. })));
    assert_near(events[0].time, 0.0029, 1e-6);
}

#[test]
fn sums_over_a_dense_cluster_do_not_overflow() {
    // A pair gives about 2^20 quanta, so each sum needs 35 bits.
    for (spread, tolerance) in [(1e-12, 1e-5), (1e-3, 1e-2)] {
        let mut simulation = start(&format!(
            "run = {{ dt = 0.01 }}\nlife = {{ radius = 1, beta = 0.5, matrix = [[1]] }}
             body = [{{ position = [0.75, 0, 0] }}]
             group = [{{ count = 20000, region = {{ center = [0, 0, 0], size = {spread} }} }}]"
        ));
        let accelerations = simulation.accelerations().unwrap();
        assert_near(accelerations[0][0] / -20_000.0, 1.0, tolerance);
        assert_eq!(accelerations.iter().map(|a| a[0]).sum::<f64>(), 0.0);
        let largest = accelerations[1..].iter().map(|a| a[1].abs()).max_by(f64::total_cmp).unwrap();
        assert!(if spread < 1e-9 { largest == 0.0 } else { largest > 10_000.0 }, "{largest}");
    }
}

#[test]
fn the_generators_give_the_matrices_that_they_name() {
    let generate = |name: &str, seed: u32| {
        let life = format!("life = {{ radius = 1, matrix = '{name}' }}");
        let text = format!("seed = {seed}\nrun = {{ dt = 1 }}\n{life}\n{}", many_species(5));
        matrix(&start(&text)).to_vec()
    };
    let is_symmetric = |rows: &[Vec<f64>]| (0..5).all(|a| (0..5).all(|b| rows[a][b] == rows[b][a]));
    for name in ["random", "symmetric"] {
        let rows = generate(name, 1);
        assert!(rows.iter().flatten().all(|entry| entry.abs() <= 1.0));
        assert!(rows == generate(name, 1) && rows != generate(name, 2));
        assert_eq!(is_symmetric(&rows), name == "symmetric");
    }
    assert_eq!(generate("chains", 1)[0], [1.0, 0.2, -1.0, -1.0, 0.2]);
}

#[test]
fn both_searches_equal_the_reference_under_random_inputs() {
    check_life_scenes(0..24);
}
