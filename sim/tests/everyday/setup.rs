//! The world that a scenario starts from.

use reprise_formats::scenario::Matrix;
use reprise_sim::Snapshot;
use reprise_sim::analysis::elements::Elements;

use crate::support::{start, try_start};

fn refusal(text: &str) -> String {
    try_start(text).err().unwrap_or_else(|| panic!("accepted: {text}")).to_string()
}

fn norm(vector: &[f64]) -> f64 {
    vector.iter().map(|x| x * x).sum::<f64>().sqrt()
}

/// Each pair of rows with its distance, in a box of this period or, for infinity, in none.
fn pairs(bodies: &Snapshot, period: f64) -> impl Iterator<Item = (usize, usize, f64)> {
    (0..bodies.len()).flat_map(|i| (0..i).map(move |j| (i, j))).map(move |(i, j)| {
        let gaps = bodies.position(i).iter().zip(bodies.position(j)).map(|(a, b)| (a - b).abs());
        let gaps = gaps.map(|gap| if period - gap < gap { period - gap } else { gap });
        (i, j, gaps.map(|gap| gap * gap).sum::<f64>().sqrt())
    })
}

pub fn assert_apart(bodies: &Snapshot, period: f64) {
    for (i, j, distance) in pairs(bodies, period) {
        assert!(distance >= (bodies.radii[i] + bodies.radii[j]) * (1.0 - 1e-8), "{i} and {j}");
    }
}

pub fn assert_in_cube(bodies: &Snapshot, size: f64) {
    for row in 0..bodies.len() {
        let fits = |x: &f64| x.abs() + bodies.radii[row] <= size / 2.0 * (1.0 + 1e-12);
        assert!(bodies.position(row).iter().all(fits), "{:?}", bodies.position(row));
    }
}

fn nearest(bodies: &Snapshot, period: f64) -> f64 {
    pairs(bodies, period).map(|(_, _, distance)| distance).min_by(f64::total_cmp).unwrap()
}

#[test]
fn uniform_groups_of_any_sizes_fit_around_what_is_placed() {
    for dimensions in 2..=4 {
        for walls in ["reflect", "periodic"] {
            let bodies = start(&format!(
                "dimensions = {dimensions}\nboundary = {{ size = 10, walls = '{walls}' }}
                collisions = {{}}\nbody = [{{ radius = 2 }}]
                group = [{{ count = 500, radius = [0, 0.15] }}, {{ count = 4, radius = 0.8 }}]"
            ))
            .snapshot();
            assert_eq!(bodies.len(), 505);
            assert_apart(&bodies, if walls == "periodic" { 10.0 } else { f64::INFINITY });
            if walls == "reflect" {
                assert_in_cube(&bodies, 10.0);
            }
        }
    }
}

#[test]
fn a_uniform_sphere_is_even_and_species_alternate() {
    let bodies = start(
        "boundary.radius = 2\nspecies = [{ mass = 3 }, { radius = 0.001 }]\n[[group]]\ncount = 8000",
    )
    .snapshot();
    let inner = (0..8000).filter(|&row| norm(bodies.position(row)) < 1.0).count();
    assert!((900..1100).contains(&inner), "{inner}");
    assert_eq!(
        (&bodies.masses[..3], &bodies.radii[..2]),
        (&[3.0, 1.0, 3.0][..], &[0.0, 0.001][..])
    );
}

#[test]
fn random_numbers_belong_to_their_group_and_purpose() {
    let scene = |seed: u64, first: &str| {
        start(&format!(
            "seed = {seed}\nboundary.size = 1\ngroup = [{{ count = 5, {first} }}, {{ count = 5 }}]"
        ))
        .snapshot()
    };
    let plain = scene(1, "mass = 1");
    assert_eq!(scene(1, "mass = [1, 2], temperature = 3").positions, plain.positions);
    assert_ne!(scene(2, "mass = 1").positions, plain.positions);
    assert_ne!(plain.position(0), plain.position(5));
}

