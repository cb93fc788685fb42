//! Buffers and render targets that grow to what is asked of them.

use macroquad::miniquad::{
    BufferId, BufferSource, BufferType, BufferUsage, FilterMode, RenderPass, TextureFormat,
    TextureId, TextureParams,
};

use super::gl::Gl;

/// A vertex buffer that is filled again for each draw.
#[derive(Default)]
pub struct StreamBuffer {
    buffer: Option<(BufferId, usize)>,
}

impl StreamBuffer {
    pub fn fill<T>(&mut self, gl: Gl, items: &[T]) -> BufferId {
        if let Some((small, _)) = self.buffer.take_if(|(_, bytes)| *bytes < size_of_val(items)) {
            gl.delete_buffer(small);
        }
        let (buffer, _) = *self.buffer.get_or_insert_with(|| {
            let count = items.len() + items.len() / 4 + 64;
            let source = BufferSource::empty::<T>(count);
            (
                gl.new_buffer(BufferType::VertexBuffer, BufferUsage::Stream, source),
                count * size_of::<T>(),
            )
        });
        gl.buffer_update(buffer, BufferSource::slice(items));
        buffer
    }
}

pub fn fixed_buffer<T>(gl: Gl, kind: BufferType, items: &[T]) -> BufferId {
    gl.new_buffer(kind, BufferUsage::Immutable, BufferSource::slice(items))
}

#[derive(Clone, Copy)]
pub struct Framebuffer {
    pub pass: RenderPass,
    pub color: TextureId,
    pub depth: TextureId,
    pub size: [u32; 2],
}

/// A framebuffer of the size that was last asked for.
#[derive(Default)]
pub struct RenderTarget(Option<Framebuffer>);

impl RenderTarget {
    pub fn sized(&mut self, gl: Gl, size: [u32; 2]) -> Framebuffer {
        if let Some(old) = self.0.take_if(|framebuffer| framebuffer.size != size) {
            gl.delete_render_pass(old.pass);
        }
        *self.0.get_or_insert_with(|| {
            let mut texture = |format, filter| {
                let [width, height] = size;
                let plain = TextureParams::default();
                gl.new_render_texture(TextureParams {
                    width,
                    height,
                    format,
                    min_filter: filter,
                    mag_filter: filter,
                    ..plain
                })
            };
            let color = texture(TextureFormat::RGBA8, FilterMode::Linear);
            let depth = texture(TextureFormat::Depth32, FilterMode::Nearest);
            Framebuffer { pass: gl.new_render_pass(color, Some(depth)), color, depth, size }
        })
    }
}
