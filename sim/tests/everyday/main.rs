//! The tests to run after every change.

#[path = "../reference/mod.rs"]
mod reference;
#[path = "../support/mod.rs"]
mod support;

mod agreement;
mod analysis;
mod broad_phase;
mod collisions;
mod domains;
mod embedding;
mod event_text;
mod files;
mod gravity;
mod growth;
mod heat;
mod inputs;
mod library;
mod life;
mod local_inputs;
mod pair_forces;
mod plots;
mod recording;
mod respawn;
mod rest;
mod restart;
mod self_check;
mod setup;
mod sleep;
mod takes;
mod walls;
