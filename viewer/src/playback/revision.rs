//! A recording as it was when last read.

use reprise_formats::recording::Reader;

/// A recording as a part of a worker's question, which changes when the file grows.
#[derive(Clone)]
pub struct RecordingRevision(pub Reader);

impl PartialEq for RecordingRevision {
    fn eq(&self, other: &Self) -> bool {
        self.0.byte_count() == other.0.byte_count()
    }
}