#[test]
fn a_group_that_cannot_fit_is_refused() {
    let scene = |group: &str| {
        refusal(&format!("boundary.size = 10\ncollisions = {{}}\n[[group]]\n{group}"))
    };
    assert!(scene("count = 1e8\nradius = 0.5").contains("100000000 bodies do not fit"));
    assert!(scene("count = 1e6\nradius = 0.048").contains("layout = \"lattice\""));
    assert!(scene("count = 900\nradius = 0.5").contains("of 900 bodies found a free spot"));
    assert!(
        scene("count = 1\nregion = { center = [20, 0, 0], size = 1 }")
            .contains("outside the walls")
    );
    assert!(scene("count = 1332\nlayout = 'lattice'\nspacing = 1").contains("room for 1331 sites"));
}

#[test]
fn a_lattice_is_close_packed() {
    let lattice = |head: &str, count: usize| {
        start(&format!("{head}\n[[group]]\nlayout = 'lattice'\ncount = {count}")).snapshot()
    };
    for cells in 1..=5 {
        let fcc = lattice("boundary = { size = 6, walls = 'periodic' }", 4 * cells * cells * cells);
        let spacing = 6.0 / cells as f64 / 2f64.sqrt();
        assert!((nearest(&fcc, 6.0) - spacing).abs() < 1e-12, "{cells} cells");
    }
    let size = format!("[10, {}]", 5.0 * 3f64.sqrt());
    let triangular = lattice(&format!("dimensions = 2\nboundary.size = {size}"), 100);
    assert!(nearest(&triangular, f64::INFINITY) > 1.0 - 1e-12);
}

#[test]
fn a_lattice_of_any_count_stays_inside_and_apart() {
    for dimensions in 2..=4 {
        for count in [1, 2, 3, 7, 33, 150] {
            for boundary in ["size = 10", "radius = 5"] {
                let bodies = start(&format!(
                    "dimensions = {dimensions}\nboundary.{boundary}\ncollisions = {{}}
                    [[group]]\nlayout = 'lattice'\ncount = {count}\nradius = 0.3"
                ))
                .snapshot();
                assert!(bodies.len() == count && bodies.positions.iter().all(|x| x.is_finite()));
                assert_apart(&bodies, f64::INFINITY);
                assert_in_cube(&bodies, 10.0);
            }
        }
    }
}

#[test]
fn a_lattice_with_spacing_is_a_plain_grid() {
    let text = "dimensions = 2\n[[group]]\nlayout = 'lattice'\ncount = 6\nspacing = 1
        region = { center = [1, 0.5], size = [2, 1] }";
    let expected = [0.0, 0.0, 1.0, 0.0, 2.0, 0.0, 0.0, 1.0, 1.0, 1.0, 2.0, 1.0];
    assert_eq!(start(text).snapshot().positions, expected);
}

#[test]
fn a_temperature_gives_exact_energy_no_momentum_and_equipartition() {
    let mut simulation = start(
        "boundary.size = 1\nspecies = [{ mass = 1 }, { mass = 9 }]
        group = [{ count = 4000, temperature = 2 }]",
    );
    let (stats, bodies) = (simulation.stats(), simulation.snapshot());
    assert!((stats.kinetic / 12_000.0 - 1.0).abs() < 1e-13 && norm(&stats.momentum) < 1e-10);
    let speeds = (0..4000).step_by(2).map(|row| norm(bodies.velocity(row).unwrap()));
    let light: f64 = speeds.map(|speed| speed * speed / 2.0).sum();
    assert!((light / 6000.0 - 1.0).abs() < 0.05, "{light}");
}

#[test]
fn a_plummer_sphere_is_in_virial_equilibrium() {
    for (dimensions, count) in [(2, 500), (4, 500), (3, 6000)] {
        let mut simulation = start(&format!(
            "dimensions = {dimensions}\nrun.dt = 1\ngravity = {{ g = 3, method = 'direct' }}
            group = [{{ layout = 'plummer', count = {count}, scale = 2, mass = [1, 2] }}]"
        ));
        let (stats, bodies) = (simulation.stats(), simulation.snapshot());
        assert!((2.0 * stats.kinetic / stats.potential.unwrap() + 1.0).abs() < 0.01);
        let mut radii: Vec<f64> = (0..count).map(|row| norm(bodies.position(row)) / 2.0).collect();
        radii.sort_by(f64::total_cmp);
        let noise = 3.0 / (count as f64).sqrt();
        assert!((radii[count / 2] - 1.305).abs() < noise && radii[count - 1] < 20.5);
    }
}

