//! Drawing a picture: shadow map, scene, then effect. All bodies are one instanced draw.

mod gl;
pub mod instances;
pub mod layers;
mod programs;
mod resources;
mod setup;
mod static_geometry;
mod walls;

use gl::Gl;
use instances::{BallInstance, LineInstance, SceneSpace};
use layers::Layers;
use macroquad::math::{Vec3, Vec4};
use macroquad::miniquad::{
    BufferId, BufferType, PassAction, Pipeline, TextureId, UniformsSource, window,
};
use programs::{Programs, Uniforms};
use reprise_formats::scenario::view::{Effect, MeshMode, Shading};
use resources::{Framebuffer, RenderTarget, StreamBuffer, fixed_buffer};
use walls::WallTriangles;

use crate::error::{Error, Result};
use crate::scene::geometry::{Line, Mesh};
use crate::scene::scene_view::SceneView;

const SHADOW_SIDE: u32 = 2048;
/// Bloom is blurred at this height, so that it looks the same at any size.
const BLOOM_HEIGHT: u32 = 240;

/// The modes of ball.glsl.
#[derive(Clone, Copy, PartialEq)]
enum BallMode {
    Lit,
    Flat,
    Wire,
    Glow,
    Translucent,
}

/// The modes of effect.glsl that follow those of [`Effect`].
const BRIGHT_PASS: u8 = 6;
const GAUSSIAN: f32 = 7.0;

/// The mode of wall.glsl that fills a shadow map.
const WALL_SHADOW: u8 = 1;

/// What every draw needs.
struct Quad {
    corners: BufferId,
    indices: BufferId,
    /// Stands in for a texture that a shader does not read.
    blank: TextureId,
}

impl Quad {
    fn draw(
        &self,
        gl: Gl,
        pipeline: Pipeline,
        uniforms: Uniforms,
        instances: Option<(BufferId, usize)>,
        textures: &[TextureId],
    ) {
        let (buffer, count) = instances.unzip();
        if count == Some(0) {
            return;
        }
        let buffers: Vec<BufferId> = [self.corners].into_iter().chain(buffer).collect();
        let textures = [0, 1].map(|slot| textures.get(slot).copied().unwrap_or(self.blank));
        gl.apply_pipeline(&pipeline);
        gl.apply_bindings_from_slice(&buffers, self.indices, &textures);
        gl.apply_uniforms(UniformsSource::table(&uniforms));
        gl.draw(0, 6, count.unwrap_or(1) as i32);
    }
}

pub struct Renderer {
    programs: Programs,
    quad: Quad,
    balls: Vec<BallInstance>,
    ball_stream: StreamBuffer,
    translucent_stream: StreamBuffer,
    line_stream: StreamBuffer,
    walls: WallTriangles,
    shadow: RenderTarget,
    wall_shadow: RenderTarget,
    image: RenderTarget,
    bloom: [RenderTarget; 2],
    capture: RenderTarget,
    /// The last scene, and the uniforms that it was drawn with.
    rendered: Option<(Framebuffer, Uniforms)>,
}

