//! Lines and translucent balls that are drawn over the scene for one frame.

use std::f64::consts::TAU;

use macroquad::math::DVec3;
use reprise_formats::scenario::{MeshWall, WallShape};

use super::camera::Camera;
use super::geometry::{Color, Line};
use super::projection::Ball;

const CIRCLE_SEGMENTS: usize = 128;

#[derive(Clone, Default, PartialEq)]
pub struct Overlay {
    pub lines: Vec<Line>,
    pub translucent_balls: Vec<(Ball, Color)>,
    /// They fade towards their rims, and lie under the other balls.
    pub halos: Vec<(Ball, Color)>,
}

impl Overlay {
    pub fn clear(&mut self) {
        self.lines.clear();
        self.translucent_balls.clear();
        self.halos.clear();
    }

    /// `width` is in points.
    pub fn line(&mut self, from: DVec3, to: DVec3, color: Color, width: f32) {
        self.lines.push(Line { from, to, color, width });
    }

    pub fn path(&mut self, points: &[DVec3], color: Color, width: f32) {
        points.windows(2).for_each(|pair| self.line(pair[0], pair[1], color, width));
    }

    /// The outline of a ball in the plane of two unit vectors.
    pub fn circle(&mut self, ball: Ball, plane: [DVec3; 2], color: Color, width: f32) {
        let points: [DVec3; CIRCLE_SEGMENTS + 1] = std::array::from_fn(|index| {
            let (sine, cosine) = (TAU * index as f64 / CIRCLE_SEGMENTS as f64).sin_cos();
            ball.center + (plane[0] * cosine + plane[1] * sine) * ball.radius
        });
        self.path(&points, color, width);
    }

    /// The rim of a ball as the camera sees it, unless the eye is inside.
    pub fn outline(&mut self, camera: &Camera, ball: Ball, color: Color, width: f32) {
        if camera.is_flat {
            return self.circle(ball, [DVec3::X, DVec3::Y], color, width);
        }
        let to_eye = camera.eye() - ball.center;
        let sine_squared = ball.radius * ball.radius / to_eye.length_squared();
        if sine_squared < 1.0 {
            let rim = Ball {
                center: ball.center + to_eye * sine_squared,
                radius: ball.radius * (1.0 - sine_squared).sqrt(),
            };
            self.circle(rim, to_eye.normalize().any_orthonormal_pair().into(), color, width);
        }
    }

    /// A line itself, or the rim of a polygon, at this many times its usual width.
    pub fn wall(&mut self, wall: &MeshWall, [red, green, blue]: [u8; 3], boldness: f32) {
        let (points, width, sides) = match &wall.shape {
            WallShape::Line(points) => (points, 3.0, points.len() - 1),
            WallShape::Polygon(points) => (points, 1.5, points.len()),
            WallShape::Mesh(_) => return,
        };
        for side in 0..sides {
            let [from, to] =
                [side, (side + 1) % points.len()].map(|it| wall.placed(points[it]).into());
            self.line(from, to, [red, green, blue, 255], boldness * width);
        }
    }

    pub fn translucent_ball(&mut self, center: DVec3, radius: f64, color: Color) {
        self.translucent_balls.push((Ball { center, radius }, color));
    }
}
