//! The viewer's only unsafe code: macroquad has no safe way to instanced drawing.
#![allow(unsafe_code)]

use macroquad::miniquad::{RenderingBackend, gl};

pub type Gl<'a> = &'a mut dyn RenderingBackend;

/// Calls `work` with macroquad's graphics context. `work` must not call macroquad.
pub fn with_context<T>(work: impl FnOnce(Gl) -> T) -> T {
    // SAFETY: macroquad asserts that this is the window's thread, and the borrow ends here.
    work(unsafe { macroquad::window::get_internal_gl() }.quad_context)
}

/// Draws with the depth test but no depth writes, which a miniquad pipeline cannot express.
pub fn without_depth_writes(context: Gl, draw: impl FnOnce(Gl)) {
    // SAFETY: a context is current, and miniquad keeps no copy of this state.
    unsafe { gl::glDepthMask(0) };
    draw(context);
    // SAFETY: as above.
    unsafe { gl::glDepthMask(1) };
}

/// The longest side that a picture can have.
pub fn largest_side(_: Gl) -> u32 {
    const MAX_TEXTURE_SIZE: u32 = 0x0D33;
    let mut side = 0;
    // SAFETY: a context is current, and this query writes one integer.
    unsafe { gl::glGetIntegerv(MAX_TEXTURE_SIZE, &raw mut side) };
    side as u32
}
