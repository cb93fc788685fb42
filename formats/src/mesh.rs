//! Triangles in space.

use std::fmt;

use xxhash_rust::xxh3::Xxh3Default;

pub type Vertex = [f64; 3];
pub type Triangle = [Vertex; 3];

/// A triangle is flat if its height is at most this share of its longest side.
const LEAST_HEIGHT: f64 = 1e-12;

/// The corners of a polygon that are tried as the centre of a fan.
const FAN_CENTERS: usize = 8;

#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct Mesh {
    triangles: Vec<Triangle>,
    hash: u64,
}

impl Mesh {
    pub fn new(triangles: Vec<Triangle>) -> Self {
        let mut hasher = Xxh3Default::new();
        for corner in triangles.as_flattened() {
            hasher.update(corner.map(f64::to_le_bytes).as_flattened());
        }
        Self { triangles, hash: hasher.digest() }
    }

    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    /// The name by which a recording's rules refer to it.
    pub fn key(&self) -> String {
        format!("{:016x}", self.hash)
    }
}

/// The rules are compared at each frame, which must not cost a look at each triangle.
impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Mesh({} triangles, {})", self.triangles.len(), self.key())
    }
}

pub(crate) fn minus(a: Vertex, b: Vertex) -> Vertex {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

pub(crate) fn dot(a: Vertex, b: Vertex) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn norm(a: Vertex) -> f64 {
    dot(a, a).sqrt()
}

/// The normal, as long as twice the area.
pub fn area_normal([a, b, c]: Triangle) -> Vertex {
    let (u, v) = (minus(b, a), minus(c, a));
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i])
}

pub(crate) fn is_flat(triangle @ [a, b, c]: Triangle) -> bool {
    let area = norm(area_normal(triangle));
    let is_high = |side: Vertex| area > LEAST_HEIGHT * dot(side, side);
    !(area.is_normal() && [minus(b, a), minus(c, b), minus(a, c)].into_iter().all(is_high))
}

fn fan(polygon: &[Vertex], center: usize) -> impl Iterator<Item = Triangle> + Clone {
    let corner = move |step: usize| polygon[(center + step) % polygon.len()];
    (1..polygon.len() - 1).map(move |step| [corner(0), corner(step), corner(step + 1)])
}

/// The area normal of a polygon.
pub(crate) fn polygon_normal(polygon: &[Vertex]) -> Vertex {
    let normals = fan(polygon, 0).map(area_normal);
    normals.fold([0.0; 3], |sum, normal| [0, 1, 2].map(|axis| sum[axis] + normal[axis]))
}

/// A fan of triangles that covers a polygon of three corners or more, or what is wrong with it.
pub(crate) fn triangulate(polygon: &[Vertex]) -> Result<Vec<Triangle>, &'static str> {
    let normal = polygon_normal(polygon);
    // Corners in the middle of a side give flat triangles, which cover nothing.
    let mut fans = (0..polygon.len().min(FAN_CENTERS))
        .map(|center| fan(polygon, center).filter(|&triangle| !is_flat(triangle)));
    let unfolded = fans.find(|fan| fan.clone().all(|it| dot(area_normal(it), normal) > 0.0));
    let triangles: Vec<Triangle> =
        unfolded.ok_or("is not convex; split it into triangles")?.collect();
    if triangles.is_empty() { Err("is flat: its corners are in one line") } else { Ok(triangles) }
}
