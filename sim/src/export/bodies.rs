//! Exports of bodies: one exact state, or a series of frames.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use reprise_formats::export::bodies::{self, ExtraColumns, FrameTable};
use reprise_formats::export::obj::{self, Obj};
use reprise_formats::export::restart::restart;
use reprise_formats::export::{Scene, xyz};
use reprise_formats::recording::FrameDecoder;
use reprise_formats::scenario::Rules;
use reprise_formats::snapshot::Snapshot;

use super::destination::{Destination, Stream};
use super::gsd::GsdExport;
use super::request::ExportFormat;
use super::selection::Selection;
use super::{Exporter, elements};
use crate::analysis::Unwrapper;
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
        let primary = elements::primary_in(self.export, Scene { bodies: &bodies, rules, names })?;
        selection.keep_bodies(&mut bodies);
        if let Some(mut unwrapper) = self.unwrapper()?
            && unwrapper.unwrap(&mut bodies, rules, self.observer)? == Progress::Interrupted
        {
            return Ok(Progress::Interrupted);
        }

        let scene = Scene { bodies: &bodies, rules, names };
        if self.format == ExportFormat::Gsd {
            let mut gsd = self.start_gsd(destination, 1, &rules.species)?;
            gsd.write(0, scene)?;
            return Ok(gsd.finish().map(|()| Progress::Reached)?);
        }
        if self.format == ExportFormat::Csv {
            let sink = self.sink(destination)?;
            elements::with_columns(self.export, primary.as_ref(), &bodies, |extra| {
                bodies::write_state(sink, scene, extra)
            })?;
            return Ok(Progress::Reached);
        }
        let (path, mut out) = (destination.path(), self.open(destination)?);
        match self.format {
            ExportFormat::Obj => {
                self.start_obj(&mut out, path, std::slice::from_ref(rules))?.scene("", scene)?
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
            _ => xyz::write_frame(&mut out, scene)?,
        }
        out.flush()?;
        Ok(Progress::Reached)
    }

    pub fn frames(&mut self, destination: Destination) -> Result<Progress, Error> {
        let reader = self.reader;
        let selection = Selection::new(self.export, reader)?;
        let (frames, names) = (selection.frames(reader), reader.names()?);
        let start = reader.frame_time(frames.start);
        let is_replayed = self.export.replays_frames() && !frames.is_empty();
        let mut replay =
            is_replayed.then(|| Replay::start(reader, start, self.machine)).transpose()?;
        if let Some(replay) = replay.as_mut().filter(|_| !self.export.primary.is_empty()) {
            // A primary that is missing from the first frame is a mistake. Later, it has gone.
            replay.seek(start)?;
            let simulation = replay.simulation();
            let (bodies, rules) = (&simulation.snapshot(), simulation.rules());
            elements::primary_in(self.export, Scene { bodies, rules, names })?;
        }
        let (mut rules_number, mut rules) = (None, reader.scenario()?.rules.clone());
        let mut writer = self.frame_writer(destination, frames.clone())?;
        let (mut decoder, mut bodies) = (FrameDecoder::default(), Snapshot::default());
        let (mut progress, mut unwrapper) = (Progress::Reached, self.unwrapper()?);
        let mut lacks_velocities = false;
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
            let all = Scene { bodies: &bodies, rules: &rules, names };
            let primary = elements::primary_in(self.export, all).ok().flatten();
            selection.keep_bodies(&mut bodies);
            if let Some(unwrapper) = &mut unwrapper
                && unwrapper.unwrap(&mut bodies, &rules, self.observer)? == Progress::Interrupted
            {
                progress = Progress::Interrupted;
                break;
            }
            lacks_velocities |= bodies.velocities.is_empty() && !bodies.is_empty();
            elements::with_columns(self.export, primary.as_ref(), &bodies, |extra| {
                writer.write(frame, Scene { bodies: &bodies, rules: &rules, names }, extra)
            })?;
        }
        writer.finish()?;
        if lacks_velocities && self.format == ExportFormat::Gsd {
            self.observer.warning(&Warning::VelocitiesNotRecorded);
        }
        Ok(progress)
    }

    fn frame_writer<'a>(
        &mut self,
        destination: Destination<'a>,
        frames: Range<usize>,
    ) -> Result<FrameWriter<'a>, Error> {
        let (reader, last_frame) = (self.reader, frames.clone().last());
        if self.format == ExportFormat::Gsd {
            // Species are only ever added, so the last rules have them all.
            let species = reader.rules_at(last_frame.unwrap_or(0))?.species;
            let count = frames.len().div_ceil(self.export.every);
            return Ok(FrameWriter::Gsd(self.start_gsd(destination, count, &species)?));
        }
        Ok(match (self.format, last_frame) {
            (ExportFormat::Xyz, _) => FrameWriter::Xyz(self.open(destination)?),
            (ExportFormat::Obj, Some(last)) => {
                let (path, out) = (destination.path(), self.open(destination)?);
                let mut frames = vec![last];
                if reader.scenario()?.inputs.iter().any(|input| input.action.changes_walls()) {
                    frames = (0..=last).collect();
                    frames.dedup_by_key(|frame| reader.rules_number_at(*frame));
                }
                let rules: Result<Vec<_>, _> =
                    frames.into_iter().map(|it| reader.rules_at(it)).collect();
                FrameWriter::Obj(self.start_obj(out, path, &rules?)?)
            }
            (ExportFormat::Obj, None) => FrameWriter::Obj(Obj::new(self.open(destination)?, None)?),
            _ => {
                let has_velocities = self.export.replays_frames()
                    || reader.segments()?.iter().any(|segment| segment.record.velocities);
                let (sink, extra) = (self.sink(destination)?, elements::names(self.export));
                FrameWriter::Csv(FrameTable::new(sink, reader.dimensions(), has_velocities, extra)?)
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
        rules: &[Rules],
    ) -> io::Result<Obj<W>> {
        let materials = path.map(|path| obj::write_materials(path, rules)).transpose()?;
        let (name, draft) = materials.flatten().unzip();
        self.drafts.extend(draft);
        Obj::new(out, name.as_deref())
    }
}

enum FrameWriter<'a> {
    Csv(FrameTable<'a, Stream<'a>>),
    Xyz(Stream<'a>),
    Gsd(GsdExport<'a>),
    Obj(Obj<Stream<'a>>),
}

impl FrameWriter<'_> {
    fn write(&mut self, frame: usize, scene: Scene, extra: Option<ExtraColumns>) -> io::Result<()> {
        match self {
            Self::Csv(table) => table.write(scene, extra),
            Self::Xyz(out) => xyz::write_frame(out, scene),
            Self::Gsd(gsd) => gsd.write(frame, scene),
            Self::Obj(obj) => obj.scene(&format!("frame{frame}_"), scene),
        }
    }

    fn finish(self) -> io::Result<()> {
        match self {
            Self::Csv(mut table) => table.flush(),
            Self::Xyz(mut out) => out.flush(),
            Self::Gsd(gsd) => gsd.finish(),
            Self::Obj(mut obj) => obj.flush(),
        }
    }
}
