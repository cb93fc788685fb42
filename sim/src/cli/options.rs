//! Command-line options that `sim` and `viewer` share.

use clap::Args;

use crate::error::Error;
use crate::machine::{Device, Machine, Neighbors, SimdLevel};

#[derive(Args)]
#[command(next_help_heading = "Machine (none of these changes the output)")]
pub struct MachineOptions {
    /// Threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub threads: Option<u16>,
    /// Vector instructions
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    simd: SimdLevel,
    /// How particle life finds neighbours
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    neighbors: Neighbors,
    /// Where particle life's forces are computed
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    device: Device,
}

impl MachineOptions {
    pub fn build(&self) -> Result<Machine, Error> {
        self.with_threads(self.threads.map(usize::from))
    }

    pub fn with_threads(&self, threads: Option<usize>) -> Result<Machine, Error> {
        let machine = Machine::new(threads)?.with_simd(self.simd)?;
        Ok(machine.with_neighbors(self.neighbors).with_device(self.device))
    }
}

/// A time in a recording.
#[derive(Clone, Copy)]
pub enum Instant {
    At(f64),
    End,
}

impl Instant {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.eq_ignore_ascii_case("end") { Ok(Self::End) } else { time(text).map(Self::At) }
    }

    /// The time in a recording that ends at `end_time`.
    pub fn of(self, end_time: f64) -> f64 {
        match self {
            Self::At(time) => time,
            Self::End => end_time,
        }
    }
}

pub fn time(text: &str) -> Result<f64, String> {
    let time = text.parse::<f64>().ok().filter(|time| time.is_finite() && *time >= 0.0);
    time.ok_or_else(|| "a time is a number that is not negative, such as 2.5".into())
}
