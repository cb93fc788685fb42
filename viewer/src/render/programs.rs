//! The shaders, their pipelines and their uniforms.

use macroquad::math::{Mat4, Vec4};
use macroquad::miniquad::VertexFormat::{Byte4, Float2, Float3, Float4};
use macroquad::miniquad::{
    BlendFactor, BlendState, BlendValue, BufferLayout, Comparison, Equation, Pipeline,
    PipelineParams, ShaderMeta, ShaderSource, UniformBlockLayout, UniformDesc, UniformType,
    VertexAttribute, VertexFormat, VertexStep,
};

use super::gl::Gl;
use crate::IS_IN_BROWSER;
use crate::error::{Error, Result};

/// common.glsl says what each is.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Uniforms {
    pub view_from_scene: Mat4,
    pub shadow_from_scene: Mat4,
    pub camera: Vec4,
    pub sun: Vec4,
    pub light: Vec4,
    pub bounds: Vec4,
    pub floor_shape: Vec4,
    pub tint: Vec4,
    pub mode: Vec4,
}

/// The first lines of every shader, and what it takes to compile them.
const VERSION: &str = match IS_IN_BROWSER {
    true => {
        "#version 300 es\nprecision highp float; precision highp int; precision highp sampler2D;"
    }
    false => "#version 140",
};
const API: &str = if IS_IN_BROWSER { "WebGL 2" } else { "OpenGL 3.1" };

const EFFECT_VARIANTS: usize = 8;

const MATRICES: [&str; 2] = ["view_from_scene", "shadow_from_scene"];
const VECTORS: [&str; 7] = ["camera", "sun", "light", "bounds", "floor_shape", "tint", "mode"];

impl Uniforms {
    pub fn in_mode(self, mode: u8) -> Self {
        Self { mode: Vec4::new(mode.into(), 0.0, 0.0, 0.0), ..self }
    }
}

pub struct Programs {
    pub sky: Pipeline,
    pub table: Pipeline,
    pub shadow: Pipeline,
    pub ball: Pipeline,
    pub glow: Pipeline,
    pub surface: Pipeline,
    pub wall: Pipeline,
    /// One for each variant, since a software renderer would pay for all of them in every frame.
    pub effects: Vec<Pipeline>,
    /// Without and with the depth test.
    pub translucent: [Pipeline; 2],
    pub line: [Pipeline; 2],
}

/// The attributes of the second vertex buffer. The first has a quad's corners, or a surface's
/// vertices.
type Attributes = &'static [(&'static str, VertexFormat)];

impl Programs {
    pub fn new(gl: Gl) -> Result<Self> {
        const BALL: Attributes = &[("ball", Float4), ("color", Byte4)];
        const LINE: Attributes = &[("from", Float4), ("to", Float3), ("color", Byte4)];
        const TRIANGLE: Attributes = &[
            ("first_corner", Float3),
            ("second_corner", Float3),
            ("third_corner", Float3),
            ("color", Byte4),
        ];
        let (ball, line) = (include_str!("shaders/ball.glsl"), include_str!("shaders/line.glsl"));
        let opacity = BlendFactor::Value(BlendValue::SourceAlpha);
        let over = Some(BlendState::new(
            Equation::Add,
            opacity,
            BlendFactor::OneMinusValue(BlendValue::SourceAlpha),
        ));
        let added = Some(BlendState::new(Equation::Add, opacity, BlendFactor::One));
        let mut make = |source: &str, attributes, blend, has_depth| {
            pipeline(gl, source, attributes, blend, has_depth)
        };
        let effect = include_str!("shaders/effect.glsl");
        let effects = (0..EFFECT_VARIANTS)
            .map(|variant| make(&format!("#define VARIANT {variant}\n{effect}"), &[], None, false))
            .collect::<Result<_>>()?;
        Ok(Self {
            effects,
            sky: make(include_str!("shaders/sky.glsl"), &[], None, false)?,
            table: make(include_str!("shaders/table.glsl"), &[], over, false)?,
            shadow: make(include_str!("shaders/shadow.glsl"), BALL, None, true)?,
            ball: make(ball, BALL, None, true)?,
            glow: make(ball, BALL, added, false)?,
            surface: make(include_str!("shaders/surface.glsl"), SURFACE, None, true)?,
            wall: make(include_str!("shaders/wall.glsl"), TRIANGLE, over, true)?,
            translucent: [make(ball, BALL, over, false)?, make(ball, BALL, over, true)?],
            line: [make(line, LINE, over, false)?, make(line, LINE, over, true)?],
        })
    }
}

const SURFACE: Attributes = &[("normal", Float3)];

fn pipeline(
    gl: Gl,
    source: &str,
    second: Attributes,
    color_blend: Option<BlendState>,
    has_depth: bool,
) -> Result<Pipeline> {
    let common = include_str!("shaders/common.glsl");
    let shader_source = |name| format!("{VERSION}\n#define {name}\n{common}\n{source}");
    let matrices = MATRICES.map(|name| UniformDesc::new(name, UniformType::Mat4));
    let vectors = VECTORS.map(|name| UniformDesc::new(name, UniformType::Float4));
    let meta = ShaderMeta {
        uniforms: UniformBlockLayout { uniforms: matrices.into_iter().chain(vectors).collect() },
        images: vec!["first".into(), "second".into()],
    };
    let shader = gl
        .new_shader(
            ShaderSource::Glsl {
                vertex: &shader_source("VERTEX"),
                fragment: &shader_source("FRAGMENT"),
            },
            meta,
        )
        .map_err(|error| Error::Message(format!("the viewer needs {API}: {error}")))?;
    let (first, step_func) = match second == SURFACE {
        true => (VertexAttribute::new("position", Float3), VertexStep::PerVertex),
        false => (VertexAttribute::new("corner", Float2), VertexStep::PerInstance),
    };
    let mut attributes = vec![first];
    attributes
        .extend(second.iter().map(|&(name, format)| VertexAttribute::with_buffer(name, format, 1)));
    let layouts = [BufferLayout::default(), BufferLayout { step_func, ..BufferLayout::default() }];
    let params = PipelineParams {
        color_blend,
        depth_test: Comparison::LessOrEqual,
        depth_write: has_depth,
        ..PipelineParams::default()
    };
    Ok(gl.new_pipeline(
        &layouts[..1 + usize::from(!second.is_empty())],
        &attributes,
        shader,
        params,
    ))
}
