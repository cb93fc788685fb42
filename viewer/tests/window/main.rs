//! The real window under Xvfb, driven with xdotool. `.ci/packages.txt` lists what they need.
//!
//!     cargo test --workspace --test window
#![allow(clippy::disallowed_methods, reason = "this thread draws no window")]

mod desktop;
mod editing;
mod films;
#[cfg(target_os = "linux")]
mod gallery;
mod live;
mod opening;
mod pictures;
mod playing;
mod takes;

/// A magenta ball that goes from the left of its box to the right wall, which it hits at t = 7.
const ROLL: &str = "
    dimensions = 2
    run.duration = 8
    record.interval = 1
    boundary.size = 10
    species = [{ name = 'ball', color = '#ff00ff' }]
    body = [{ name = 'ball', radius = 1, position = [-3, 0], velocity = [1, 0] }]
    view = { shading = 'flat', speed = 1, camera = { target = [0, 0], span = 12 } }";
