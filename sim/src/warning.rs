//! What users should know of a run or a recording, but is no reason to stop.

use std::fmt;
use std::path::{Path, PathBuf};

use reprise_formats::export::report::PercentG;
use reprise_formats::scenario::{Action, FileWarning, Group, Scenario};
use reprise_formats::snapshot::BodyId;

/// Those that promise one format. Others, such as `txt`, `dat` and `out`, promise none.
const KNOWN_EXTENSIONS: &str = "csv xyz extxyz gsd obj toml jsonl json tsv xml yaml xlsx xls ods \
    npy npz h5 hdf5 hdf h5md nc mat fits parquet feather arrow pkl pickle sqlite \
    dcd xtc trr gro pdb cif traj lammpstrj dump vtk vtu vtp ply stl glb gltf fbx usd usdz abc blend \
    png jpg svg pdf gif mp4 webm gz bz2 xz zst zip";

/// Something that did not go as the user may expect. `Display` gives a sentence for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// An input could not be applied when its time came, and changed nothing.
    #[non_exhaustive]
    InputRefused {
        /// Its position among all the inputs of the run.
        number: u32,
        /// When it was due.
        time: f64,
        /// Why it was refused.
        reason: String,
    },
    /// The run's checks on itself found a reason not to trust it. Each concern is reported once.
    #[non_exhaustive]
    Suspect {
        /// Which check it was.
        concern: Concern,
        /// When it was found.
        time: f64,
        /// The bodies that show it, where some do.
        bodies: Vec<BodyId>,
        /// What was found, and what to change.
        reason: String,
    },
    /// A file of bodies holds something that the scene does not use, or may mean something else.
    #[non_exhaustive]
    BodyFile {
        /// The file, and what was found.
        reason: String,
    },
    /// A file of bodies has a cell, and the scene has another boundary or none.
    #[non_exhaustive]
    UnusedCell {
        /// The file, and the size of its cell.
        reason: String,
    },
    /// A part of a recording cannot be read, and was passed over.
    #[non_exhaustive]
    Damaged {
        /// The file, the record and its offset.
        reason: String,
    },
    /// A recording that is resumed has damage that does not keep the run from going on.
    #[non_exhaustive]
    ResumedDamaged {
        /// The file, the first damaged record and its offset.
        reason: String,
        /// How many records are damaged.
        count: usize,
    },
    /// The frames that are still to be recorded will take over a gigabyte.
    #[non_exhaustive]
    HugeFrames {
        /// An estimate.
        bytes: f64,
    },
    /// The checkpoints that `record.checkpoint_interval` asks for will take over a gigabyte.
    #[non_exhaustive]
    HugeCheckpoints {
        /// An estimate.
        bytes: f64,
    },
    /// At their rate so far, the recorded events will take over a gigabyte.
    #[non_exhaustive]
    HugeEventLog {
        /// An estimate.
        bytes: f64,
    },
    /// The GPU is a program that runs on the CPU, and far slower than the CPU's own code.
    #[non_exhaustive]
    SoftwareGpu {
        /// The adapter.
        name: String,
    },
    /// An export of events lacks those that `record.events` left out. An exact one has them.
    EventsNotRecorded,
    /// Frames went into GSD without their velocities, which its readers then take to be zero. An
    /// exact export has them.
    VelocitiesNotRecorded,
    /// The extension of an output names another format than the one that it gets.
    #[non_exhaustive]
    MisleadingExtension {
        /// The output.
        path: PathBuf,
        /// What it holds.
        content: &'static str,
    },
    /// The force on walls is left out wherever a body sleeps, since a sleeper passes on no weight.
    SleepersNotWeighed,
    /// An exported scenario lacks some later inputs, which could not be applied from its start on.
    #[non_exhaustive]
    InputsLeftOut {
        /// How many.
        count: usize,
    },
}

/// A reason not to trust a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Concern {
    /// Kinetic, potential and dissipated energy together have changed by over 1%.
    EnergyDrift,
    /// `run.dt` is too long for a close encounter.
    LongStep,
    /// The rest speed adds energy to many contacts that are in no pile.
    RestRules,
    /// The run advances so slowly that it will hardly end.
    Crawl,
    /// A body touches two opposite walls, and loses its motion between them.
    Wedged,
    /// The heaviest body of a gravitating system has left through a wall.
    HeaviestRemoved,
    /// A body could not respawn.
    NoRespawn,
    /// An input repeats more often than `run.dt`, and only one repeat in each step is applied.
    DroppedRepeats,
    /// A species' mass, radius or density was set, which changes none of its present bodies.
    BodiesUnchanged,
    /// The integrator `hybrid` takes most steps with `adaptive` for all bodies.
    SlowHybrid,
    /// A wall has a temperature, so its restitution and friction have no effect.
    ThermalWall,
}