fn elements(bodies: &Snapshot, row: usize, g: f64) -> Elements {
    let relative =
        |own: &[f64], primary: &[f64]| std::array::from_fn(|axis| own[axis] - primary[axis]);
    Elements::of(
        relative(bodies.position(row), bodies.position(0)),
        relative(bodies.velocity(row).unwrap(), bodies.velocity(0).unwrap()),
        g * (bodies.masses[0] + bodies.masses[row]),
    )
}

const SUN: &str = "run.dt = 1\ngravity.g = 2
    [[body]]\nname = 'sun'\nmass = 7\nposition = [1, 1, 1]\nvelocity = [0, 0, 3]\n";

#[test]
fn an_orbit_starts_at_periapsis_and_runs_anticlockwise() {
    let bodies =
        start(&format!("{SUN}[[body]]\norbit = {{ primary = 'sun', a = 6, e = 0.5 }}")).snapshot();
    assert_eq!(bodies.position(1), [4.0, 1.0, 1.0]);
    // Vis-viva: v^2 = g (M + m) (2 / r - 1 / a).
    let velocity = bodies.velocity(1).unwrap();
    assert!(norm(&[velocity[0], velocity[1] - 8f64.sqrt(), velocity[2] - 3.0]) < 1e-14);
}

#[test]
fn elements_come_back_from_the_state() {
    for given @ [a, e, inclination, node, periapsis, anomaly] in [
        [2.0, 0.3, 20.0, 200.0, 50.0, 300.0],
        [1.0, 0.0, 0.0, 0.0, 0.0, 120.0],
        [1.0, 0.9, 180.0, 0.0, 30.0, 0.0],
        [-3.0, 1.5, 100.0, 10.0, 350.0, 40.0],
    ] {
        let orbit = format!(
            "primary = 0, a = {a}, e = {e}, inclination = {inclination}, node = {node}, \
             periapsis = {periapsis}, anomaly = {anomaly}"
        );
        let bodies = start(&format!("{SUN}[[body]]\norbit = {{ {orbit} }}")).snapshot();
        let Elements { a, e, inclination, node, periapsis, anomaly } = elements(&bodies, 1, 2.0);
        let found = [a, e, inclination, node, periapsis, anomaly];
        assert!((0..6).all(|index| (found[index] - given[index]).abs() < 1e-9), "{found:?}");
    }
}

#[test]
fn a_disc_has_the_spread_asked_for() {
    let disc = "layout = 'disc'\ncount = 4000\nmass = 0\nprimary = 'sun'\ninner = 1\nouter = 2";
    let bodies = start(&format!("{SUN}[[group]]\n{disc}\ne_rms = 0.1\ni_rms = 3")).snapshot();
    let orbits: Vec<Elements> = (1..bodies.len()).map(|row| elements(&bodies, row, 2.0)).collect();
    let rms = |part: fn(&Elements) -> f64| {
        norm(&orbits.iter().map(part).collect::<Vec<_>>()) / 4000f64.sqrt()
    };
    assert!(orbits.iter().all(|orbit| (1.0..=2.0).contains(&orbit.a)));
    assert!((rms(|orbit| orbit.a) - 2.5f64.sqrt()).abs() < 0.02);
    assert!((rms(|orbit| orbit.e) - 0.1).abs() < 0.003);
    assert!((rms(|orbit| orbit.inclination) - 3.0).abs() < 0.1);
}

#[test]
fn density_gives_whichever_is_left_out() {
    let density = 3.0 / (4.0 * std::f64::consts::PI);
    let bodies = start(&format!(
        "species = [{{ density = {density} }}]
        body = [{{ radius = 2 }}, {{ mass = 27 }}, {{ mass = 5, radius = 5 }}]"
    ))
    .snapshot();
    assert!((bodies.masses[0] - 8.0).abs() < 1e-14 && (bodies.radii[1] - 3.0).abs() < 1e-14);
    assert_eq!((bodies.masses[2], bodies.radii[2]), (5.0, 5.0));
}

