//! `sim export`.

use std::io::Write;
use std::path::PathBuf;

use crate::orbit::Elements;
use crate::replay::Replay;
use crate::{BodyId, Snapshot};
use reprise_formats::export::bodies::{self, ExtraColumns};
use reprise_formats::export::obj::{self, Obj};
use reprise_formats::export::restart::restart;
use reprise_formats::export::table::Table;
use reprise_formats::export::{Scene, in_3d, unwrap, xyz};
use reprise_formats::recording::{FrameDecoder, Reader};
use reprise_formats::scenario::Rules;

use crate::cli::commands::arguments::{Instant, MachineOptions, Selection, ids_of, open_whole};
use crate::cli::commands::stream::{Damage, Stream};
use crate::cli::commands::{Outcome, stream};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Csv,
    #[value(alias = "extxyz")]
    Xyz,
    Obj,
    /// A scenario that starts at --at
    Toml,
}

/// Write the stored frames, or the exact state at any time
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sim export run.bin --at 2.5 -o state.csv\n  sim export run.bin --every 10 -o frames.xyz"
)]
pub struct Export {
    /// The recording
    recording: PathBuf,
    /// The exact state at this time, which may be "end", instead of the frames
    #[arg(long, value_name = "T", value_parser = Instant::parse, conflicts_with_all = ["from", "to", "every"])]
    at: Option<Instant>,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The form to write [default: by extension, else csv]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    selection: Selection,
    /// Keep every Nth frame
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    every: u32,
    /// Replay, for exact positions and velocities in each frame
    #[arg(long)]
    exact: bool,
    /// Undo the wrapping at periodic walls
    #[arg(long)]
    unwrap: bool,
    /// Add orbital elements about this body to the CSV of --at
    #[arg(long, value_name = "PRIMARY", requires = "at")]
    elements: Option<String>,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Export {
    pub fn execute(self) -> Outcome {
        let reader = open_whole(&self.recording)?;
        let format = self
            .format
            .or_else(|| stream::by_extension(self.output.as_deref()))
            .unwrap_or(Format::Csv);
        if self.elements.is_some() && format != Format::Csv {
            return Err("--elements adds columns to CSV only".into());
        }
        match self.at {
            Some(at) => self.write_state(&reader, at.of(&reader), format),
            None if format == Format::Toml => Err("a scenario starts at one time; add --at".into()),
            None => self.write_frames(&reader, format),
        }
    }

    fn write_state(&self, reader: &Reader, time: f64, format: Format) -> Outcome {
        let ids = self.selection.bodies(reader)?;
        let simulation = Replay::at(reader, time, &self.machine.build()?)?.into_simulation();
        let (mut bodies, rules, names) =
            (simulation.snapshot(), simulation.rules(), simulation.names());
        let primary = self
            .elements
            .as_ref()
            .map(|name| Primary::find(name, Scene { bodies: &bodies, rules, names }))
            .transpose()?;
        self.prepare(&mut bodies, ids.as_deref(), rules, format);
        let scene = Scene { bodies: &bodies, rules, names };
        let mut out = stream::create(self.output.as_deref())?;
        match format {
            Format::Csv => {
                let of_row = |row| primary.as_ref()?.elements(&bodies, row);
                let extra = primary
                    .is_some()
                    .then_some(ExtraColumns { columns: &Primary::COLUMNS, of_row: &of_row });
                bodies::write_state(&mut out, scene, extra)?;
            }
            Format::Xyz => xyz::write_frame(&mut out, scene)?,
            Format::Obj => {
                self.start_obj(&mut out, rules)?.spheres("", scene, &mut obj::balls(scene))?
            }
            Format::Toml => {
                let restart = restart(simulation.scenario(), scene);
                if restart.inputs_left_out > 0 {
                    let count = restart.inputs_left_out;
                    stream::warn(format!(
                        "{count} later inputs are left out: they name by id a body that is not there"
                    ));
                }
                write!(out, "{}", restart.scenario.to_toml())?;
            }
        }
        Ok(out.flush()?)
    }

    fn write_frames(&self, reader: &Reader, format: Format) -> Outcome {
        let ((from, to), ids) = (self.selection.span(reader)?, self.selection.bodies(reader)?);
        let first = reader.frames_before(from);
        let end = reader.frame_at(to).map_or(0, |last| last + 1);
        let names = reader.names()?;
        let mut replay = match self.exact && first < end {
            true => Some(Replay::start(reader, reader.frame_time(first), &self.machine.build()?)?),
            false => None,
        };
        let mut rules = (None, reader.scenario()?.rules.clone());
        let out = stream::create(self.output.as_deref())?;
        let mut sink = match format {
            Format::Xyz => Sink::Xyz(out),
            // Species are only ever added, so the last frame has them all.
            Format::Obj if first < end => {
                Sink::Obj(self.start_obj(out, &reader.rules_at(end - 1)?)?)
            }
            Format::Obj => Sink::Obj(Obj::new(out, None)?),
            _ => {
                let has_velocities = self.exact || reader.scenario()?.record.velocities;
                Sink::Csv(Table::csv(
                    out,
                    &bodies::frame_columns(reader.dimensions(), has_velocities),
                )?)
            }
        };
        let (mut decoder, mut bodies, mut damage) =
            (FrameDecoder::default(), Snapshot::default(), Damage::default());
        for frame in (first..end).step_by(self.every as usize) {
            if let Some(replay) = &mut replay {
                let Some(stats) = damage.pass(reader.stats(frame)) else { continue };
                replay.seek(stats.time)?;
                bodies = replay.simulation().snapshot();
            } else if damage.pass(decoder.read(reader, frame, &mut bodies)).is_none() {
                continue;
            }
            let number = Some(reader.rules_number_at(frame));
            if rules.0 != number {
                let Some(changed) = damage.pass(reader.rules_at(frame)) else { continue };
                rules = (number, changed);
            }
            self.prepare(&mut bodies, ids.as_deref(), &rules.1, format);
            sink.write(frame, Scene { bodies: &bodies, rules: &rules.1, names })?;
        }
        sink.flush()?;
        damage.finish()
    }

    /// Applies `--body` and `--unwrap`.
    fn prepare(
        &self,
        bodies: &mut Snapshot,
        ids: Option<&[BodyId]>,
        rules: &Rules,
        format: Format,
    ) {
        if let Some(ids) = ids {
            let all = std::mem::take(bodies);
            bodies.reset(all.time, all.dimensions);
            ids.iter().filter_map(|&id| all.row_of(id)).for_each(|row| bodies.push_row(&all, row));
        }
        if self.unwrap && format != Format::Toml {
            unwrap(bodies, rules);
        }
    }

    fn start_obj<W: Write>(&self, out: W, rules: &Rules) -> Outcome<Obj<W>> {
        let materials = self
            .output
            .as_ref()
            .map(|path| obj::write_materials(path, &rules.species))
            .transpose()?;
        Ok(Obj::new(out, materials.flatten().as_deref())?)
    }
}

/// Where a series of frames goes.
enum Sink {
    Csv(Table<Stream>),
    Xyz(Stream),
    Obj(Obj<Stream>),
}

impl Sink {
    fn write(&mut self, frame: usize, scene: Scene) -> std::io::Result<()> {
        match self {
            Self::Csv(table) => bodies::write_frame(table, scene),
            Self::Xyz(out) => xyz::write_frame(out, scene),
            Self::Obj(obj) => obj.spheres(&format!("frame{frame}_"), scene, &mut obj::balls(scene)),
        }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        match self {
            Self::Csv(table) => table.flush(),
            Self::Xyz(out) => out.flush(),
            Self::Obj(obj) => obj.flush(),
        }
    }
}

/// The body that orbital elements are about.
struct Primary {
    body: Snapshot,
    g: f64,
}

impl Primary {
    const COLUMNS: [&str; 6] = ["a", "e", "inclination", "node", "periapsis", "anomaly"];

