//! A step of a Plummer sphere, by the count of bodies and of threads.

use reprise_sim::Error;

use crate::{best_step, plummer, start};

pub fn run() -> Result<(), Error> {
    let scenes =
        [("direct", 4096, 40), ("tree", 10_000, 60), ("tree", 100_000, 20), ("tree", 1_000_000, 5)];
    for (method, count, steps) in scenes {
        let text = format!("run.dt = 0.01\ngravity.method = '{method}'\n{}", plummer(count));
        let one = best_step(&mut start(&text, 1)?, steps)?;
        let peak = crate::memory::peak_bytes().unwrap_or(f64::NAN) / count as f64;
        let two = best_step(&mut start(&text, 2)?, steps)?;
        println!(
            "{method:6} {count:7} bodies {:7.2} ms/step   two threads {:7.2} ms, {:.2} times   peak {peak:.0} bytes/body",
            1e3 * one,
            1e3 * two,
            one / two,
        );
    }
    Ok(())
}
