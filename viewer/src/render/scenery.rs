//! The boundary, zones and attractors.

use macroquad::math::DVec3;
use reprise_formats::scenario::{Boundary, Shape, Wall};

use crate::scene::bounds::Bounds;
use crate::scene::colors::ink;
use crate::scene::lens::Ball;
use crate::scene::overlay::Overlay;
use crate::stage::Stage;

pub fn draw(stage: &Stage, into: &mut Overlay) {
    let rules = &stage.frame.rules;
    if let Some(boundary) = rules.boundary.as_ref().filter(|_| stage.view.boundary) {
        draw_boundary(stage, boundary, into);
    }
    for zone in rules.zones.iter().filter_map(|zone| stage.lens.section(zone.position, zone.radius))
    {
        let inside = if stage.camera.is_flat { [6, 12, 14, 220] } else { [70, 200, 150, 50] };
        into.ghost(zone.center, zone.radius, inside);
        into.outline(&stage.camera, zone, [70, 210, 160, 220], 1.5);
    }
    for attractor in &rules.attractors {
        let [red, green, blue] =
            if attractor.strength < 0.0 { [255, 140, 90] } else { [170, 120, 255] };
        if let Some(reach) = stage
            .lens
            .section(attractor.position, attractor.reach)
            .filter(|ball| ball.radius.is_finite())
        {
            into.ghost(reach.center, reach.radius, [red, green, blue, 30]);
            into.outline(&stage.camera, reach, [red, green, blue, 110], 1.0);
        }
        if let Some(core) = stage.lens.section(attractor.position, attractor.radius) {
            let radius = core.radius.max(3.0 * stage.camera.units_per_point(core.center));
            into.ghost(core.center, radius, [0, 0, 0, 255]);
            into.outline(&stage.camera, Ball { radius, ..core }, [red, green, blue, 255], 1.5);
        }
    }
}

/// Solid walls are bold, removing ones red, and those that bodies pass through faint.
fn draw_boundary(stage: &Stage, boundary: &Boundary, into: &mut Overlay) {
    let dimensions = stage.frame.bodies.dimensions;
    let style = |wall| match wall {
        Wall::Reflect => (ink(stage.view.sky, 150), 1.5),
        Wall::Remove => ([235, 90, 90, 170], 1.5),
        Wall::Periodic => (ink(stage.view.sky, 80), 1.0),
        Wall::Open => (ink(stage.view.sky, 30), 1.0),
    };
    if let Shape::Sphere { radius } = boundary.region.shape {
        let Some(ball) = stage.lens.section(boundary.region.center, radius) else { return };
        let (color, width) = style(boundary.walls[0]);
        into.outline(&stage.camera, ball, color, width);
        if dimensions > 2 {
            for plane in [[DVec3::X, DVec3::Y], [DVec3::Y, DVec3::Z], [DVec3::Z, DVec3::X]] {
                into.circle(ball, plane, ink(stage.view.sky, 45), 1.0);
            }
        }
        return;
    }
    let (corners, axes) =
        (Bounds::of_region(&boundary.region, dimensions).corners(), dimensions.min(3));
    for axis in 0..axes {
        let mut walls = (0..axes).filter(|&other| other != axis).map(|other| boundary.walls[other]);
        let first = walls.next().unwrap_or(Wall::Open);
        let (color, width) = style(walls.find(|&wall| wall == Wall::Reflect).unwrap_or(first));
        for from in (0..1 << axes).filter(|corner| corner >> axis & 1 == 0) {
            into.line(corners[from], corners[from | 1 << axis], color, width);
        }
    }
}
