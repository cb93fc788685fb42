//! The program: its arguments, its window, and the loop that draws each frame.

mod arguments;
mod file_jobs;
mod headless;
mod launch;
mod main_loop;
mod player;
mod window;

pub use arguments::Arguments;
