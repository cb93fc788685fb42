//! Time and peak memory from a scenario's text to a world, for large scenes.

use std::fmt::Write;
use std::process::Command;
use std::time::Instant;

use reprise_sim::{Machine, Scenario, Simulation};

const BOUNCING: &str = "collisions = {}\nboundary = { size = 102.25, walls = 'periodic' }\n";

type Scene = (&'static str, fn() -> String);

fn scenes() -> [Scene; 9] {
    fn group(keys: &str) -> String {
        format!("{BOUNCING}[[group]]\ncount = 1e6\ntemperature = 1\n{keys}")
    }
    [
        ("1,000,000 points", || "boundary.size = 1\n[[group]]\ncount = 1e6".into()),
        ("1,000,000 on a lattice, packing 0.49", || group("layout = 'lattice'\nradius = 0.5")),
        ("1,000,000 at random, packing 0.05", || group("radius = 0.2337")),
        ("1,000,000 at random, packing 0.20", || group("radius = 0.371")),
        ("1,000,000 of mixed radii", || group("radius = [0.05, 0.4]")),
        ("1,000,000 around a huge one", || group("radius = 0.2\n[[body]]\nradius = 40")),
        ("1,000,000 in a Plummer sphere", || {
            "run.dt = 1\ngravity = {}\n[[group]]\nlayout = 'plummer'\ncount = 1e6".into()
        }),
        ("10,000 [[body]] tables", || tables(10_000)),
        ("100,000 [[body]] tables", || tables(100_000)),
    ]
}

fn tables(count: usize) -> String {
    (0..count).fold("collisions = {}\n".into(), |mut text, n| {
        let keys =
            format!("name = 'b{n}'\nradius = 0.4\nposition = [{}, {}, 0.5]", n % 300, n / 300);
        writeln!(text, "[[body]]\n{keys}\nvelocity = [0.1, 0.2, 0.3]").unwrap();
        text
    })
}

fn main() {
    let Some(index) = std::env::args().nth(1).and_then(|word| word.parse::<usize>().ok()) else {
        // Each scene has a process of its own, so that the peak memory is its own too.
        for index in 0..scenes().len() {
            Command::new(std::env::current_exe().unwrap()).arg(index.to_string()).status().unwrap();
        }
        return;
    };
    let (name, text) = scenes()[index];
    let (text, machine) = (text(), Machine::new(Some(1)).unwrap());
    let start = Instant::now();
    Simulation::new(&Scenario::parse(&text).unwrap(), &machine).unwrap();
    let seconds = start.elapsed().as_secs_f64();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown");
    println!("{name:40} {seconds:6.2} s   peak {}", peak.trim());
}
