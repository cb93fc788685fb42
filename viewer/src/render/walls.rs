//! The triangles of the walls, kept on the GPU for as long as the walls stay as they are.

use macroquad::math::{DVec3, Vec3, Vec4};
use macroquad::miniquad::BufferId;
use reprise_formats::scenario::MeshWall;

use super::gl::Gl;
use super::instances::SceneSpace;
use super::resources::StreamBuffer;
use crate::scene::scene_view::SceneView;

#[repr(C)]
struct TriangleInstance {
    corners: [[f32; 3]; 3],
    color: [u8; 4],
}

#[derive(Default)]
pub struct WallTriangles {
    /// The walls in the buffer, and in a plane how high they stand.
    shown: (Vec<MeshWall>, f64),
    stream: StreamBuffer,
    instances: Option<(BufferId, usize)>,
    /// What the corners are measured from and in, so that `f32` is enough at any place and size.
    origin: DVec3,
    unit: f64,
}

impl WallTriangles {
    /// The buffer and the count of triangles, and their origin and scale in scene space.
    pub fn update(&mut self, gl: Gl, scene: &SceneView) -> Option<((BufferId, usize), Vec4)> {
        let walls = Some(&scene.frame().rules.walls)
            .filter(|it| scene.view.wall_opacity > 0.0 && !it.is_empty())?;
        // Only lines have a height. A mesh must not be sent again when the bodies' size changes.
        let has_lines = scene.frame().bodies.dimensions == 2;
        let height =
            if has_lines { scene.projection().typical_radius * scene.view.scale } else { 0.0 };
        if (&self.shown.0, self.shown.1) != (walls, height) {
            self.shown = (walls.clone(), height);
            let triangles: Vec<_> = walls
                .iter()
                .flat_map(|wall| {
                    wall.solid(height).into_iter().map(|it| (it.map(DVec3::from), wall.color))
                })
                .collect();
            self.origin = triangles[0].0[0];
            let corners = triangles.iter().flat_map(|(corners, _)| corners);
            self.unit = corners.map(|corner| corner.distance(self.origin)).fold(0.0, f64::max);
            let instance =
                |(corners, [red, green, blue]): ([DVec3; 3], [u8; 3])| TriangleInstance {
                    corners: corners
                        .map(|corner| ((corner - self.origin) / self.unit).as_vec3().into()),
                    color: [red, green, blue, 255],
                };
            let instances: Vec<_> = triangles.into_iter().map(instance).collect();
            self.instances = Some((self.stream.fill(gl, &instances), instances.len()));
        }
        let space = SceneSpace::of(&scene.camera);
        let placement =
            Vec3::from(space.point(self.origin)).extend((self.unit * space.scale) as f32);
        Some((self.instances?, placement))
    }
}
