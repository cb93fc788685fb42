use macroquad::math::{DVec2, DVec3};
use reprise_formats::scenario::view::Viewpoint;
use reprise_formats::scenario::{Region, Shape};
use reprise_viewer::scene::bounds::Bounds;
use reprise_viewer::scene::camera::{Camera, Viewport};

fn camera(dimensions: usize) -> (Camera, Bounds) {
    let region =
        Region { center: [1e7, 5.0, 0.0, 0.0], shape: Shape::Box { size: [8.0, 2.0, 4.0, 0.0] } };
    let bounds = Bounds::of_region(&region, dimensions);
    (Camera::new(dimensions, bounds, &Viewpoint::default()), bounds)
}

#[test]
fn a_fitted_scene_fills_any_window_without_leaving_it() {
    for (dimensions, width) in [(2, 300.0), (2, 2000.0), (3, 300.0), (3, 2000.0)] {
        let (mut camera, bounds) = camera(dimensions);
        camera.set_viewport(Viewport::of_size(width, 600.0));
        let reach = |corner| {
            ((camera.project(corner).unwrap() / camera.viewport.size) * 2.0 - 1.0)
                .abs()
                .max_element()
        };
        let furthest = bounds.corners().map(reach).into_iter().fold(0.0, f64::max);
        assert!((0.85..1.0).contains(&furthest), "{furthest}");
    }
}

#[test]
fn what_is_under_the_pointer_stays_there_when_zooming_and_follows_a_pan() {
    for dimensions in [2, 3] {
        let (mut camera, _) = camera(dimensions);
        let (pointer, drag) = (DVec2::new(200.0, 100.0), DVec2::new(30.0, -20.0));
        let point = camera.unproject(pointer, camera.target);
        let ray = camera.ray(pointer);
        assert!((point - ray.origin).cross(ray.direction).length() < 1e-6);
        camera.zoom(3.0, pointer);
        camera.pan(drag);
        assert!(camera.project(point).unwrap().distance(pointer + drag) < 1e-3);
    }
}

#[test]
fn looking_keeps_the_eye_and_flying_up_is_straight_up() {
    let (mut camera, _) = camera(3);
    let eye = camera.eye();
    camera.look(DVec2::new(300.0, 80.0));
    camera.fly(0.0, 1.0, 0.0);
    assert!((camera.eye() - eye).distance(DVec3::Y * camera.span) < 1e-6);
}
