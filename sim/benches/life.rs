//! Steps of particle life per second, on the workload of `life.toml` and variations of it.
//!
//!     cargo bench --bench life -- uniform clustered --threads 1,2 --neighbors kdtree,grid

#[path = "support/memory.rs"]
mod memory;

use std::path::Path;
use std::time::Instant;

use clap::Parser;
use reprise_sim::session::{Output, Session};
use reprise_sim::{Device, Error, Machine, Neighbors, Scenario, SimdLevel, Simulation};

const WORKLOAD: &str = include_str!("life.toml");

/// Each scene is timed on every combination of the lists.
#[derive(Parser)]
struct Options {
    /// The scenes to time; all by default.
    scenes: Vec<String>,
    #[arg(long, value_delimiter = ',', default_value = "1")]
    threads: Vec<usize>,
    #[arg(long, value_delimiter = ',', default_value = "kdtree")]
    neighbors: Vec<Neighbors>,
    #[arg(long, value_delimiter = ',', default_value = "auto")]
    simd: Vec<SimdLevel>,
    #[arg(long, value_delimiter = ',', default_value = "cpu")]
    device: Vec<Device>,
    /// The machines take turns this many times, and the best time of each counts.
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// In place of each scene's own number of steps.
    #[arg(long)]
    steps: Option<u32>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

struct Scene {
    name: &'static str,
    /// As `--set` takes them.
    changes: Vec<String>,
    /// The time at which timing starts.
    start: f64,
    steps: u32,
}

fn species(count: usize) -> [String; 2] {
    let list: Vec<_> = (0..count).map(|number| format!("{{ name = 's{number}' }}")).collect();
    [format!("species=[{}]", list.join(",")), "life.matrix='symmetric'".into()]
}

/// Balls of this radius at these x, with `count` particles each.
fn balls(count: usize, radius: f64, places: impl Iterator<Item = f64>) -> String {
    let ball = |x| format!("{{count={count},region={{center=[{x:e},0,0],radius={radius:e}}}}}");
    format!("group=[{}]", places.map(ball).collect::<Vec<_>>().join(","))
}

fn scenes() -> Vec<Scene> {
    let scene = |name, changes: &[&str], start, steps| {
        let changes = changes.iter().map(|&change| change.into()).collect();
        Scene { name, changes, start, steps }
    };
    let (open, still) = ("boundary.walls='open'", "life.strength=1e-30");
    let ([few, matrix], [many, _]) = (species(64), species(256));
    let radii = format!("life.radius={:?}", [[0.05232, 0.04, 0.05, 0.045, 0.05232]; 5]);
    let far_apart = balls(10_000, 0.288, (0..10).map(|number| libm::exp10(f64::from(number))));
    vec![
        scene("uniform", &[], 0.0, 50),
        scene("clustered", &[], 10.0, 50),
        scene("recorded", &["record.interval=0.02"], 0.0, 50),
        scene("walls", &["boundary.walls='reflect'"], 0.0, 50),
        scene("2d", &["dimensions=2", "life.radius=0.01382"], 0.0, 50),
        scene("4d", &["dimensions=4", "life.radius=0.105"], 0.0, 50),
        scene("64-species", &[&few, &matrix], 0.0, 50),
        scene("256-species", &[&many, &matrix], 0.0, 50),
        scene("radius-by-pair", &[&radii], 0.0, 50),
        scene("far-apart", &[open, &far_apart], 0.0, 50),
        scene("one-radius", &[still, &balls(20_000, 0.026, [0.0].into_iter())], 0.0, 3),
        scene("one-point", &[&balls(20_000, 1e-12, [0.0].into_iter())], 0.0, 3),
        scene("million", &["group.0.count=1000000", "boundary.size=2.15443"], 0.0, 50),
    ]
}

/// Takes some steps from the state of `origin`, and returns the seconds that each took.
fn seconds_per_step(origin: &Simulation, steps: u32, machine: &Machine) -> Result<f64, Error> {
    let scenario = origin.scenario();
    let end = origin.time() + f64::from(steps) * scenario.run.dt.unwrap_or_default();
    let count = origin.sample().body_count();
    let parts = (0..count).step_by(4096);
    let mut parts = parts.map(|row| Ok(origin.stored_bodies(row..count.min(row + 4096))));
    let mut simulation = Simulation::restore(scenario, origin.checkpoint(), &mut parts, machine)?;
    let start = Instant::now();
    simulation.advance(end)?;
    Ok(start.elapsed().as_secs_f64() / f64::from(steps))
}

/// The same from the start of a scenario, with a recording at `path` if there is one.
fn seconds_from_start(
    scenario: &Scenario,
    steps: u32,
    machine: &Machine,
    path: Option<&Path>,
) -> Result<f64, Error> {
    let end = f64::from(steps) * scenario.run.dt.unwrap_or_default();
    let start;
    if let Some(path) = path {
        let output = Output::new(path).force(true);
        let mut session = Session::start(scenario, &output, machine)?;
        start = Instant::now();
        session.advance(end, &mut ())?;
    } else {
        let mut simulation = Simulation::new(scenario, machine)?;
        start = Instant::now();
        simulation.advance(end)?;
    }
    Ok(start.elapsed().as_secs_f64() / f64::from(steps))
}

fn machines(options: &Options) -> Result<Vec<(String, Machine)>, Error> {
    let mut machines = Vec::new();
    for &threads in &options.threads {
        for &simd in &options.simd {
            let machine = Machine::new(Some(threads))?.with_simd(simd)?;
            for &neighbors in &options.neighbors {
                machines.extend(options.device.iter().map(|&device| {
                    let label = format!("{device:?} {neighbors:?} {simd:?} x{threads}");
                    let machine = machine.clone().with_neighbors(neighbors).with_device(device);
                    (label.to_lowercase(), machine)
                }));
            }
        }
    }
    Ok(machines)
}

fn time_scene(scene: &Scene, options: &Options) -> Result<(), Box<dyn std::error::Error>> {
    let scenario = Scenario::parse_with(WORKLOAD, &scene.changes)?;
    let bodies = scenario.groups.iter().map(|group| group.count as f64).sum::<f64>();
    let folder = tempfile::tempdir()?;
    let path = scenario.record.interval.map(|_| folder.path().join("run.bin"));
    let mut origin = None;
    if scene.start > 0.0 {
        origin.insert(Simulation::new(&scenario, &Machine::new(None)?)?).advance(scene.start)?;
    }
    let (machines, steps) = (machines(options)?, options.steps.unwrap_or(scene.steps));
    let mut times = vec![Vec::new(); machines.len()];
    for _ in 0..options.rounds {
        for ((_, machine), times) in machines.iter().zip(&mut times) {
            times.push(match &origin {
                Some(origin) => seconds_per_step(origin, steps, machine)?,
                None => seconds_from_start(&scenario, steps, machine, path.as_deref())?,
            });
        }
    }
    for ((label, _), times) in machines.iter().zip(times) {
        let best = times.into_iter().min_by(f64::total_cmp).unwrap_or(f64::NAN);
        println!(
            "{:14} {label:22} {:8.2} ms/step {:7.1} steps/s {:6.2} M particle-steps/s   \
             peak so far {:4.0} bytes/body",
            scene.name,
            1e3 * best,
            1.0 / best,
            1e-6 * bodies / best,
            memory::peak_bytes().unwrap_or(f64::NAN) / bodies,
        );
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (options, scenes) = (Options::parse(), scenes());
    let names: Vec<_> = scenes.iter().map(|scene| scene.name).collect();
    if let Some(name) = options.scenes.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(format!("no scene is called {name}; there are {}", names.join(", ")).into());
    }
    let is_wanted = |scene: &&Scene| {
        options.scenes.is_empty() || options.scenes.iter().any(|name| name == scene.name)
    };
    scenes.iter().filter(is_wanted).try_for_each(|scene| time_scene(scene, &options))
}
