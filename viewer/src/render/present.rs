//! From what was rendered, through its effect, to the window or to pixels in memory.

use macroquad::math::{DVec2, Vec4};
use macroquad::miniquad::{PassAction, window};
use reprise_formats::scenario::view::Effect;

use super::gl::{self, Gl};
use super::programs::Uniforms;
use super::resources::Framebuffer;
use super::{Rendered, Renderer};
use crate::error::{Error, Result};
use crate::scene::camera::Viewport;

/// Bloom is blurred at this height, so that it looks the same at any size.
const BLOOM_HEIGHT: u32 = 240;

/// The variants of effect.glsl that follow those of [`Effect`].
const BRIGHT_PASS: usize = 6;
const GAUSSIAN: usize = 7;

impl Renderer {
    /// Puts what was rendered into the window.
    pub fn present(&mut self, pixels_per_point: f64) {
        for rendered in self.rendered.clone() {
            let Viewport { corner, size } = rendered.viewport;
            let [corner, size] =
                [corner, size].map(|it| (it * pixels_per_point).round().as_ivec2());
            let bottom = window::screen_size().1 as i32 - corner.y - size.y;
            gl::with_context(|gl| {
                self.apply_effect(gl, rendered, None, [corner.x, bottom, size.x, size.y])
            });
        }
    }

    /// The size in points of all that was rendered.
    pub fn size(&self) -> DVec2 {
        let ends = self.rendered.first().zip(self.rendered.last());
        ends.map_or(DVec2::ONE, |(left, right)| {
            right.viewport.corner + right.viewport.size - left.viewport.corner
        })
    }

    /// What was rendered, as rows of red, green and blue from the top.
    pub fn pixels(&mut self, size: [u32; 2]) -> Result<Vec<u8>> {
        gl::with_context(|gl| {
            let largest = gl::largest_side(gl);
            if size[0].max(size[1]) > largest {
                return Err(Error::Message(format!(
                    "this display renders at most {largest} pixels a side"
                )));
            }
            let framebuffer = self.capture.sized(gl, size);
            gl.begin_pass(Some(framebuffer.pass), PassAction::clear_color(0.3, 0.3, 0.3, 1.0));
            gl.end_render_pass();
            let scale = f64::from(size[0]) / self.size().x;
            for rendered in self.rendered.clone() {
                let left = rendered.viewport.corner.x - self.rendered[0].viewport.corner.x;
                let [left, right] =
                    [left, left + rendered.viewport.size.x].map(|x| (x * scale).round() as i32);
                self.apply_effect(
                    gl,
                    rendered,
                    Some(framebuffer),
                    [left, 0, right - left, size[1] as i32],
                );
            }
            let mut pixels = vec![0; 4 * size[0] as usize * size[1] as usize];
            gl.texture_read_pixels(framebuffer.color, &mut pixels);
            let rows = pixels.chunks(4 * size[0] as usize).rev();
            Ok(rows
                .flat_map(|row| row.chunks(4))
                .flat_map(|pixel| [pixel[0], pixel[1], pixel[2]])
                .collect())
        })
    }

    /// Without a framebuffer, it draws into the window.
    fn apply_effect(
        &mut self,
        gl: Gl,
        Rendered { framebuffer: scene, uniforms, effect, .. }: Rendered,
        onto: Option<Framebuffer>,
        [x, y, width, height]: [i32; 4],
    ) {
        let mut textures = vec![scene.color];
        if effect == Effect::Bloom {
            let size =
                [(BLOOM_HEIGHT * scene.size[0] / scene.size[1]).clamp(1, 4096), BLOOM_HEIGHT];
            let [a, b] = self.bloom.each_mut().map(|target| target.sized(gl, size));
            for (from, to, variant, direction) in [
                (scene, a, BRIGHT_PASS, Vec4::ZERO),
                (a, b, GAUSSIAN, Vec4::X),
                (b, a, GAUSSIAN, Vec4::Y),
            ] {
                gl.begin_pass(Some(to.pass), PassAction::Nothing);
                let uniforms = Uniforms { mode: direction, ..uniforms };
                self.quad.draw(gl, self.programs.effects[variant], uniforms, None, &[from.color]);
                gl.end_render_pass();
            }
            textures.push(a.color);
        }
        gl.begin_pass(onto.map(|framebuffer| framebuffer.pass), PassAction::Nothing);
        gl.apply_viewport(x, y, width, height);
        self.quad.draw(gl, self.programs.effects[effect as usize], uniforms, None, &textures);
        gl.end_render_pass();
    }
}
