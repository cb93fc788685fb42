//! Grabbing a body, dragging it, and letting go.

use macroquad::math::DVec3;
use reprise_formats::scenario::{Action, BodyRef};
use reprise_formats::snapshot::{BodyId, Point};
use reprise_sim::analysis::forecast::ForecastRequest;

use super::controls::Controls;
use super::{direction, inside};
use crate::live::InputSender;
use crate::scene::frame::to_world;
use crate::scene::scene_view::SceneView;

/// The hand's velocity is averaged over about this many seconds.
const SMOOTHING: f64 = 0.07;

#[derive(Default)]
pub struct Throw(Option<Grip>);

struct Grip {
    body: BodyId,
    radius: f64,
    was_fixed: bool,
    /// Where the body is held, and where that is from the pointer.
    position: Point,
    offset: DVec3,
    hand: DVec3,
    /// For each second on the clock.
    hand_velocity: DVec3,
}

impl Grip {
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
        let velocity = Some(direction(self.hand_velocity / speed));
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
        let grip = self.0.as_mut()?;
        controls.claim_pointer();
        let hand = scene.camera.unproject(controls.pointer, to_world(&grip.position));
        let seconds = controls.seconds.max(1e-4);
        // The frame of the release may be short and have no motion of its own.
        if controls.left.is_down || hand != grip.hand {
            let weight = 1.0 - (-seconds / SMOOTHING).exp();
            grip.hand_velocity = grip.hand_velocity.lerp((hand - grip.hand) / seconds, weight);
        }
        let at = inside(scene, hand + grip.offset, grip.radius);
        if std::mem::replace(&mut grip.hand, hand) != hand {
            grip.position = at.extend(grip.position[3]).into();
            inputs.adjust("drag", grip.set(Some(grip.position), None), false);
        }
        if !controls.left.is_down {
            self.let_go(inputs);
            return None;
        }
        scene.overlay.translucent_ball(
            at,
            grip.radius * scene.projection().scale,
            [255, 214, 90, 70],
        );
        let actions =
            [vec![grip.set(Some(grip.position), None)], grip.throw(inputs.playback.timeline.speed)]
                .concat();
        Some(ForecastRequest {
            body: Some(grip.body),
            actions,
            horizon: 3.0 * scene.base_speed(),
            is_shot: false,
        })
    }

    pub fn let_go(&mut self, inputs: &mut InputSender) {
        let Some(grip) = self.0.take() else { return };
        inputs.adjust("drag", grip.set(Some(grip.position), None), true);
        grip.throw(inputs.playback.timeline.speed)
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
        let hand = scene.camera.unproject(controls.pointer, at);
        self.0 = Some(Grip {
            body,
            radius: bodies.radii[row],
            was_fixed: bodies.fixed[row],
            position: at.extend(bodies.position(row).get(3).copied().unwrap_or(0.0)).into(),
            offset: at - hand,
            hand,
            hand_velocity: DVec3::ZERO,
        });
        scene.selected = Some(body);
        if !bodies.fixed[row] {
            inputs.act(Action::Hold(BodyRef::Id(body)));
        }
        Some(())
    }
}
