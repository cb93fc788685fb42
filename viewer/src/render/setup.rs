//! The camera, sun and floor of a picture, as uniforms.

use macroquad::math::{DMat4, DVec3, Mat4, Vec3, Vec4};
use reprise_formats::scenario::view::{Floor, MeshMode, Shading};

use super::instances::{SceneSpace, least_radius};
use super::layers::Layers;
use super::programs::Uniforms;
use crate::scene::camera::{DISTANCE_IN_SPANS, facing};
use crate::scene::colors::is_light;
use crate::scene::scene_view::SceneView;

pub fn rgb(color: [u8; 3]) -> Vec3 {
    Vec3::from(color.map(f32::from)) / 255.0
}

pub fn uniforms(scene: &SceneView, layers: &Layers, pixels_per_point: f64) -> Uniforms {
    let (camera, view, bounds) = (&scene.camera, &scene.view, layers.bounds);
    let space = SceneSpace::of(camera);
    let center = Vec3::from(space.point(bounds.center()));
    let radius = bounds.radius() * space.scale;
    let world_from_sun = facing(view.sun[0], view.sun[1]);
    let shadow_from_scene = DMat4::from_scale(DVec3::new(1.0, 1.0, -1.0) / (1.05 * radius))
        * DMat4::from_mat3(world_from_sun.transpose())
        * DMat4::from_translation(-center.as_dvec3());
    let is_solid = matches!(view.shading, Shading::Phong | Shading::Random)
        && matches!(view.mesh, MeshMode::Off | MeshMode::Forces);
    let (has_floor, has_table) = (view.floor != Floor::Hidden, scene.rail_width().is_some());
    let has_shadows = view.shadows && is_solid && (!camera.is_flat || has_floor || has_table);

    let mut half = bounds.half();
    if camera.is_flat {
        // The table that the bodies lie on.
        half.z = scene.projection().typical_radius * view.scale;
    }
    let floor_kind = if has_floor && !has_table { 1.0 + f32::from(bounds.is_round) } else { 0.0 };
    let floor_color = match view.floor {
        Floor::Colored(color) => color,
        _ if has_table => [24, 118, 84],
        _ if is_light(view.sky) => [226, 228, 232],
        _ => [44, 50, 66],
    };
    let inverse_distance = if camera.is_flat { 0.0 } else { 1.0 / DISTANCE_IN_SPANS };
    let height = camera.viewport.size.y * pixels_per_point;
    let wall_shade = if camera.is_flat { 1.0 } else { view.wall_opacity.sqrt() as f32 };
    Uniforms {
        view_from_scene: Mat4::from_mat3(camera.world_from_view().transpose().as_mat3()),
        shadow_from_scene: shadow_from_scene.as_mat4(),
        camera: Vec4::from(
            [camera.viewport.aspect(), inverse_distance, height, pixels_per_point]
                .map(|x| x as f32),
        ),
        sun: world_from_sun.z_axis.as_vec3().extend(if has_shadows {
            1.0 + wall_shade
        } else {
            0.0
        }),
        light: rgb(view.sun_color).powf(2.0).extend(glow(scene)),
        bounds: center.extend(radius as f32),
        floor_shape: (half * space.scale).as_vec3().extend(floor_kind),
        tint: rgb(floor_color).extend(1.0),
        mode: Vec4::ZERO,
    }
}

/// The brightness of one glowing body.
fn glow(scene: &SceneView) -> f32 {
    let (camera, count) = (&scene.camera, scene.frame().bodies.len().max(1));
    let of_crowd = |brightness: f64| (brightness / (count as f64).sqrt()).clamp(0.08, 1.0);
    if !camera.is_flat || scene.frame().rules.life.is_none() {
        return of_crowd(40.0) as f32;
    }
    // Life in a plane does not pile up along the line of sight, as stars do, so it is brighter. In a
    // small picture its particles are drawn too large, and dimmed to match, or they would merge into white.
    let points = scene.projection().radius(0.0, 1.0) / camera.units_per_point(camera.target);
    (of_crowd(60.0) * (points / least_radius(count)).powi(2).clamp(0.15, 1.0)) as f32
}
