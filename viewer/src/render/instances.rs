//! Balls and lines as the graphics card takes them.
//!
//! Positions are made relative to the camera before they lose precision, so a scene far from the
//! origin does not flicker.

use macroquad::math::DVec3;

use crate::scene::camera::Camera;
use crate::scene::colors::{FIXED_COLOR, Palette, ramp};
use crate::scene::frame::to_world;
use crate::scene::geometry::{Color, Line};
use crate::scene::projection::Ball;
use crate::scene::scene_view::SceneView;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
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

/// However far away, a body stays this many points in radius; fewer in a large scene.
pub fn least_radius(count: usize) -> f64 {
    (2.6 - 0.4 * (count.max(10) as f64).log10()).max(0.6)
}

/// Replaces `into` by the bodies that the projection shows.
pub fn bodies(scene: &SceneView, palette: &Palette, into: &mut Vec<BallInstance>) {
    let bodies = &*scene.frame().bodies;
    match palette {
        Palette::Species(colors) => {
            let table: [_; 256] =
                std::array::from_fn(|it| colors.get(it).copied().unwrap_or([255; 3]));
            fill(scene, |row| table[bodies.species[row].index()], into);
        }
        Palette::Scale(scale) => {
            let table: [_; 256] = std::array::from_fn(|step| ramp(step as f32 / 255.0));
            let color = |share: f32| table[usize::from((255.0 * share + 0.5) as u8)];
            fill(
                scene,
                #[inline(always)]
                |row| scale.share_of(bodies, row).map_or(FIXED_COLOR, color),
                into,
            );
        }
        Palette::Random => fill(scene, |row| palette.color(bodies, row), into),
    }
}

fn fill(scene: &SceneView, color: impl Fn(usize) -> [u8; 3], into: &mut Vec<BallInstance>) {
    let (space, bodies) = (SceneSpace::of(&scene.camera), &*scene.frame().bodies);
    let least_radius = least_radius(bodies.len());
    let projection = scene.projection();
    let rgba = |row: usize, mass_scale: f64| {
        let [red, green, blue] = color(row);
        [red, green, blue, (64.0 * least_radius * mass_scale) as u8]
    };
    if bodies.dimensions == 4 || projection.compress_beyond.is_some() {
        into.clear();
        return into.extend((0..bodies.len()).filter_map(|row| {
            let ball = projection.ball(bodies, row)?;
            Some(space.ball(ball, rgba(row, projection.mass_scale(bodies.masses[row]))))
        }));
    }
    // Every body is shown where it is, so a plain loop serves, which is several times as fast.
    into.resize(bodies.len(), BallInstance::default());
    let positions = bodies.positions.chunks_exact(bodies.dimensions);
    let rows = positions.zip(bodies.masses.iter().zip(&bodies.radii)).enumerate();
    for (instance, (row, (position, (&mass, &radius)))) in into.iter_mut().zip(rows) {
        let mass_scale = projection.mass_scale(mass);
        let ball =
            Ball { center: to_world(position), radius: projection.radius(radius, mass_scale) };
        *instance = space.ball(ball, rgba(row, mass_scale));
    }
}
