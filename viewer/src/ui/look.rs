//! The settings of `[view]`.

use egui_macroquad::egui::Ui;
use reprise_formats::scenario::view::Floor;

use super::widgets::{choice, slider};
use crate::scene::scene_view::SceneView;

pub fn show(ui: &mut Ui, scene: &mut SceneView) {
    let (mut trail_length, second, initial_bounds) =
        (scene.trail_length(), scene.base_speed(), scene.initial_bounds());
    let (dimensions, mut projection) = (scene.frame().bodies.dimensions, scene.projection());
    let has_walls = !scene.frame().rules.walls.is_empty();
    let view = &mut scene.view;
    if dimensions == 4 {
        if ui
            .add(
                slider(&mut projection.slice, initial_bounds.low.w..=initial_bounds.high.w)
                    .logarithmic(false)
                    .text("Slice (w)"),
            )
            .changed()
        {
            view.slice = Some(projection.slice);
        }
        let range = 0.005 * initial_bounds.size()..=2.0 * initial_bounds.size();
        if ui.add(slider(&mut projection.slice_width, range.clone()).text("Thickness")).changed() {
            view.slice_width = Some(projection.slice_width.max(*range.start()));
        }
    }
    choice(ui, "Colour", &mut view.color);
    choice(ui, "Shading (L)", &mut view.shading);
    choice(ui, "Mesh (M)", &mut view.mesh);
    choice(ui, "Sky", &mut view.sky);
    choice(ui, "Effect (0 to 5)", &mut view.effect);
    if ui.add(slider(&mut view.scale, 0.1..=30.0).text("Body scale")).changed() {
        view.scale = view.scale.clamp(1e-6, 1e9);
    }
    if has_walls && ui.add(slider(&mut view.wall_opacity, 0.0..=1.0).text("Wall opacity")).changed()
    {
        view.wall_opacity = view.wall_opacity.clamp(0.0, 1.0);
    }
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut view.trails, "Trails");
        ui.checkbox(&mut view.shadows, "Shadows");
        ui.checkbox(&mut view.boundary, "Boundary");
        ui.checkbox(&mut view.labels, "Names");
        let mut has_floor = view.floor != Floor::Hidden;
        if ui.checkbox(&mut has_floor, "Floor").changed() {
            view.floor = if has_floor { Floor::Plain } else { Floor::Hidden };
        }
        ui.color_edit_button_srgb(&mut view.sun_color);
        ui.label("Sunlight");
    });
    if view.trails
        && ui
            .add(slider(&mut trail_length, 0.1 * second..=30.0 * second).text("Trail time"))
            .changed()
    {
        view.trail_length = Some(trail_length.max(0.01 * second));
    }
    ui.add(slider(&mut view.sun[0], -180.0..=180.0).text("Sun azimuth"));
    ui.add(slider(&mut view.sun[1], -90.0..=90.0).text("Sun height"));
    view.sun[1] = view.sun[1].clamp(-90.0, 90.0);
}
