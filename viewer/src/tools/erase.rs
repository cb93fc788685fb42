//! Taking away the bodies and the walls under the pointer.

use macroquad::math::{DVec2, DVec3};
use reprise_formats::scenario::{Action, BodyRef, MeshWall};
use reprise_formats::snapshot::BodyId;

use super::controls::Controls;
use super::life::set;
use super::wall::key_of;
use crate::live::InputSender;
use crate::scene::camera::Ray;
use crate::scene::scene_view::SceneView;

const COLOR: [u8; 3] = [255, 95, 95];
/// How far, in points, the pointer may miss a line.
const TOLERANCE: f64 = 7.0;
/// A fast drag is followed in up to this many steps a frame.
const MAX_STEPS: f64 = 32.0;
/// With more triangles, walls are searched only at a press.
const MAX_HOVERED_FACES: usize = 2000;

/// The frames lag behind the inputs, so it keeps what this drag has erased already.
#[derive(Default)]
pub struct Eraser {
    bodies: Vec<BodyId>,
    walls: Vec<MeshWall>,
}

impl Eraser {
    pub fn update(
        &mut self,
        scene: &mut SceneView,
        controls: &mut Controls,
        inputs: &mut InputSender,
    ) {
        let (left, rules) = (controls.left, scene.frame().rules.clone());
        if left.was_pressed {
            *self = Self::default();
        }
        let is_light =
            rules.walls.iter().map(MeshWall::face_count).sum::<usize>() <= MAX_HOVERED_FACES;
        if controls.is_over_scene {
            if let Some(ball) = scene.pick(controls.pointer).and_then(|id| scene.ball_of(id)) {
                scene.ring(ball, [COLOR[0], COLOR[1], COLOR[2], 255]);
            } else if let Some(number) =
                is_light.then(|| wall_at(scene, controls.pointer)).flatten()
            {
                scene.overlay.wall(&rules.walls[number], COLOR, 2.0);
            }
        }
        if !left.is_down && !left.was_released {
            return;
        }
        controls.claim_pointer();
        if !left.was_pressed && !left.is_dragged {
            return;
        }
        let steps = (controls.motion.length() / TOLERANCE).ceil().clamp(1.0, MAX_STEPS);
        for step in 0..steps as u32 {
            let place = controls.pointer - controls.motion * f64::from(step) / steps;
            // A drag through space would take every wall behind the bodies with it.
            let takes_walls = left.was_pressed || (is_light && scene.camera.is_flat);
            match scene.pick(place) {
                Some(id) if self.bodies.contains(&id) => {}
                Some(id) => {
                    self.bodies.push(id);
                    inputs.act(Action::RemoveBody(BodyRef::Id(id)));
                }
                None if takes_walls => wall_at(scene, place)
                    .into_iter()
                    .for_each(|it| self.erase(&rules.walls, it, inputs)),
                None => {}
            }
        }
    }

    fn erase(&mut self, walls: &[MeshWall], number: usize, inputs: &mut InputSender) {
        if !self.walls.contains(&walls[number]) {
            let still_before = walls[..number].iter().filter(|it| !self.walls.contains(it)).count();
            inputs.act(set(&key_of(&walls[number], still_before), "none"));
            self.walls.push(walls[number].clone());
        }
    }
}

/// The number of the nearest wall at a place in the window.
fn wall_at(scene: &SceneView, place: DVec2) -> Option<usize> {
    let (camera, ray) = (&scene.camera, scene.camera.ray(place));
    let miss = |ends: [[f64; 3]; 2]| {
        let (a, b) = camera.project(ends[0].into()).zip(camera.project(ends[1].into()))?;
        let along = ((place - a).dot(b - a) / (b - a).length_squared()).clamp(0.0, 1.0);
        Some(place.distance(a.lerp(b, along))).filter(|&miss| miss <= TOLERANCE)
    };
    // A wall that has just been drawn is seen edge on, so the edges of a polygon count too.
    let hits = |(number, wall): (usize, &MeshWall)| {
        let triangles = wall.triangles();
        let outlined = if wall.mesh().is_none() { &triangles[..] } else { &[] };
        let edges = outlined.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let lines = wall.segments().into_iter().chain(edges).filter_map(miss).map(|it| (0, it));
        let faces = triangles.iter().filter_map(|it| distance_to(ray, it.map(DVec3::from)));
        let nearest = lines.chain(faces.map(|it| (1, it))).min_by(by_rank);
        nearest.map(|rank| (rank, number))
    };
    let walls =
        scene.frame().rules.walls.iter().enumerate().filter(|_| scene.view.wall_opacity > 0.0);
    walls.filter_map(hits).min_by(|a, b| by_rank(&a.0, &b.0)).map(|(_, number)| number)
}

fn by_rank(a: &(u8, f64), b: &(u8, f64)) -> std::cmp::Ordering {
    a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
}

/// How far along a ray it goes through a triangle, if it does.
fn distance_to(Ray { origin, direction }: Ray, [a, b, c]: [DVec3; 3]) -> Option<f64> {
    let normal = (b - a).cross(c - a);
    let distance = (a - origin).dot(normal) / direction.dot(normal);
    let point = origin + direction * distance;
    let is_inside = [[a, b], [b, c], [c, a]]
        .iter()
        .all(|[p, q]| (*q - *p).cross(point - *p).dot(normal) >= 0.0);
    (is_inside && distance > 0.0).then_some(distance)
}
