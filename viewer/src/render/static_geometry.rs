//! The boundary, the outlines of walls, zones and attractors.

use macroquad::math::DVec3;
use reprise_formats::scenario::{Boundary, Shape, Wall};

use crate::scene::bounds::Bounds;
use crate::scene::colors::foreground;
use crate::scene::overlay::Overlay;
use crate::scene::projection::Ball;
use crate::scene::scene_view::SceneView;

pub fn draw(scene: &SceneView, into: &mut Overlay) {
    let (rules, is_table) = (&scene.frame().rules, scene.rail_width().is_some());
    if let Some(boundary) = rules.boundary.as_ref().filter(|_| scene.view.boundary && !is_table) {
        draw_boundary(scene, boundary, into);
    }
    for wall in rules.walls.iter().filter(|_| scene.view.wall_opacity > 0.0) {
        into.wall(wall, wall.color, 1.0);
    }
    for zone in
        rules.zones.iter().filter_map(|zone| scene.projection().section(zone.position, zone.radius))
    {
        if is_table {
            draw_pocket(zone, scene.projection().typical_radius, into);
            continue;
        }
        let inside = if scene.camera.is_flat { [6, 12, 14, 220] } else { [70, 200, 150, 50] };
        into.translucent_ball(zone.center, zone.radius, inside);
        into.outline(&scene.camera, zone, [70, 210, 160, 220], 1.5);
    }
    for attractor in &rules.attractors {
        let [red, green, blue] =
            if attractor.strength < 0.0 { [255, 140, 90] } else { [170, 120, 255] };
        if let Some(reach) = scene
            .projection()
            .section(attractor.position, attractor.reach)
            .filter(|ball| ball.radius.is_finite())
        {
            into.halos.push((reach, [red / 2, green / 2, blue, if is_table { 235 } else { 90 }]));
            into.outline(&scene.camera, reach, [red, green, blue, 70], 1.0);
        }
        if let Some(core) = scene.projection().section(attractor.position, attractor.radius) {
            let radius = core.radius.max(3.0 * scene.camera.units_per_point(core.center));
            into.halos.push((Ball { radius: 2.4 * radius, ..core }, [255, 235, 255, 255]));
            into.translucent_ball(core.center, radius, [0, 0, 0, 255]);
            into.outline(&scene.camera, Ball { radius, ..core }, [red, green, blue, 255], 1.5);
        }
    }
}

/// A ball drops as it touches the zone, so the hole is drawn to where the ball's centre is then.
fn draw_pocket(zone: Ball, ball_radius: f64, into: &mut Overlay) {
    let radius = zone.radius + ball_radius;
    into.halos.push((Ball { radius: 1.7 * radius, ..zone }, [0, 0, 0, 255]));
    for (share, color) in
        [(1.1, [46, 34, 26, 255]), (1.0, [16, 13, 12, 255]), (0.8, [2, 2, 3, 255])]
    {
        into.translucent_ball(zone.center, share * radius, color);
    }
}

/// Solid walls are bold, removing ones red, and those that bodies pass through faint.
fn draw_boundary(scene: &SceneView, boundary: &Boundary, into: &mut Overlay) {
    let dimensions = scene.frame().bodies.dimensions;
    let style = |wall| match wall {
        Wall::Reflect => (foreground(scene.view.sky, 150), 1.5),
        Wall::Remove => ([235, 90, 90, 170], 1.5),
        Wall::Periodic => (foreground(scene.view.sky, 80), 1.0),
        Wall::Open => (foreground(scene.view.sky, 30), 1.0),
    };
    if let Shape::Sphere { radius } = boundary.region.shape {
        let Some(ball) = scene.projection().section(boundary.region.center, radius) else { return };
        let (color, width) = style(boundary.walls[0]);
        into.outline(&scene.camera, ball, color, width);
        if dimensions > 2 {
            for plane in [[DVec3::X, DVec3::Y], [DVec3::Y, DVec3::Z], [DVec3::Z, DVec3::X]] {
                into.circle(ball, plane, foreground(scene.view.sky, 45), 1.0);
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
