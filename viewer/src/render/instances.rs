//! Balls and lines as the graphics card takes them.
//!
//! Positions are made relative to the camera before they lose precision, so a scene far from the
//! origin does not flicker.

use macroquad::math::DVec3;

use crate::scene::camera::Camera;
use crate::scene::colors::Palette;
use crate::scene::geometry::{Color, Line};
use crate::scene::projection::Ball;
use crate::scene::scene_view::SceneView;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct BallInstance {
    pub center: [f32; 3],
    pub radius: f32,
    pub color: Color,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct LineInstance {
    from: [f32; 3],
    width: f32,
    to: [f32; 3],
    color: Color,
}

/// From the world to scene space.
#[derive(Clone, Copy)]
pub struct SceneSpace {
    origin: DVec3,
    pub scale: f64,
}

impl SceneSpace {
    pub fn of(camera: &Camera) -> Self {
        Self { origin: camera.target, scale: camera.span.recip() }
    }

    #[inline]
    pub fn point(self, point: DVec3) -> [f32; 3] {
        ((point - self.origin) * self.scale).as_vec3().into()
    }

    #[inline]
    pub fn ball(self, ball: Ball, color: Color) -> BallInstance {
        BallInstance {
            center: self.point(ball.center),
            radius: (ball.radius * self.scale) as f32,
            color,
        }
    }

    pub fn line(self, line: &Line) -> LineInstance {
        LineInstance {
            from: self.point(line.from),
            width: line.width,
            to: self.point(line.to),
            color: line.color,
        }
    }
}

/// Replaces `into` by the bodies that the projection shows.
pub fn bodies(scene: &SceneView, palette: &Palette, into: &mut Vec<BallInstance>) {
    let (space, bodies) = (SceneSpace::of(&scene.camera), &*scene.frame().bodies);
    // However far away, a body stays this many points in radius; fewer in a large scene.
    let least_radius = (2.6 - 0.4 * (bodies.len().max(10) as f64).log10()).max(0.6);
    let projection = scene.projection();
    into.clear();
    into.extend((0..bodies.len()).filter_map(|row| {
        let [red, green, blue] = palette.color(bodies, row);
        let least = 64.0 * least_radius * projection.mass_scale(bodies.masses[row]);
        Some(space.ball(projection.ball(bodies, row)?, [red, green, blue, least as u8]))
    }));
}
