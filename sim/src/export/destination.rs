//! Where an export goes.

use std::io::{BufWriter, Write};
use std::path::Path;

use reprise_formats::export::columns::Columns;
use reprise_formats::export::table::Sink;
use reprise_formats::platform::{Draft, File};
use reprise_formats::recording::is_recording;

use super::Exporter;
use super::request::ExportFormat;
use crate::error::Error;
use crate::observer::Progress;

pub(super) type Stream<'a> = BufWriter<Box<dyn Write + Send + 'a>>;

pub(crate) enum Destination<'a> {
    File(&'a Path),
    Writer(Box<dyn Write + Send + 'a>),
    /// For what would be CSV.
    Memory(&'a mut Columns),
}

impl<'a> Destination<'a> {
    pub(super) fn path(&self) -> Option<&'a Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

impl Exporter<'_> {
    /// A file is written as a draft, for [`Self::commit`].
    pub(super) fn open<'a>(&mut self, destination: Destination<'a>) -> Result<Stream<'a>, Error> {
        let writer = match destination {
            Destination::Writer(writer) => writer,
            Destination::File(path) => Box::new(self.draft(path)?),
            Destination::Memory(_) => {
                return Err(Error::Refused("that format needs a file".into()));
            }
        };
        Ok(BufWriter::with_capacity(1 << 16, writer))
    }

    /// Like [`Self::open`], for a table.
    pub(super) fn sink<'a>(
        &mut self,
        destination: Destination<'a>,
    ) -> Result<Sink<'a, Stream<'a>>, Error> {
        Ok(match (destination, self.format) {
            (Destination::Memory(columns), _) => Sink::Memory(columns),
            (other, ExportFormat::JsonLines) => Sink::JsonLines(self.open(other)?),
            (other, _) => Sink::Csv(self.open(other)?),
        })
    }

    pub(super) fn draft(&mut self, path: &Path) -> Result<File, Error> {
        if is_recording(path) {
            let path = path.display();
            return Err(Error::Refused(format!("{path} is a recording; export to another file")));
        }
        let draft = Draft::create(path)?;
        let file = draft.file().try_clone()?;
        self.drafts.push(draft);
        Ok(file)
    }

    /// Puts the files in place. Those of an interrupted export replace no earlier one.
    pub(super) fn commit(&mut self, progress: Progress) -> Result<(), Error> {
        if progress != Progress::Interrupted || !self.drafts.iter().any(Draft::has_earlier) {
            self.drafts.drain(..).try_for_each(|draft| draft.commit().map(drop))?;
        }
        Ok(())
    }
}
