//! Lines and surfaces that are drawn with the bodies.

use macroquad::math::DVec3;
use reprise_formats::snapshot::SpeciesId;

/// Red, green and blue in sRGB, and opacity.
pub type Color = [u8; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Line {
    pub from: DVec3,
    pub to: DVec3,
    pub color: Color,
    /// In points.
    pub width: f32,
}

/// Closed surfaces round bodies of one species.
#[derive(Clone, Debug, Default)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Mesh {
    pub species: SpeciesId,
    /// What the positions are measured from and in, so that `f32` is enough at any place and size.
    pub origin: DVec3,
    pub unit: f64,
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    /// Triangles, anticlockwise from outside.
    pub indices: Vec<u32>,
}