    fn find(name: &str, scene: Scene) -> Outcome<Self> {
        let gravity =
            scene.rules.gravity.as_ref().ok_or("--elements needs a run with [gravity]")?;
        if scene.bodies.dimensions == 4 {
            return Err("orbital elements exist in 2 and 3 dimensions only".into());
        }
        let row = ids_of(name, scene.names)?.into_iter().find_map(|id| scene.bodies.row_of(id));
        let row =
            row.ok_or_else(|| format!("body {name} does not exist at t = {}", scene.bodies.time))?;
        let mut body = Snapshot::default();
        body.reset(scene.bodies.time, scene.bodies.dimensions);
        body.push_row(scene.bodies, row);
        Ok(Self { body, g: gravity.g })
    }

    fn elements(&self, bodies: &Snapshot, row: usize) -> Option<Vec<f64>> {
        let relative =
            |of: &[f64], to: &[f64]| [0, 1, 2].map(|axis| in_3d(of)[axis] - in_3d(to)[axis]);
        // A fixed primary does not fall towards the body.
        let mass = self.body.masses[0] + if self.body.fixed[0] { 0.0 } else { bodies.masses[row] };
        let orbit = Elements::of(
            relative(bodies.position(row), self.body.position(0)),
            relative(bodies.velocity(row)?, self.body.velocity(0)?),
            self.g * mass,
        );
        (bodies.ids[row] != self.body.ids[0]).then(|| {
            vec![orbit.a, orbit.e, orbit.inclination, orbit.node, orbit.periapsis, orbit.anomaly]
        })
    }
}
