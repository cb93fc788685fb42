//! The cost of an event by the size of a mesh, and the time to a dense packing.

// The tests use the rest of these.
#[allow(dead_code)]
#[path = "../tests/support/random_scene.rs"]
mod random_scene;
#[allow(dead_code)]
#[path = "../tests/support/wall_scene.rs"]
mod wall_scene;

use std::time::Instant;

use reprise_sim::{Machine, Scenario, Simulation};

fn start(text: &str) -> Simulation {
    Simulation::new(&Scenario::parse(text).unwrap(), &Machine::new(Some(1)).unwrap()).unwrap()
}

/// The microseconds for each event, in the best of five stretches of a quarter of a second.
fn cost(run: &mut Simulation) -> f64 {
    let stretch = |_| {
        let (clock, work) = (Instant::now(), run.work());
        while clock.elapsed().as_secs_f64() < 0.25 {
            run.advance(run.time() + 0.5).unwrap();
        }
        1e6 * clock.elapsed().as_secs_f64() / (run.work() - work) as f64
    };
    (0..5).map(stretch).min_by(f64::total_cmp).unwrap()
}

fn meshes() {
    println!("In a globe, microseconds an event     108 triangles   99,372   ratio");
    for (name, rules, count, radius) in [
        ("1,000 colliding, radius 0.03", "collisions = {}", 1000, 0.03),
        ("The same in a field", "collisions = {}\nfield.acceleration = [0, -1, 0]", 1000, 0.03),
        ("100 points", "", 100, 0.0),
        ("100 passing, radius 0.003", "", 100, 0.003),
        ("100 passing, radius 0.03", "", 100, 0.03),
        ("100 passing, radius 0.2", "", 100, 0.2),
    ] {
        let [small, large] = [3, 91].map(|cuts| {
            cost(&mut start(&format!(
                "{rules}\n[[group]]\ncount = {count}\nradius = {radius}\ntemperature = 1
                 region = {{ center = [0, 0, 0], radius = 0.85 }}\n[[wall]]\ndata = '''{}'''",
                wall_scene::globe(cuts)
            )))
        });
        println!("{name:40} {small:10.2} {large:8.2} {:7.2}", large / small);
    }
}

fn packings() {
    println!("\n10,000 spheres to a packing of 0.58");
    let space = "boundary = { size = 20.82, walls = 'periodic' }\ncollisions = {}";
    let growth = "growth = { rate = 0.1, until_packing = 0.58 }
                  thermostat = { temperature = 1, rate = 10 }";
    for (name, rules, packing, until) in
        [("By packing", "", 0.58, 0.0), ("By growth from half the radius", growth, 0.0725, 10.0)]
    {
        let clock = Instant::now();
        let mut run = start(&format!(
            "{space}\n{rules}\ngroup = [{{ count = 1e4, packing = {packing}, temperature = 1 }}]"
        ));
        run.advance(until).unwrap();
        let (seconds, radius) = (clock.elapsed().as_secs_f64(), run.snapshot().radii[0]);
        let reached = 1e4 * 4.0 / 3.0 * std::f64::consts::PI * libm::pow(radius / 20.82, 3.0);
        println!("{name:40} {seconds:6.2} s   {reached:.4}   {} events", run.work());
    }
}

fn main() {
    meshes();
    packings();
}
