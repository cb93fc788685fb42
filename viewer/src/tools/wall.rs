//! Drawing a straight wall. In space it is a rectangle that reaches through the scene along the line
//! of sight.

use macroquad::math::{DVec2, DVec3};
use reprise_formats::scenario::{MeshWall, Rules, WallShape};
use toml::{Table, Value};

use super::controls::Controls;
use super::life::set;
use crate::live::InputSender;
use crate::messages::Messages;
use crate::scene::scene_view::SceneView;

/// An end within this many points of another wall's corner joins it.
const SNAP_DISTANCE: f64 = 9.0;
/// With Shift, the slope is a multiple of this many degrees.
const SNAP_ANGLE: f64 = 15.0;
const NAME: &str = "drawn ";

pub struct WallTool {
    /// Of the next wall.
    pub restitution: f64,
    pub friction: f64,
    start: Option<DVec3>,
    /// The number in the last name, since the frames lag behind the inputs.
    last_number: u64,
}

impl WallTool {
    /// New walls are like the scene's last one, or else like its boundary.
    pub fn new(rules: &Rules) -> Self {
        let of_wall = rules.walls.last().map(|it| (it.restitution, it.friction));
        let like = of_wall.or(rules.boundary.map(|it| (it.restitution, it.friction)));
        let (restitution, friction) = like.unwrap_or((1.0, 0.0));
        Self { restitution, friction, start: None, last_number: 0 }
    }

    /// Returns the ends of the wall while it is being drawn.
    pub fn update(
        &mut self,
        scene: &mut SceneView,
        controls: &mut Controls,
        inputs: &mut InputSender,
        messages: &mut Messages,
    ) -> Option<[DVec3; 2]> {
        let (left, camera, dimensions) =
            (controls.left, scene.camera, scene.frame().bodies.dimensions);
        if left.was_pressed && dimensions == 4 {
            messages.info("Walls need 2 or 3 dimensions");
        } else if left.was_pressed {
            let place = camera.unproject(left.pressed_at, camera.target);
            self.start = Some(corner_near(scene, left.pressed_at).unwrap_or(place));
        }
        let from = self.start.take().filter(|_| !controls.right.was_pressed)?;
        if left.is_dragged {
            controls.claim_pointer();
        }
        let (axes, pointer) = (camera.world_from_view(), camera.unproject(controls.pointer, from));
        let to = if controls.shift {
            let drag = (axes.transpose() * (pointer - from)).truncate();
            let angle = (drag.y.atan2(drag.x).to_degrees() / SNAP_ANGLE).round() * SNAP_ANGLE;
            // The sine of 180 degrees is not quite 0, and a ball would slide off a level wall.
            let direction = DVec2::from_angle(angle.to_radians()).to_array();
            let direction =
                DVec2::from(direction.map(|it| if it.abs() < 1e-12 { 0.0 } else { it }));
            from + axes * (direction * drag.dot(direction)).extend(0.0)
        } else {
            corner_near(scene, controls.pointer).unwrap_or(pointer)
        };
        let depth =
            |end: DVec3| axes.z_axis * (scene.initial_bounds().center() - end).dot(axes.z_axis);
        let half = axes.z_axis * scene.initial_bounds().radius();
        let points = match dimensions {
            2 => vec![from, to],
            _ => [(from, -half), (to, -half), (to, half), (from, half)]
                .map(|(end, side)| end + depth(end) + side)
                .into(),
        };
        if left.is_down {
            self.start = Some(from);
            let [red, green, blue] = MeshWall::COLOR;
            scene.overlay.path(&[&points[..], &points[..1]].concat(), [red, green, blue, 255], 3.0);
            return Some([from, to]);
        }
        if left.was_released && left.is_dragged && from != to {
            let points: Vec<Vec<f64>> =
                points.iter().map(|it| it.to_array()[..dimensions].into()).collect();
            let keys: [(&str, Value); 3] = [
                ("points", points.into()),
                ("restitution", self.restitution.into()),
                ("friction", self.friction.into()),
            ];
            let wall: Table = keys.into_iter().map(|(key, value)| (key.into(), value)).collect();
            inputs.act(set(&format!("wall.{}", self.next_name(scene)), wall));
        }
        None
    }

    fn next_name(&mut self, scene: &SceneView) -> String {
        let number = |wall: &MeshWall| wall.name.as_ref()?.strip_prefix(NAME)?.parse::<u32>().ok();
        let numbers = scene.frame().rules.walls.iter().filter_map(number).map(u64::from);
        self.last_number = numbers.fold(self.last_number, u64::max) + 1;
        format!("{NAME}{}", self.last_number)
    }
}

/// The dotted key of a wall: by its name if that can be written, since an input renumbers the walls.
pub fn key_of(wall: &MeshWall, number: usize) -> String {
    match wall.name.as_ref().filter(|name| !name.contains('"')) {
        Some(name) if name.contains('.') => format!("wall.\"{name}\""),
        Some(name) => format!("wall.{name}"),
        None => format!("wall.{number}"),
    }
}

/// In a plane, the corner of a wall that is at the pointer.
pub(super) fn corner_near(scene: &SceneView, pointer: DVec2) -> Option<DVec3> {
    let lines =
        scene.frame().rules.walls.iter().filter(|it| matches!(it.shape, WallShape::Line(_)));
    let corners = lines.flat_map(MeshWall::vertices).map(DVec3::from);
    let near = corners.filter_map(|it| Some((scene.camera.project(it)?.distance(pointer), it)));
    near.filter(|it| it.0 <= SNAP_DISTANCE).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}
