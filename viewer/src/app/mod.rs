//! The program: its arguments or its page, its window, and the loop that draws each frame.

#[cfg(not(target_family = "wasm"))]
mod desktop;
mod egui_window;
mod file_jobs;
mod filming;
mod main_loop;
mod navigation;
pub mod opening;
#[cfg(target_family = "wasm")]
pub mod page;
pub mod player;

#[cfg(not(target_family = "wasm"))]
pub use desktop::{Arguments, main};
