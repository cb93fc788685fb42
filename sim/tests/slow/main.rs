//! Long tests: `cargo test --release --test slow`.

#[path = "../reference/mod.rs"]
mod reference;
// The everyday tests use the rest of it.
#[allow(dead_code)]
#[path = "../support/mod.rs"]
mod support;

mod collisions;
mod gravity;
mod hybrid;
mod life;
mod scenes;
mod starters;
