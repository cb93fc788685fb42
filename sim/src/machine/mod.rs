//! How a run uses the computer. Nothing here changes a result.

#[cfg(feature = "gpu")]
pub(crate) mod adapter;
mod cancellation;
mod threads;
mod tuning;

use std::sync::{Arc, OnceLock};

use fearless_simd::Level;

pub use cancellation::Cancellation;
use threads::Threads;
pub use tuning::{BroadPhaseMethod, DomainCounts, Tuning};

use crate::error::Error;
use crate::warning::Warning;

/// Bodies in one task of a parallel loop: enough work to be worth waking a thread for.
pub(crate) const BODIES_PER_TASK: usize = 2048;

/// The vector instructions to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "options", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum SimdLevel {
    /// The widest that the CPU has.
    #[default]
    Auto,
    /// Those that every CPU of this architecture has.
    Baseline,
    /// x86-64 with AVX2 and FMA.
    Avx2,
    /// x86-64 with AVX-512, from Ice Lake and Zen 4 on.
    Avx512,
}

/// The neighbour search for particle life.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "options", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Neighbors {
    /// A k-d tree over tiles of nearby particles.
    #[default]
    Kdtree,
    /// A grid of cells.
    Grid,
}

/// Where life forces are computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "options", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Device {
    /// On the CPU.
    #[default]
    Cpu,
    /// On a GPU.
    Gpu,
}

/// The GPU of a [`Machine`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuInfo {
    /// The card, and the graphics API through which it is used.
    pub name: String,
    /// The most bodies that its buffers can address. Its memory may hold fewer.
    pub max_bodies: usize,
    is_software: bool,
}

impl GpuInfo {
    /// What the user should know before a run on it.
    pub fn warning(&self) -> Option<Warning> {
        self.is_software.then(|| Warning::SoftwareGpu { name: self.name.clone() })
    }
}

#[cfg(not(feature = "gpu"))]
pub(crate) fn no_gpu_support() -> Error {
    let message = "this build has no GPU support; run on the CPU, or build with the `gpu` feature";
    Error::Machine(message.to_owned())
}

/// The threads, instructions and devices that simulations run on. Clones share their threads.
#[derive(Clone, Debug)]
pub struct Machine {
    threads: Arc<Threads>,
    pub(crate) cancellation: Option<Cancellation>,
    pub(crate) level: Level,
    pub(crate) neighbors: Neighbors,
    pub(crate) device: Device,
    pub(crate) tuning: Tuning,
    /// A position in the driver's list. Without it, the GPU that should be fastest.
    #[cfg(feature = "gpu")]
    pub(crate) gpu_number: Option<usize>,
}

impl Machine {
    /// A machine with this many threads, or with one for each core.
    pub fn new(threads: Option<usize>) -> Result<Self, Error> {
        Threads::start(threads).map(Self::of)
    }

    /// For a program that makes many short calls: small scenes run on the calling thread, whose own
    /// use of rayon is serial from then on.
    #[doc(hidden)]
    pub fn on_demand(threads: Option<usize>) -> Self {
        Self::of(Threads::OnDemand { count: threads, pool: OnceLock::new() })
    }

    fn of(threads: Threads) -> Self {
        Self {
            threads: Arc::new(threads),
            cancellation: None,
            level: Level::new(),
            neighbors: Neighbors::default(),
            device: Device::default(),
            tuning: Tuning::default(),
            #[cfg(feature = "gpu")]
            gpu_number: None,
        }
    }

    /// Fails if the CPU lacks these instructions.
    pub fn with_simd(self, simd: SimdLevel) -> Result<Self, Error> {
        let level = match simd {
            SimdLevel::Auto => Some(Level::new()),
            SimdLevel::Baseline => Some(Level::baseline()),
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Avx2 => Level::new().as_avx2().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Avx512 => Level::new().as_avx512().map(Level::Avx512),
            #[cfg(not(target_arch = "x86_64"))]
            SimdLevel::Avx2 | SimdLevel::Avx512 => None,
        };
        let name = format!("{simd:?}").to_lowercase();
        let level = level.ok_or_else(|| Error::Machine(format!("this CPU has no {name}")))?;
        Ok(Self { level, ..self })
    }

    /// Chooses the neighbour search.
    #[must_use]
    pub fn with_neighbors(self, neighbors: Neighbors) -> Self {
        Self { neighbors, ..self }
    }

    /// Chooses where life forces are computed.
    #[must_use]
    pub fn with_device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_tuning(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_cancellation(self, cancellation: Cancellation) -> Self {
        Self { cancellation: Some(cancellation), ..self }
    }

    pub(crate) fn check_cancellation(&self) -> Result<(), Error> {
        self.cancellation.as_ref().map_or(Ok(()), Cancellation::check)
    }

    /// Computes life forces on the GPU that has this number, from 0, or this in its name. If there
    /// is none or several, the error lists them all.
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
    pub fn with_gpu(self, choice: &str) -> Result<Self, Error> {
        #[cfg(feature = "gpu")]
        return Ok(Self { device: Device::Gpu, gpu_number: Some(adapter::find(choice)?), ..self });
        #[cfg(not(feature = "gpu"))]
        Err(no_gpu_support())
    }

    /// The GPU that computes life forces, if one was asked for and there is one.
    pub fn gpu(&self) -> Option<GpuInfo> {
        match self.device {
            #[cfg(feature = "gpu")]
            Device::Gpu => adapter::open(self.gpu_number).ok().as_ref().map(adapter::describe),
            _ => None,
        }
    }

    /// The same instructions and devices, with threads of its own.
    #[cfg(feature = "cli")]
    pub(crate) fn with_threads(&self, threads: usize) -> Result<Self, Error> {
        Ok(Self { threads: Arc::new(Threads::start(Some(threads))?), ..self.clone() })
    }

    /// Runs `work` so that its parallel loops use this machine's threads.
    #[doc(hidden)]
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.install_for(usize::MAX, work)
    }

    /// Like [`Self::install`], for what may be a short call on a scene of this many bodies.
    pub(crate) fn install_for<T: Send>(&self, bodies: usize, work: impl FnOnce() -> T + Send) -> T {
        self.threads.install(bodies, work)
    }
}
