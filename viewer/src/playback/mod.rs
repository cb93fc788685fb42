//! Where frames come from. All that decodes or simulates runs on worker threads.

mod blend;
mod cache;
pub mod decoder;
pub mod event_search;
mod exact;
pub mod revision;
pub mod source;
pub mod timeline;
