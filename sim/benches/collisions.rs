//! Collisions per second on one thread. An argument picks the scenes whose names contain it.
//!
//!     cargo bench --bench collisions -- fluid-4000

#[path = "support/memory.rs"]
mod memory;

use std::f64::consts::PI;
use std::time::Instant;

use reprise_sim::{Error, Machine, Scenario, Simulation};

struct Scene {
    name: String,
    text: String,
    /// Simulated time to reach equilibrium, and then to measure over.
    warm_up: f64,
    duration: f64,
}

fn side(count: usize, packing: f64) -> f64 {
    libm::cbrt(count as f64 * PI / 6.0 / packing)
}

fn periodic_cube(count: usize, packing: f64) -> String {
    let size = side(count, packing);
    format!(
        "collisions = {{}}\nboundary = {{ shape = 'box', size = {size}, walls = 'periodic' }}\n"
    )
}

fn spheres(count: usize, layout: &str) -> String {
    format!("[[group]]\nlayout = '{layout}'\ncount = {count}\nradius = 0.5\ntemperature = 1\n")
}

fn scenes() -> Vec<Scene> {
    let mut scenes = Vec::new();
    let mut add = |name: &str, text: String, warm_up, duration| {
        scenes.push(Scene { name: name.into(), text, warm_up, duration })
    };
    for count in [4000, 32_000, 256_000, 1_000_000] {
        for (packing, rate) in [(0.30, 10.1), (0.49, 37.8)] {
            // A plain grid melts at once, where a face-centred one would stay a crystal.
            let spacing = side(count, packing) / libm::cbrt(count as f64).ceil();
            let layout = format!("{}spacing = {spacing}", spheres(count, "lattice"));
            let duration = 3e6 / (rate * count as f64);
            let warm_up = if packing < 0.35 { 1.0 } else { 1.5 };
            add(
                &format!("fluid-{count}-{packing:.2}"),
                periodic_cube(count, packing) + &layout,
                warm_up,
                duration,
            );
        }
    }
    let gas = spheres(100_000, "uniform");
    add("plain", periodic_cube(100_000, 0.25) + &gas, 0.3, 4.0);
    let large = "[[body]]\nposition = [0, 0, 0]\nradius = 10\nmass = 8000\n";
    add("large-sphere", periodic_cube(108_000, 0.25) + large + &gas, 0.3, 4.0);
    for (packing, duration) in [(0.01, 200.0), (0.001, 1000.0), (0.0001, 2000.0)] {
        let text = periodic_cube(32_000, packing) + &spheres(32_000, "uniform");
        add(&format!("dilute-{packing}"), text, 5.0, duration);
    }
    let dilute = periodic_cube(32_000, 0.001) + &spheres(32_000, "uniform");
    let mixed = dilute.replace("radius = 0.5", "radius = [0.05, 0.8]")
        + "[[group]]\ncount = 10\nradius = 10\nmass = 1000\n";
    add("dilute-mixed-sizes", mixed, 5.0, 1000.0);
    // Light, so that they stay fast: a hundred times the speed of the others.
    let fast = "[[group]]\ncount = 30\nradius = 0.5\nmass = 1e-4\ntemperature = 1\n";
    add("dilute-fast-bodies", dilute.clone() + fast, 5.0, 1000.0);
    add("dilute-drift", dilute + "velocity = [100, 30, 0]\n", 5.0, 1000.0);
    add("dense-drift", periodic_cube(100_000, 0.25) + &gas + "velocity = [100, 30, 0]\n", 0.3, 4.0);
    // It falls from a packing of 0.001 into a layer on the floor.
    let cloud = format!(
        "collisions.restitution = 0.98\nfield.acceleration = [0, 0, -0.02]
         boundary = {{ size = [40, 40, 2600], restitution = 0.5 }}\n{}",
        spheres(8000, "uniform").replace("temperature = 1", "temperature = 0.01")
    );
    add("collapse", cloud, 1.0, 480.0);
    add(
        "open-space",
        format!("collisions = {{}}\n{gas}region = {{ center = [0, 0, 0], radius = 37 }}"),
        0.01,
        20.0,
    );
    let pegs = "dimensions = 2\ncollisions = {}\nboundary = { shape = 'box', size = 200 }
        [[group]]\nlayout = 'lattice'\ncount = 10000\nradius = 0.4\nfixed = true
        [[group]]\ncount = 1000\nradius = 0.3\ntemperature = 1\n";
    add("pegs", pegs.into(), 1.0, 2000.0);
    add("pegs-in-a-field", format!("field = {{ acceleration = [0, -0.1] }}\n{pegs}"), 1.0, 200.0);
    scenes
}

fn main() -> Result<(), Error> {
    let filters: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let machine = Machine::new(Some(1))?;
    for scene in scenes().iter().filter(|scene| {
        filters.is_empty() || filters.iter().any(|filter| scene.name.contains(filter))
    }) {
        let mut simulation = Simulation::new(&Scenario::parse(&scene.text)?, &machine)?;
        simulation.advance(scene.warm_up)?;
        let (before, work, start) = (simulation.stats(), simulation.work(), Instant::now());
        simulation.advance(scene.warm_up + scene.duration)?;
        let (seconds, events) = (start.elapsed().as_secs_f64(), (simulation.work() - work) as f64);
        let after = simulation.stats();
        let compressibility = after
            .pressure_since(&before, 3)
            .zip(after.volume)
            .map(|(p, v)| p * v / after.bodies as f64);
        println!(
            "{:20} {:9.0} events/s {:6.0} ns/event   Z {:6.3}   peak so far {:5.0} bytes/body",
            scene.name,
            events / seconds,
            1e9 * seconds / events,
            compressibility.filter(|_| scene.name.starts_with("fluid")).unwrap_or(f64::NAN),
            memory::peak_bytes().unwrap_or(f64::NAN) / after.bodies as f64,
        );
    }
    Ok(())
}
