//! The `[[wall]]` tables: walls of flat pieces, anywhere in the scene.

use std::sync::Arc;

use crate::mesh::{Mesh, Triangle, Vertex, triangulate};
use crate::snapshot::Point;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct MeshWall {
    pub name: Option<String>,
    pub shape: WallShape,
    /// The shape is scaled about the origin, and then moved by `position`.
    pub scale: f64,
    pub position: Point,
    pub restitution: f64,
    pub friction: f64,
    pub temperature: Option<f64>,
    /// Red, green and blue in sRGB.
    pub color: [u8; 3],
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub enum WallShape {
    /// In two dimensions: a line through these.
    Line(Vec<Vertex>),
    /// In three: flat and convex.
    Polygon(Vec<Vertex>),
    Mesh(Arc<Mesh>),
}

impl MeshWall {
    pub const COLOR: [u8; 3] = [0xa8, 0xb0, 0xbc];

    /// Its name, or else its dotted key, given its place in the list.
    pub fn label(&self, number: usize) -> String {
        self.name.clone().unwrap_or_else(|| format!("wall.{number}"))
    }

    /// The wall as messages name it.
    pub fn describe(&self, number: usize) -> String {
        self.name.as_ref().map_or_else(|| format!("wall.{number}"), |name| format!("wall {name:?}"))
    }

    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        if let WallShape::Mesh(mesh) = &self.shape { Some(mesh) } else { None }
    }

    /// No fewer than its segments or triangles.
    pub fn face_count(&self) -> usize {
        match &self.shape {
            WallShape::Line(points) => points.len() - 1,
            WallShape::Polygon(points) => points.len() - 2,
            WallShape::Mesh(mesh) => mesh.triangles().len(),
        }
    }

    /// Where a point of its shape is in the scene.
    pub fn placed(&self, vertex: Vertex) -> Vertex {
        [0, 1, 2].map(|axis| vertex[axis] * self.scale + self.position[axis])
    }

    /// Where it is in a scene of two dimensions.
    pub fn segments(&self) -> Vec<[Vertex; 2]> {
        let WallShape::Line(points) = &self.shape else { return Vec::new() };
        points.windows(2).map(|ends| [self.placed(ends[0]), self.placed(ends[1])]).collect()
    }

    /// Where it is in a scene of three dimensions.
    pub fn triangles(&self) -> Vec<Triangle> {
        let mut triangles = match &self.shape {
            WallShape::Line(_) => Vec::new(),
            WallShape::Polygon(points) => triangulate(points).unwrap_or_default(),
            WallShape::Mesh(mesh) => mesh.triangles().to_vec(),
        };
        triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = self.placed(*corner));
        triangles
    }

    /// Its triangles. Each segment of a line is a strip that reaches `height` to both sides of the plane.
    pub fn solid(&self, height: f64) -> Vec<Triangle> {
        let at = |[x, y, _]: Vertex, side: f64| [x, y, side * height];
        let strip = |[a, b]: [Vertex; 2]| {
            [[at(a, -1.0), at(b, -1.0), at(b, 1.0)], [at(a, -1.0), at(b, 1.0), at(a, 1.0)]]
        };
        self.segments().into_iter().flat_map(strip).chain(self.triangles()).collect()
    }

    /// The ends of its segments, or the corners of its triangles.
    pub fn vertices(&self) -> Vec<Vertex> {
        [self.segments().as_flattened(), self.triangles().as_flattened()].concat()
    }
}