impl Warning {
    /// Whether it is about a file that the scenario names, and so the same for all its runs.
    #[doc(hidden)]
    pub fn is_about_file(&self) -> bool {
        matches!(self, Self::BodyFile { .. } | Self::UnusedCell { .. })
    }

    fn of_file(warning: FileWarning) -> Self {
        match warning {
            FileWarning::UnusedCell(reason) => Self::UnusedCell { reason },
            FileWarning::Other(reason) => Self::BodyFile { reason },
        }
    }

    /// Those about the files of bodies that were read for a scenario.
    pub(crate) fn of_files(scenario: &Scenario) -> impl Iterator<Item = Self> + use<> {
        scenario.file_warnings().into_iter().map(Self::of_file)
    }

    /// Those about the file of bodies that an input spawns in a run of this scenario.
    pub(crate) fn of_action(
        action: &Action,
        scenario: &Scenario,
    ) -> impl Iterator<Item = Self> + use<> {
        let of_group = |group: &Group| group.file_warnings(&scenario.rules, scenario.dimensions);
        action.group().map(of_group).into_iter().flatten().map(Self::of_file)
    }

    /// For an output that holds `content`, if its extension is that of a known format.
    pub(crate) fn of_extension(path: &Path, content: &'static str) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        (KNOWN_EXTENSIONS.split(' ').any(|known| known == extension))
            .then(|| Self::MisleadingExtension { path: path.to_owned(), content })
    }

    pub(crate) fn suspect(
        concern: Concern,
        time: f64,
        bodies: impl IntoIterator<Item = BodyId>,
        reason: String,
    ) -> Self {
        Self::Suspect { concern, time, bodies: bodies.into_iter().collect(), reason }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::InputRefused { number, time, reason } => {
                write!(f, "input {number} at t = {time} did nothing: {reason}")
            }
            Self::Suspect { time, reason, .. } => write!(f, "at t = {}, {reason}", PercentG(*time)),
            Self::BodyFile { reason } | Self::UnusedCell { reason } | Self::Damaged { reason } => {
                f.write_str(reason)
            }
            Self::ResumedDamaged { reason, count } => write!(
                f,
                "{reason} (damaged records: {count}); the run goes on from its last sound \
                 checkpoint, and damage before that stays in the file"
            ),
            Self::HugeFrames { bytes } => write!(
                f,
                "the frames will take about {:.1} GB; a longer record.interval makes fewer",
                bytes / 1e9
            ),
            Self::HugeCheckpoints { bytes } => write!(
                f,
                "the checkpoints will take about {:.1} GB; a longer record.checkpoint_interval \
                 makes fewer",
                bytes / 1e9
            ),
            Self::HugeEventLog { bytes } => write!(
                f,
                "at the starting rate, the event log will be huge: about {:.1} GB; \
                 record.events = false leaves the events out",
                bytes / 1e9
            ),
            Self::SoftwareGpu { name } => write!(
                f,
                "the GPU, {name}, is emulated in software, and particle life takes 50 times \
                 as long on it or more; run on the CPU instead"
            ),
            Self::EventsNotRecorded => f.write_str("record.events left some kinds of event out"),
            Self::VelocitiesNotRecorded => f.write_str(
                "without record.velocities the frames have none, and readers of GSD take them to be 0",
            ),
            Self::MisleadingExtension { path, content } => write!(
                f,
                "{} gets {content}, which is not what its extension says; bodies can be exported as \
                 .csv, .xyz, .gsd, .obj and .toml",
                path.display()
            ),
            Self::SleepersNotWeighed => f.write_str(
                "a body that sleeps passes no weight on to the walls, so their cells are empty \
                 wherever one does; run it with collisions.sleep = false",
            ),
            Self::InputsLeftOut { count } => write!(
                f,
                "later inputs are left out ({count}), as they could do nothing: they name a body \
                 that is gone, add a species that exists, or no longer suit the rules"
            ),
        }
    }
}
