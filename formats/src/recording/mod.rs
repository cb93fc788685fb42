//! Recordings: one self-contained file for a run. docs/format.md gives the bytes.

// A module imports only those above it.
mod error;

mod pack;

mod v1;

pub mod container;

mod catalog;

mod checkpoints;
mod events;
mod frames;
mod rules;

mod reader;

mod output;

mod writer;

mod recorder;

pub use error::{Problem, RecordingError, Remains};
pub use output::{Output, WriteLock, check_not_input, is_recording};
pub use reader::{FrameDecoder, Reader, SavedCheckpoint};
pub use recorder::Recorder;
