//! Where an export goes.

use std::io::{BufWriter, Write};
use std::path::Path;

use reprise_formats::platform::File;
use reprise_formats::recording::is_recording;

use crate::error::Error;

pub(super) type Stream<'a> = BufWriter<Box<dyn Write + Send + 'a>>;

pub(crate) enum Destination<'a> {
    File(&'a Path),
    Writer(Box<dyn Write + Send + 'a>),
}

impl<'a> Destination<'a> {
    pub(super) fn path(&self) -> Option<&'a Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// This empties a file, so call it only once the export is known to be valid.
    pub(super) fn open(self) -> Result<Stream<'a>, Error> {
        let writer = match self {
            Self::Writer(writer) => writer,
            Self::File(path) if is_recording(path) => {
                let path = path.display();
                return Err(Error::Refused(format!(
                    "{path} is a recording; export to another file"
                )));
            }
            Self::File(path) => Box::new(File::create(path).map_err(Error::in_file(path))?),
        };
        Ok(BufWriter::with_capacity(1 << 16, writer))
    }
}
