//! Drawing a picture: shadow map, scene, then effect. All bodies are one instanced draw.

mod arrows;
pub mod gl;
pub mod instances;
pub mod layers;
mod present;
mod programs;
mod resources;
mod setup;
mod static_geometry;
mod walls;

use gl::Gl;
use instances::{BallInstance, LineInstance, SceneSpace};
use layers::Layers;
use macroquad::math::{Vec3, Vec4};
use macroquad::miniquad::{BufferId, BufferType, PassAction, Pipeline, TextureId, UniformsSource};
use programs::{Programs, Uniforms};
use reprise_formats::scenario::view::{Effect, MeshMode, Shading};
use resources::{Framebuffer, RenderTarget, StreamBuffer, fixed_buffer};
use walls::WallTriangles;

use crate::error::Result;
use crate::scene::camera::Viewport;
use crate::scene::colors::foreground;
use crate::scene::geometry::{Line, Mesh};
use crate::scene::scene_view::SceneView;

const SHADOW_SIDE: u32 = 2048;

/// The modes of ball.glsl.
#[derive(Clone, Copy, PartialEq)]
enum BallMode {
    Lit,
    Flat,
    Wire,
    Glow,
    Translucent,
    Ghost,
    Halo,
}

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

/// What one viewport shows.
pub struct Picture<'a> {
    pub scene: &'a SceneView,
    pub layers: &'a Layers,
    /// Another take, which is drawn faintly over it.
    pub ghost: Option<(&'a SceneView, &'a Layers)>,
}

/// What is kept for each picture.
#[derive(Default)]
struct Pane {
    walls: WallTriangles,
    image: RenderTarget,
}

#[derive(Clone, Copy)]
struct Rendered {
    framebuffer: Framebuffer,
    uniforms: Uniforms,
    viewport: Viewport,
    effect: Effect,
}

pub struct Renderer {
    programs: Programs,
    quad: Quad,
    balls: Vec<BallInstance>,
    ball_stream: StreamBuffer,
    translucent_stream: StreamBuffer,
    line_stream: StreamBuffer,
    panes: [Pane; 2],
    shadow: RenderTarget,
    wall_shadow: RenderTarget,
    bloom: [RenderTarget; 2],
    capture: RenderTarget,
    /// From left to right.
    rendered: Vec<Rendered>,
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
                panes: Default::default(),
                shadow: RenderTarget::default(),
                wall_shadow: RenderTarget::default(),
                bloom: Default::default(),
                capture: RenderTarget::default(),
                rendered: Vec::new(),
            })
        })
    }

    /// Renders each picture's viewport off screen, with this many pixels to a point if possible.
    pub fn render(&mut self, pictures: &[Picture], pixels_per_point: f64) {
        self.rendered.clear();
        for (pane, picture @ &Picture { scene, layers, .. }) in pictures.iter().enumerate() {
            instances::bodies(scene, &layers.palette, &mut self.balls);
            gl::with_context(|gl| {
                let viewport = scene.camera.viewport;
                let largest = f64::from(gl::largest_side(gl)) / viewport.size.max_element();
                let density = pixels_per_point.min(largest);
                let size = (viewport.size * density).round().as_uvec2().to_array();
                let framebuffer = self.panes[pane].image.sized(gl, size.map(|side| side.max(1)));
                let (uniforms, effect) =
                    (setup::uniforms(scene, layers, density), scene.view.effect);
                self.draw_scene(gl, framebuffer, uniforms, pane, picture);
                self.rendered.push(Rendered { framebuffer, uniforms, viewport, effect });
            });
        }
    }

    fn draw_scene(
        &mut self,
        gl: Gl,
        framebuffer: Framebuffer,
        uniforms: Uniforms,
        pane: usize,
        &Picture { scene, layers, ghost }: &Picture,
    ) {
        let space = SceneSpace::of(&scene.camera);
        let balls = Some((self.ball_stream.fill(gl, &self.balls), self.balls.len()));
        let clear = || PassAction::Clear { color: None, depth: Some(1.0), stencil: None };
        let tint = Vec4::splat(scene.view.wall_opacity as f32);
        let walls = self.panes[pane].walls.update(gl, scene);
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
        if let Some(rail) = scene.rail_width() {
            let mode = Vec4::new(0.0, (rail * space.scale) as f32, 0.0, 0.0);
            self.quad.draw(gl, self.programs.table, Uniforms { mode, ..uniforms }, None, &shadow);
        }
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
        if let Some((scene, layers)) = ghost {
            gl::without_depth_writes(gl, |gl| self.draw_ghost(gl, uniforms, scene, layers));
        }
        let on_top = layers.arrows.iter().chain(&scene.overlay.lines);
        self.draw_lines(gl, uniforms, space, on_top.copied(), false);
        gl.end_render_pass();
    }

    fn draw_ghost(&mut self, gl: Gl, uniforms: Uniforms, scene: &SceneView, layers: &Layers) {
        let (space, has_depth) = (SceneSpace::of(&scene.camera), !scene.camera.is_flat);
        let faint = |&Line { color: [red, green, blue, opacity], .. }: &Line| {
            [red, green, blue, opacity / 3]
        };
        let lines = layers.lines().map(|line| Line { color: faint(line), ..*line });
        self.draw_lines(gl, uniforms, space, lines, has_depth);
        instances::bodies(scene, &layers.palette, &mut self.balls);
        let balls = Some((self.translucent_stream.fill(gl, &self.balls), self.balls.len()));
        let [red, green, blue, _] = foreground(scene.view.sky, 255);
        let tint = setup::rgb([red, green, blue]).extend(1.0);
        let uniforms = Uniforms { tint, ..uniforms.in_mode(BallMode::Ghost as u8) };
        self.quad.draw(gl, self.programs.translucent[usize::from(has_depth)], uniforms, balls, &[]);
    }

    fn draw_translucent(&mut self, gl: Gl, uniforms: Uniforms, scene: &SceneView, layers: &Layers) {
        let (space, has_depth) = (SceneSpace::of(&scene.camera), !scene.camera.is_flat);
        let overlays = [&layers.static_geometry, &scene.overlay];
        for (mode, balls) in [
            (BallMode::Halo, overlays.map(|it| &it.halos)),
            (BallMode::Translucent, overlays.map(|it| &it.translucent_balls)),
        ] {
            let balls: Vec<BallInstance> =
                balls.into_iter().flatten().map(|&(ball, color)| space.ball(ball, color)).collect();
            let balls = Some((self.translucent_stream.fill(gl, &balls), balls.len()));
            let pipeline = self.programs.translucent[usize::from(has_depth)];
            self.quad.draw(gl, pipeline, uniforms.in_mode(mode as u8), balls, &[]);
        }
        self.draw_lines(gl, uniforms, space, layers.lines().copied(), has_depth);
    }

    fn draw_lines(
        &mut self,
        gl: Gl,
        uniforms: Uniforms,
        space: SceneSpace,
        lines: impl Iterator<Item = Line>,
        has_depth: bool,
    ) {
        let lines: Vec<LineInstance> = lines.map(|line| space.line(&line)).collect();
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
}
