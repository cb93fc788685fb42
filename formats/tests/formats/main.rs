//! The tests of what is on disk.

mod import;
mod overrides;
mod scenario;
