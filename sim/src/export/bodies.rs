//! Exports of bodies: one exact state, or a series of frames.

use std::io::{self, Write};
use std::path::Path;

use reprise_formats::export::bodies::{self, ExtraColumns};
use reprise_formats::export::obj::{self, Obj};
use reprise_formats::export::restart::restart;
use reprise_formats::export::table::Table;
use reprise_formats::export::{Scene, xyz};
use reprise_formats::recording::FrameDecoder;
use reprise_formats::scenario::Rules;
use reprise_formats::snapshot::Snapshot;

use super::Exporter;
use super::destination::{Destination, Stream};
use super::request::ExportFormat;
use super::selection::{Selection, ids_of};
use crate::analysis::Unwrapper;
use crate::analysis::elements::Primary;
use crate::error::Error;
use crate::observer::{Progress, ProgressOnly};
use crate::replay::Replay;
use crate::warning::Warning;

impl<'e> Exporter<'e> {
    pub fn state(&mut self, time: f64, destination: Destination) -> Result<Progress, Error> {
        let selection = Selection::new(self.export, self.reader)?;
        let mut replay = Replay::start(self.reader, time, self.machine)?;
        if replay.advance(time, &mut ProgressOnly(self.observer))? == Progress::Interrupted {
            return Ok(Progress::Interrupted);
        }
        let simulation = replay.simulation();
        let (mut bodies, rules, names) =
            (simulation.snapshot(), simulation.rules(), simulation.names());
        let primary = self.export.primary.as_ref().map(|name| {
            let row = ids_of(name, names)?.into_iter().find_map(|id| bodies.row_of(id));
            let absent = || format!("body {name} does not exist at t = {}", bodies.time);
            Primary::new(&bodies, row.ok_or_else(|| Error::Refused(absent()))?, rules)
        });
        let primary = primary.transpose()?;
        selection.keep_bodies(&mut bodies);
        if let Some(mut unwrapper) = self.unwrapper()?
            && unwrapper.unwrap(&mut bodies, rules, self.observer)? == Progress::Interrupted
        {
            return Ok(Progress::Interrupted);
        }

        let scene = Scene { bodies: &bodies, rules, names };
        let (path, mut out) = (destination.path(), self.open(destination)?);
        match self.format {
            ExportFormat::Xyz => xyz::write_frame(&mut out, scene)?,
            ExportFormat::Obj => {
                self.start_obj(&mut out, path, rules)?.spheres("", scene, &mut obj::balls(scene))?
            }
            ExportFormat::Toml => {
                let restart =
                    restart(simulation.scenario(), scene, &simulation.state_for_restart());
                if restart.inputs_left_out > 0 {
                    self.observer
                        .warning(&Warning::InputsLeftOut { count: restart.inputs_left_out });
                }
                write!(out, "{}", restart.scenario.to_toml())?;
            }
            _ => {
                let of_row = |row| Some(primary.as_ref()?.elements(&bodies, row)?.to_vec());
                let extra = ExtraColumns { columns: &Primary::COLUMNS, of_row: &of_row };
                bodies::write_state(&mut out, scene, primary.is_some().then_some(extra))?;
            }
        }
        out.flush()?;
        Ok(Progress::Reached)
    }

    pub fn frames(&mut self, destination: Destination) -> Result<Progress, Error> {
        let reader = self.reader;
        let selection = Selection::new(self.export, reader)?;
        let (frames, names) = (selection.frames(reader), reader.names()?);
        let start_replay = || Replay::start(reader, reader.frame_time(frames.start), self.machine);
        let mut replay =
            (self.export.is_exact && !frames.is_empty()).then(start_replay).transpose()?;
        let (mut rules_number, mut rules) = (None, reader.scenario()?.rules.clone());
        let mut writer = self.frame_writer(destination, frames.clone().last())?;
        let (mut decoder, mut bodies) = (FrameDecoder::default(), Snapshot::default());
        let (mut progress, mut unwrapper) = (Progress::Reached, self.unwrapper()?);
        for frame in frames.step_by(self.export.every) {
            if !self.observer.keep_going(reader.frame_time(frame)) {
                progress = Progress::Interrupted;
                break;
            }
            if let Some(replay) = &mut replay {
                let Some(stats) = self.damage.check(reader.stats(frame), self.observer) else {
                    continue;
                };
                replay.seek(stats.time)?;
                bodies = replay.simulation().snapshot();
            } else if let Err(error) = decoder.read(reader, frame, &mut bodies) {
                self.damage.add(&error, self.observer);
                continue;
            }
            let number = Some(reader.rules_number_at(frame));
            if rules_number != number {
                let Some(changed) = self.damage.check(reader.rules_at(frame), self.observer) else {
                    continue;
                };
                (rules_number, rules) = (number, changed);
            }
            selection.keep_bodies(&mut bodies);
            if let Some(unwrapper) = &mut unwrapper
                && unwrapper.unwrap(&mut bodies, &rules, self.observer)? == Progress::Interrupted
            {
                progress = Progress::Interrupted;
                break;
            }
            writer.write(frame, Scene { bodies: &bodies, rules: &rules, names })?;
        }
        writer.flush()?;
        Ok(progress)
    }

    fn frame_writer<'a>(
        &mut self,
        destination: Destination<'a>,
        last_frame: Option<usize>,
    ) -> Result<FrameWriter<'a>, Error> {
        let (reader, path, out) = (self.reader, destination.path(), self.open(destination)?);
        Ok(match (self.format, last_frame) {
            (ExportFormat::Xyz, _) => FrameWriter::Xyz(out),
            // Species are only ever added, so the last frame has them all.
            (ExportFormat::Obj, Some(last)) => {
                FrameWriter::Obj(self.start_obj(out, path, &reader.rules_at(last)?)?)
            }
            (ExportFormat::Obj, None) => FrameWriter::Obj(Obj::new(out, None)?),
            _ => {
                let has_velocities = self.export.is_exact || reader.scenario()?.record.velocities;
                let columns = bodies::frame_columns(reader.dimensions(), has_velocities);
                FrameWriter::Csv(Table::csv(out, &columns)?)
            }
        })
    }

    fn unwrapper(&self) -> Result<Option<Unwrapper<'e>>, Error> {
        let is_wanted = self.export.is_unwrapped && self.format != ExportFormat::Toml;
        is_wanted.then(|| Unwrapper::new(self.reader, self.machine)).transpose()
    }

    fn start_obj<W: Write>(
        &mut self,
        out: W,
        path: Option<&Path>,
        rules: &Rules,
    ) -> io::Result<Obj<W>> {
        let materials = path.map(|path| obj::write_materials(path, &rules.species)).transpose()?;
        let (name, draft) = materials.flatten().unzip();
        self.drafts.extend(draft);
        Obj::new(out, name.as_deref())
    }
}

enum FrameWriter<'a> {
    Csv(Table<Stream<'a>>),
    Xyz(Stream<'a>),
    Obj(Obj<Stream<'a>>),
}

impl FrameWriter<'_> {
    fn write(&mut self, frame: usize, scene: Scene) -> io::Result<()> {
        match self {
            Self::Csv(table) => bodies::write_frame(table, scene),
            Self::Xyz(out) => xyz::write_frame(out, scene),
            Self::Obj(obj) => obj.spheres(&format!("frame{frame}_"), scene, &mut obj::balls(scene)),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Csv(table) => table.flush(),
            Self::Xyz(out) => out.flush(),
            Self::Obj(obj) => obj.flush(),
        }
    }
}
