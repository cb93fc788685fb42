//! Command-line options that `sim` and `viewer` share.

use clap::Args;
use clap::builder::ArgPredicate;

use super::hints::describe_warning;
use super::usage::say;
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
    #[arg(default_value_if("gpu", ArgPredicate::IsPresent, "gpu"))]
    device: Device,
    /// The GPU to use, by its number from 0 or a part of its name; implies --device gpu
    #[arg(long, value_name = "CARD")]
    gpu: Option<String>,
}

impl MachineOptions {
    pub fn build(&self) -> Result<Machine, Error> {
        self.with_threads(self.threads.map(usize::from))
    }

    /// Names the GPU on standard error, if one is used.
    pub fn with_threads(&self, threads: Option<usize>) -> Result<Machine, Error> {
        let machine = Machine::new(threads)?.with_simd(self.simd)?;
        let machine = machine.with_neighbors(self.neighbors);
        let machine = match (&self.gpu, self.device) {
            (None, device) => machine.with_device(device),
            (Some(choice), Device::Gpu) => machine.with_gpu(choice)?,
            (Some(_), _) => return Err(Error::Machine("--gpu is for --device gpu".into())),
        };
        if let Some(gpu) = machine.gpu() {
            let (name, limit) = (&gpu.name, gpu.max_bodies);
            say(&format!("particle life runs on {name}, which holds at most {limit} bodies"));
            gpu.warning().iter().for_each(|it| say(&format!("warning: {}", describe_warning(it))));
        }
        Ok(machine)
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
