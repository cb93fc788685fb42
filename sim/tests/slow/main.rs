//! Long tests: `cargo test --release --test slow`.

// The everyday tests use the rest of these.
#[allow(dead_code)]
#[path = "../reference/mod.rs"]
mod reference;
#[allow(dead_code)]
#[path = "../support/mod.rs"]
mod support;

mod collisions;
mod gravity;
mod hybrid;
mod life;
mod scenes;
mod starters;
