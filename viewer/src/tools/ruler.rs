//! Measuring between two places or bodies. It changes nothing in the run.

use macroquad::math::{DVec2, DVec3};
use reprise_formats::snapshot::BodyId;

use super::controls::Controls;
use super::wall::corner_near;
use crate::scene::scene_view::SceneView;

const COLOR: [u8; 4] = [120, 225, 235, 255];
/// Half the length of the mark at each end, in points.
const MARK: f64 = 6.0;

#[derive(Clone, Copy)]
enum End {
    Place(DVec3),
    /// It moves with the body's centre.
    Body(BodyId),
}

#[derive(Default)]
pub struct Ruler(Option<[End; 2]>);

impl Ruler {
    /// A drag lays it, and a click takes it away.
    pub fn update(&mut self, scene: &SceneView, controls: &mut Controls) {
        let left = controls.left;
        if !left.is_down && !left.was_released {
            return;
        }
        controls.claim_pointer();
        let start = self.0.filter(|_| !left.was_pressed).map(|[start, _]| start);
        let start = start.unwrap_or_else(|| end_at(scene, left.pressed_at, scene.camera.target));
        let through = place_of(scene, start).unwrap_or(scene.camera.target);
        self.0 = (!left.was_clicked).then(|| [start, end_at(scene, controls.pointer, through)]);
    }

    /// Returns its ends, if it is shown. It stays while another tool is used.
    pub fn draw(&self, scene: &mut SceneView) -> Option<[DVec3; 2]> {
        let [from, to] = self.0?.map(|end| place_of(scene, end));
        let ends: [DVec3; 2] = from.zip(to).filter(|(from, to)| from != to)?.into();
        let [from, to] = ends.map(|end| scene.projection().place(end));
        let across = (to - from).cross(scene.camera.world_from_view().z_axis).normalize_or_zero();
        scene.overlay.line(from, to, COLOR, 1.5);
        for end in [from, to] {
            let half = across * MARK * scene.camera.units_per_point(end);
            scene.overlay.line(end - half, end + half, COLOR, 1.5);
        }
        Some(ends)
    }
}

fn end_at(scene: &SceneView, pointer: DVec2, through: DVec3) -> End {
    let place = || corner_near(scene, pointer).unwrap_or(scene.camera.unproject(pointer, through));
    scene.pick(pointer).map_or_else(|| End::Place(place()), End::Body)
}

fn place_of(scene: &SceneView, end: End) -> Option<DVec3> {
    match end {
        End::Place(place) => Some(place),
        End::Body(id) => scene.frame().position_of(id),
    }
}
