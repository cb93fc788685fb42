//! Grabbing a body, dragging it, and letting go.

use macroquad::math::DVec3;
use reprise_formats::scenario::{Action, BodyRef};
use reprise_formats::snapshot::{BodyId, Point};
use reprise_sim::analysis::forecast::ForecastRequest;

use super::controls::Controls;
use super::{HORIZON, clamp_to_boundary, to_point};
use crate::live::InputSender;
use crate::scene::frame::to_world;
use crate::scene::scene_view::SceneView;

/// The pointer's velocity is averaged over about this many seconds.
const SMOOTHING: f64 = 0.07;

#[derive(Default)]
pub struct Throw(Option<Grab>);

struct Grab {
    body: BodyId,
    radius: f64,
    was_fixed: bool,
    /// Where the body is held, and where that is from the pointer.
    position: Point,
    offset: DVec3,
    pointer: DVec3,
    /// For each second on the clock.
    pointer_velocity: DVec3,
}

impl Grab {
    fn set(&self, position: Option<Point>, velocity: Option<Point>) -> Action {
        Action::SetBody {
            body: BodyRef::Id(self.body),
            position,
            velocity,
            mass: None,
            radius: None,
        }
    }

    /// A held body is at rest, so the velocity comes after the release.
    fn throw(&self, speed: f64) -> Vec<Action> {
        let velocity = Some(to_point(self.pointer_velocity / speed));
        if self.was_fixed {
            Vec::new()
        } else {
            vec![Action::Release(BodyRef::Id(self.body)), self.set(None, velocity)]
        }
    }
}

impl Throw {
    pub fn update(
        &mut self,
        scene: &mut SceneView,
        controls: &mut Controls,
        inputs: &mut InputSender,
    ) -> Option<ForecastRequest> {
        if controls.left.was_pressed {
            self.grab(scene, controls, inputs);
        }
        let grab = self.0.as_mut()?;
        controls.claim_pointer();
        let pointer = scene.camera.unproject(controls.pointer, to_world(&grab.position));
        let seconds = controls.seconds.max(1e-4);
        // The frame of the release may be short and have no motion of its own.
        if controls.left.is_down || pointer != grab.pointer {
            let weight = 1.0 - (-seconds / SMOOTHING).exp();
            grab.pointer_velocity =
                grab.pointer_velocity.lerp((pointer - grab.pointer) / seconds, weight);
        }
        let at = clamp_to_boundary(scene, pointer + grab.offset, grab.radius);
        if std::mem::replace(&mut grab.pointer, pointer) != pointer {
            grab.position = at.extend(grab.position[3]).into();
            inputs.adjust("drag", grab.set(Some(grab.position), None), false);
        }
        if !controls.left.is_down {
            self.release(inputs);
            return None;
        }
        scene.overlay.translucent_ball(
            at,
            grab.radius * scene.projection().scale,
            [255, 214, 90, 70],
        );
        let actions =
            [vec![grab.set(Some(grab.position), None)], grab.throw(inputs.playback.timeline.speed)]
                .concat();
        Some(ForecastRequest {
            body: Some(grab.body),
            actions,
            horizon: HORIZON * scene.base_speed(),
            is_shot: false,
        })
    }

    pub fn release(&mut self, inputs: &mut InputSender) {
        let Some(grab) = self.0.take() else { return };
        inputs.adjust("drag", grab.set(Some(grab.position), None), true);
        grab.throw(inputs.playback.timeline.speed)
            .into_iter()
            .for_each(|action| inputs.act(action));
    }

    fn grab(
        &mut self,
        scene: &mut SceneView,
        controls: &Controls,
        inputs: &mut InputSender,
    ) -> Option<()> {
        let body = scene.pick(controls.pointer)?;
        let bodies = scene.frame().bodies.clone();
        let row = bodies.row_of(body)?;
        let at = to_world(bodies.position(row));
        let pointer = scene.camera.unproject(controls.pointer, at);
        self.0 = Some(Grab {
            body,
            radius: bodies.radii[row],
            was_fixed: bodies.fixed[row],
            position: at.extend(bodies.position(row).get(3).copied().unwrap_or(0.0)).into(),
            offset: at - pointer,
            pointer,
            pointer_velocity: DVec3::ZERO,
        });
        scene.selected = Some(body);
        if !bodies.fixed[row] {
            inputs.act(Action::Hold(BodyRef::Id(body)));
        }
        Some(())
    }
}