impl Renderer {
    pub fn new() -> Result<Self> {
        gl::with_context(|gl| {
            let corners: [[f32; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
            Ok(Self {
                programs: Programs::new(gl)?,
                quad: Quad {
                    corners: fixed_buffer(gl, BufferType::VertexBuffer, &corners),
                    indices: fixed_buffer(gl, BufferType::IndexBuffer, &[0u16, 1, 2, 0, 2, 3]),
                    blank: gl.new_texture_from_rgba8(1, 1, &[255; 4]),
                },
                balls: Vec::new(),
                ball_stream: StreamBuffer::default(),
                translucent_stream: StreamBuffer::default(),
                line_stream: StreamBuffer::default(),
                walls: WallTriangles::default(),
                shadow: RenderTarget::default(),
                wall_shadow: RenderTarget::default(),
                image: RenderTarget::default(),
                bloom: Default::default(),
                capture: RenderTarget::default(),
                rendered: None,
            })
        })
    }

    /// Renders the camera's viewport off screen, with this many pixels to a point if possible.
    pub fn render(&mut self, scene: &SceneView, layers: &Layers, pixels_per_point: f64) {
        instances::bodies(scene, &layers.palette, &mut self.balls);
        gl::with_context(|gl| {
            let points = scene.camera.viewport.size;
            let density =
                pixels_per_point.min(f64::from(gl::largest_side(gl)) / points.max_element());
            let framebuffer = self.image.sized(
                gl,
                (points * density).round().as_uvec2().to_array().map(|side| side.max(1)),
            );
            let uniforms = setup::uniforms(scene, layers, density);
            self.draw_scene(gl, framebuffer, uniforms, scene, layers);
            self.rendered = Some((framebuffer, uniforms));
        });
    }

    /// Puts what was rendered into the window.
    pub fn present(&mut self, scene: &SceneView, pixels_per_point: f64) {
        let viewport = scene.camera.viewport;
        let [corner, size] = [viewport.corner, viewport.size]
            .map(|points| (points * pixels_per_point).round().as_ivec2());
        let bottom = window::screen_size().1 as i32 - corner.y - size.y;
        gl::with_context(|gl| {
            self.apply_effect(gl, scene.view.effect, None, [corner.x, bottom, size.x, size.y])
        });
    }

    /// What was rendered, as rows of red, green and blue from the top.
    pub fn pixels(&mut self, effect: Effect, size: [u32; 2]) -> Result<Vec<u8>> {
        gl::with_context(|gl| {
            let largest = gl::largest_side(gl);
            if size[0].max(size[1]) > largest {
                return Err(Error::Message(format!(
                    "this display renders at most {largest} pixels a side"
                )));
            }
            let framebuffer = self.capture.sized(gl, size);
            self.apply_effect(
                gl,
                effect,
                Some(framebuffer),
                [0, 0, size[0] as i32, size[1] as i32],
            );
            let mut pixels = vec![0; 4 * size[0] as usize * size[1] as usize];
            gl.texture_read_pixels(framebuffer.color, &mut pixels);
            let rows = pixels.chunks(4 * size[0] as usize).rev();
            Ok(rows
                .flat_map(|row| row.chunks(4))
                .flat_map(|pixel| [pixel[0], pixel[1], pixel[2]])
                .collect())
        })
    }

    fn draw_scene(
        &mut self,
        gl: Gl,
        framebuffer: Framebuffer,
        uniforms: Uniforms,
        scene: &SceneView,
        layers: &Layers,
    ) {
        let space = SceneSpace::of(&scene.camera);
        let balls = Some((self.ball_stream.fill(gl, &self.balls), self.balls.len()));
        let clear = || PassAction::Clear { color: None, depth: Some(1.0), stencil: None };
        let tint = Vec4::splat(scene.view.wall_opacity as f32);
        let walls = self.walls.update(gl, scene);
        let walls = walls.map(|(triangles, floor_shape)| {
            (Some(triangles), Uniforms { floor_shape, tint, ..uniforms })
        });
        let mut shadow = Vec::new();
        if uniforms.sun.w > 0.0 {
            let map = self.shadow.sized(gl, [SHADOW_SIDE; 2]);
            gl.begin_pass(Some(map.pass), clear());
            self.quad.draw(gl, self.programs.shadow, uniforms, balls, &[]);
            gl.end_render_pass();
            shadow.push(map.depth);
            if let Some((triangles, uniforms)) = walls {
                let map = self.wall_shadow.sized(gl, [SHADOW_SIDE; 2]);
                gl.begin_pass(Some(map.pass), clear());
                self.quad.draw(
                    gl,
                    self.programs.wall,
                    uniforms.in_mode(WALL_SHADOW),
                    triangles,
                    &[],
                );
                gl.end_render_pass();
                shadow.push(map.depth);
            }
        }
        gl.begin_pass(Some(framebuffer.pass), clear());
        self.quad.draw(
            gl,
            self.programs.sky,
            uniforms.in_mode(scene.view.sky as u8),
            None,
            &shadow,
        );
        // In a plane, all else lies under the bodies. In space, the depth test decides.
        if scene.camera.is_flat {
            self.draw_translucent(gl, uniforms, scene, layers);
        }
        let mode = match (scene.view.mesh, scene.view.shading) {
            (MeshMode::Wireframe, _) => BallMode::Wire,
            (_, Shading::Glow) => BallMode::Glow,
            (_, Shading::Flat) => BallMode::Flat,
            (_, Shading::Phong | Shading::Random) => BallMode::Lit,
        };
        if let Some(surfaces) = layers.surfaces() {
            for mesh in surfaces {
                let color = scene
                    .frame()
                    .rules
                    .species
                    .get(mesh.species.index())
                    .map_or([255; 3], |species| species.color);
                self.draw_surface(
                    gl,
                    Uniforms { tint: setup::rgb(color).extend(1.0), ..uniforms },
                    space,
                    mesh,
                );
            }
        } else {
            let pipeline =
                if mode == BallMode::Glow { self.programs.glow } else { self.programs.ball };
            self.quad.draw(gl, pipeline, uniforms.in_mode(mode as u8), balls, &shadow);
        }
        if !scene.camera.is_flat {
            if let Some((triangles, uniforms)) = walls {
                let draw =
                    |gl: Gl| self.quad.draw(gl, self.programs.wall, uniforms, triangles, &shadow);
                if tint.w < 1.0 { gl::without_depth_writes(gl, draw) } else { draw(gl) }
            }
            gl::without_depth_writes(gl, |gl| self.draw_translucent(gl, uniforms, scene, layers));
        }
        self.draw_lines(gl, uniforms, space, scene.overlay.lines.iter(), false);
        gl.end_render_pass();
    }

    fn draw_translucent(&mut self, gl: Gl, uniforms: Uniforms, scene: &SceneView, layers: &Layers) {
        let (space, has_depth) = (SceneSpace::of(&scene.camera), !scene.camera.is_flat);
        let translucent_balls =
            layers.static_geometry.translucent_balls.iter().chain(&scene.overlay.translucent_balls);
        let translucent_balls: Vec<BallInstance> =
            translucent_balls.map(|&(ball, color)| space.ball(ball, color)).collect();
        let translucent_balls =
            Some((self.translucent_stream.fill(gl, &translucent_balls), translucent_balls.len()));
        let pipeline = self.programs.translucent[usize::from(has_depth)];
        self.quad.draw(
            gl,
            pipeline,
            uniforms.in_mode(BallMode::Translucent as u8),
            translucent_balls,
            &[],
        );
        self.draw_lines(gl, uniforms, space, layers.lines(), has_depth);
    }

    fn draw_lines<'a>(
        &mut self,
        gl: Gl,
        uniforms: Uniforms,
        space: SceneSpace,
        lines: impl Iterator<Item = &'a Line>,
        has_depth: bool,
    ) {
        let lines: Vec<LineInstance> = lines.map(|line| space.line(line)).collect();
        let lines = Some((self.line_stream.fill(gl, &lines), lines.len()));
        self.quad.draw(gl, self.programs.line[usize::from(has_depth)], uniforms, lines, &[]);
    }

    fn draw_surface(&mut self, gl: Gl, uniforms: Uniforms, space: SceneSpace, mesh: &Mesh) {
        let vertices = [&mesh.positions, &mesh.normals]
            .map(|column| fixed_buffer(gl, BufferType::VertexBuffer, column));
        let indices = fixed_buffer(gl, BufferType::IndexBuffer, &mesh.indices);
        let floor_shape =
            Vec3::from(space.point(mesh.origin)).extend((mesh.unit * space.scale) as f32);
        gl.apply_pipeline(&self.programs.surface);
        gl.apply_bindings_from_slice(&vertices, indices, &[self.quad.blank; 2]);
        gl.apply_uniforms(UniformsSource::table(&Uniforms { floor_shape, ..uniforms }));
        gl.draw(0, mesh.indices.len() as i32, 1);
        vertices.into_iter().chain([indices]).for_each(|buffer| gl.delete_buffer(buffer));
    }

    /// Without a framebuffer, it draws into the window.
    fn apply_effect(
        &mut self,
        gl: Gl,
        effect: Effect,
        onto: Option<Framebuffer>,
        [x, y, width, height]: [i32; 4],
    ) {
        let Some((scene, uniforms)) = self.rendered else { return };
        let mut textures = vec![scene.color];
        if effect == Effect::Bloom {
            let size =
                [(BLOOM_HEIGHT * scene.size[0] / scene.size[1]).clamp(1, 4096), BLOOM_HEIGHT];
            let [a, b] = self.bloom.each_mut().map(|target| target.sized(gl, size));
            let gaussian = |x, y| Uniforms { mode: Vec4::new(GAUSSIAN, x, y, 0.0), ..uniforms };
            for (from, to, uniforms) in [
                (scene, a, uniforms.in_mode(BRIGHT_PASS)),
                (a, b, gaussian(1.0, 0.0)),
                (b, a, gaussian(0.0, 1.0)),
            ] {
                gl.begin_pass(Some(to.pass), PassAction::Nothing);
                self.quad.draw(gl, self.programs.effect, uniforms, None, &[from.color]);
                gl.end_render_pass();
            }
            textures.push(a.color);
        }
        gl.begin_pass(onto.map(|framebuffer| framebuffer.pass), PassAction::Nothing);
        gl.apply_viewport(x, y, width, height);
        let pipeline =
            if effect == Effect::None { self.programs.copy } else { self.programs.effect };
        self.quad.draw(gl, pipeline, uniforms.in_mode(effect as u8), None, &textures);
        gl.end_render_pass();
    }
}