#[test]
fn a_start_is_checked_for_overlaps_and_walls() {
    let pair = |head: &str, keys: &str, [first, second]: [f64; 2]| {
        try_start(&format!(
            "dimensions = 2\n{head}\nbody = [{{ name = 'a', {keys}, position = [{first:?}, 0] }},
            {{ name = 'b', {keys}, position = [{second:?}, 0] }}]"
        ))
        .map_or_else(|error| error.to_string(), |_| String::new())
    };
    let bounce = "collisions = {}";
    assert_eq!(pair(bounce, "radius = 0.05", [0.2, 0.3]), "");
    assert_eq!(pair(bounce, "radius = 1", [0.0, 1.998]), "");
    assert_eq!(pair(bounce, "radius = 1, fixed = true", [0.0, 1.5]), "");
    assert_eq!(pair("collisions.mode = 'merge'", "radius = 1", [0.0, 1.5]), "");
    let overlapped = "body 0 (\"a\") and body 1 (\"b\") start overlapped";
    assert!(pair(bounce, "radius = 1", [0.0, 1.5]).starts_with(overlapped));
    assert!(pair(bounce, "radius = 1", [-1e20, -1e20]).starts_with(overlapped));
    let periodic = "collisions = {}\nboundary = { size = 10, walls = 'periodic' }";
    assert!(pair(periodic, "radius = 1", [-4.5, 4.5]).starts_with(overlapped));
    assert!(pair(periodic, "radius = 5", [0.0, 0.0]).contains("does not fit"));
    assert_eq!(pair("boundary.size = 1", "radius = 0.1", [-0.4, 0.4]), "");
    assert!(
        pair("boundary.size = 1", "radius = 0.1", [0.0, 0.41]).contains("(\"b\") starts outside")
    );
}

#[test]
fn a_small_body_inside_a_huge_one_is_found() {
    let message = refusal(
        "collisions = {}\nboundary.size = 100\nbody = [{ radius = 30 }]
        group = [{ layout = 'lattice', count = 4000, radius = 0.01 }]",
    );
    assert!(message.starts_with("body 0 and body "), "{message}");
}

#[test]
fn matrix_generators_have_their_shapes() {
    let rows = |generator: &str, species: usize| {
        let text =
            format!("run.dt = 1\nlife.matrix = '{generator}'\n{}", "[[species]]\n".repeat(species));
        match start(&text).rules().life.clone().unwrap().matrix {
            Matrix::Rows(rows) => rows,
            other => panic!("{other:?}"),
        }
    };
    let is_symmetric =
        |rows: &[Vec<f64>]| (0..16).all(|n| rows[n / 4][n % 4] == rows[n % 4][n / 4]);
    assert!(is_symmetric(&rows("symmetric", 4)) && !is_symmetric(&rows("random", 4)));
    assert_eq!(rows("random", 5)[2][..4], rows("random", 4)[2]);
    assert_eq!(rows("chains", 4)[0], [1.0, 0.2, -1.0, 0.2]);
}

#[test]
fn record_defaults_follow_the_scene() {
    let record = |text: &str| {
        let record = start(text).scenario().record;
        (record.interval.unwrap(), record.precision.unwrap() * 131_072.0)
    };
    assert_eq!(record("run.duration = 50\nboundary.size = [1, 8, 2]"), (0.1, 8.0));
    assert_eq!(record("run = { duration = 1000, dt = 0.75 }\ngravity = {}").0, 2.25);
    assert_eq!(record("boundary.size = 100\nbody = [{ velocity = [0, 0, 4] }]").0, 0.5);
    let cloud = "group = [{ count = 100, region.size = 2 }]\nbody = [{ position = [1e9, 0, 0] }]";
    assert!((2.0..4.0).contains(&record(cloud).1));
}

#[test]
fn the_resolved_scenario_starts_the_same_world() {
    let text =
        "run.dt = 0.1\nlife = {}\nspecies = [{}, {}]\nboundary.size = 1\ngroup = [{ count = 50 }]";
    let mut first = start(text);
    let mut second = start(&first.scenario().to_toml());
    [&mut first, &mut second].into_iter().for_each(|simulation| simulation.advance(1.0).unwrap());
    assert_eq!((first.state_hash(), first.scenario()), (second.state_hash(), second.scenario()));
}
