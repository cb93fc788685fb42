//! The size of recordings, and the time and memory to write and read them.
//!
//!     cargo bench --bench recording

#[path = "support/memory.rs"]
mod memory;

use std::path::Path;
use std::time::Instant;

use reprise_sim::{Error, Machine, Recording, Scenario, Simulation};

fn life(settings: &[&str]) -> Result<Scenario, Error> {
    let settings: Vec<String> = settings.iter().map(|&setting| setting.into()).collect();
    Ok(Scenario::parse_with(include_str!("life.toml"), &settings)?)
}

fn gas(duration: f64) -> Result<Scenario, Error> {
    Ok(Scenario::parse(&format!(
        "run.duration = {duration}\nrecord.interval = 1\ncollisions = {{}}
         boundary = {{ size = 38.22, walls = 'periodic' }}
         group = [{{ count = 32000, radius = 0.5, temperature = 1 }}]"
    ))?)
}

fn timed<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<(T, f64), Error> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

fn bytes(path: &Path) -> f64 {
    path.metadata().map_or(f64::NAN, |file| file.len() as f64)
}

fn main() -> Result<(), Error> {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let (path, machine) = (folder.path().join("run.bin"), Machine::new(Some(1))?);
    let record = |scenario: &Scenario| timed(|| Recording::create(&path, scenario, &machine));

    // First, because it reads the peak memory of the process.
    for duration in [3.0, 30.0] {
        record(&gas(duration)?)?;
        println!(
            "gas to t = {duration}: peak {:.1} MB",
            memory::peak_bytes().unwrap_or(f64::NAN) / 1e6
        );
    }
    let (mut recorded, mut bare, mut with_events) = (Vec::new(), Vec::new(), (0.0, 0));
    for _ in 0..3 {
        let (recording, seconds) = record(&gas(20.0)?)?;
        with_events = (bytes(&path), recording.events().count());
        recorded.push(seconds);
        bare.push(timed(|| Simulation::new(&gas(20.0)?, &machine)?.advance(20.0))?.1);
    }
    let mut silent = gas(20.0)?;
    silent.record.events = reprise_formats::snapshot::EventKinds::NONE;
    record(&silent)?;
    let [recorded, bare] =
        [recorded, bare].map(|all| all.into_iter().min_by(f64::total_cmp).unwrap_or(f64::NAN));
    let each = (with_events.0 - bytes(&path)) / with_events.1 as f64;
    println!(
        "every event: {:.0}% more time, {each:.1} bytes an event",
        100.0 * (recorded / bare - 1.0)
    );

    let every_step = "record.interval=0.02";
    record(&life(&["group.0.count=20000", "life.radius=0.08947", "run.duration=10", every_step])?)?;
    println!(
        "20,000 life particles, 500 steps: {:.2} bytes a particle a frame",
        bytes(&path) / 20_000.0 / 501.0
    );

    let (recording, _) = record(&life(&["run.duration=1.4", every_step])?)?;
    let cold = |frame| timed(|| Recording::open(&path)?.frame(frame)).map(|(_, seconds)| seconds);
    let slowest = (0..recording.frame_count())
        .map(cold)
        .collect::<Result<Vec<f64>, _>>()?
        .into_iter()
        .max_by(f64::total_cmp);
    println!(
        "opening and reading any frame of 100,000 bodies: at most {:.1} ms",
        1e3 * slowest.unwrap_or(f64::NAN)
    );

    for frames in [1e3, 1e6] {
        record(&Scenario::parse(&format!(
            "run.duration = {frames}\nrecord.interval = 1\n[[body]]"
        ))?)?;
        println!("opening {frames} frames: {:.2} ms", 1e3 * timed(|| Recording::open(&path))?.1);
    }
    Ok(())
}
