//! What only the web page has: its calls to and from JavaScript, and tasks in place of threads.

// A module imports only those above it.
pub mod script;

pub mod tasks;

pub mod blobs;
pub mod messages;
