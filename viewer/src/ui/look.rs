//! The settings of `[view]`.

use egui::Ui;
use reprise_formats::scenario::view::Floor;

use super::widgets::{choice, slider};
use crate::scene::frame::round_up;
use crate::scene::projection::can_compress;
use crate::scene::scene_view::SceneView;

/// Where a 4D scene is cut.
pub fn show_slice(ui: &mut Ui, scene: &mut SceneView) {
    let (mut projection, bounds) = (scene.projection(), scene.initial_bounds());
    let place = slider(&mut projection.slice, bounds.low.w..=bounds.high.w).logarithmic(false);
    if ui.add(place.text("Place (w)")).changed() {
        scene.view.slice = Some(projection.slice);
    }
    let range = 0.005 * bounds.size()..=2.0 * bounds.size();
    if ui.add(slider(&mut projection.slice_width, range.clone()).text("Thickness")).changed() {
        scene.view.slice_width = Some(projection.slice_width.max(*range.start()));
    }
}

pub fn show(ui: &mut Ui, scene: &mut SceneView) {
    let (mut trail_length, second) = (scene.trail_length(), scene.base_speed());
    let (rules, can_be_table) = (scene.frame().rules.clone(), scene.can_be_table());
    let has_walls = !rules.walls.is_empty();
    let view = &mut scene.view;
    choice(ui, "Colour", &mut view.color, 120.0);
    choice(ui, "Shading (L)", &mut view.shading, 120.0);
    choice(ui, "Mesh (M)", &mut view.mesh, 120.0);
    choice(ui, "Sky", &mut view.sky, 120.0);
    choice(ui, "Effect (0 to 5)", &mut view.effect, 120.0);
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
        if rules.gravity.is_some() {
            ui.checkbox(&mut view.orbits, "Orbits");
        }
        if can_be_table && (view.table || !rules.zones.is_empty()) {
            ui.checkbox(&mut view.table, "Table");
        }
        let mut has_floor = view.floor != Floor::Hidden;
        if ui.checkbox(&mut has_floor, "Floor").changed() {
            view.floor = if has_floor { Floor::Plain } else { Floor::Hidden };
        }
    });
    if view.trails
        && ui
            .add(slider(&mut trail_length, 0.1 * second..=30.0 * second).text("Trail time"))
            .changed()
    {
        view.trail_length = Some(trail_length.max(0.01 * second));
    }
    ui.horizontal(|ui| [ui.color_edit_button_srgb(&mut view.sun_color), ui.label("Sunlight")]);
    ui.add(slider(&mut view.sun[0], -180.0..=180.0).text("Sun azimuth"));
    ui.add(slider(&mut view.sun[1], -90.0..=90.0).text("Sun height"));
    view.sun[1] = view.sun[1].clamp(-90.0, 90.0);
    if rules.gravity.is_some() && can_compress(&rules) {
        log_scale(ui, scene);
    }
}

fn log_scale(ui: &mut Ui, scene: &mut SceneView) {
    let (size, before) = (scene.initial_bounds().size(), scene.view.compress_beyond);
    let (mut is_on, mut distance) = (before.is_some(), before.unwrap_or(round_up(size / 100.0)));
    let hint =
        "Brings far bodies into the picture. Tools that place or measure show true distances.";
    ui.checkbox(&mut is_on, "Distances on a log scale").on_hover_text(hint);
    if is_on && ui.add(slider(&mut distance, 1e-3 * size..=size).text("Beyond")).changed() {
        distance = distance.clamp(1e-9 * size, size);
    }
    scene.view.compress_beyond = is_on.then_some(distance);
    if scene.view.compress_beyond != before {
        scene.fit();
    }
}
