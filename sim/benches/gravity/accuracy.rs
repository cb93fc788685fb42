//! The tree's force error and cost, over scenes of different shapes.

use reprise_sim::{Error, Snapshot};

use crate::{best_step, plummer, start};

/// Bodies whose force is checked against a direct sum.
const SAMPLES: usize = 2000;

fn scenes() -> Vec<(&'static str, String)> {
    let even =
        |region: &str| format!("[[group]]\ncount = 100000\nmass = 1e-5\nregion = {{ {region} }}\n");
    let disc = |mass: f64| {
        format!(
            "[[body]]\n[[group]]\nlayout = 'disc'\nprimary = 0\ncount = 100000\nmass = {mass:e}
             inner = 0.2\nouter = 2\ni_rms = 1\n"
        )
    };
    let clumps = (0..20).map(|clump| {
        let center = [7, 11, 13].map(|stride| clump * stride % 20);
        format!("{}scale = 0.2\nregion.center = {center:?}\n", plummer(5000))
    });
    vec![
        ("Plummer", plummer(100_000)),
        ("Plummer, 2,000", plummer(2000)),
        ("Plummer, 2D", format!("dimensions = 2\n{}", plummer(100_000))),
        ("Plummer, 4D", format!("dimensions = 4\n{}", plummer(100_000))),
        ("Plummer, runaway", format!("{}[[body]]\nposition = [1e9, 0, 0]", plummer(100_000))),
        ("even cube", even("size = 1")),
        ("even square", format!("dimensions = 2\n{}", even("size = 1"))),
        ("20 clumps", clumps.collect()),
        ("heavy disc", disc(1e-4)),
        ("light disc", disc(1e-10)),
    ]
}

fn direct_sum(bodies: &Snapshot, row: usize, softening: f64) -> [f64; 4] {
    let mut sum = [0.0; 4];
    for other in (0..bodies.len()).filter(|&other| other != row) {
        let offsets =
            || bodies.position(other).iter().zip(bodies.position(row)).map(|(b, a)| b - a);
        let squared = offsets().fold(softening * softening, |sum, d| sum + d * d);
        let weight = bodies.masses[other] / (squared * squared.sqrt());
        sum.iter_mut().zip(offsets()).for_each(|(sum, d)| *sum += d * weight);
    }
    sum
}

fn report(name: &str, scene: &str, theta: f64, softening: f64) -> Result<(), Error> {
    let rules = format!("run.dt = 1e-9\ngravity = {{ theta = {theta}, softening = {softening} }}");
    let mut simulation = start(&format!("{rules}\n{scene}"), 1)?;
    let (bodies, accelerations) = (simulation.snapshot(), simulation.accelerations()?);
    let squares = (0..bodies.len()).step_by(bodies.len() / SAMPLES).map(|row| {
        let exact = direct_sum(&bodies, row, softening);
        let miss: f64 = exact.iter().zip(accelerations[row]).map(|(a, b)| (a - b) * (a - b)).sum();
        miss / exact.iter().map(|a| a * a).sum::<f64>()
    });
    let mut squares: Vec<f64> = squares.collect();
    squares.sort_unstable_by(f64::total_cmp);
    println!(
        "{name:17} theta {theta:<4} softening {softening:<5} RMS {:.1e}   99% under {:.1e} {:7.2} ms/step",
        (squares.iter().sum::<f64>() / squares.len() as f64).sqrt(),
        squares[squares.len() * 99 / 100].sqrt(),
        1e3 * best_step(&mut simulation, 4)?,
    );
    Ok(())
}

pub fn run() -> Result<(), Error> {
    for (name, scene) in scenes() {
        for softening in [0.0, 0.02] {
            report(name, &scene, 0.75, softening)?;
        }
    }
    [0.3, 0.5, 1.0]
        .into_iter()
        .try_for_each(|theta| report("Plummer", &plummer(100_000), theta, 0.0))
}
