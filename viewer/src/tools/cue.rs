//! Billiards: aiming, shooting, and how the game stands.

use macroquad::math::DVec3;
use reprise_formats::scenario::{Action, BodyRef};
use reprise_formats::snapshot::BodyId;
use reprise_sim::analysis::forecast::ForecastRequest;

use super::controls::Controls;
use super::{HORIZON, cue_stick, to_point};
use crate::live::InputSender;
use crate::messages::Messages;
use crate::playback::revision::RecordingRevision;
use crate::scene::frame::{length, to_world};
use crate::scene::scene_view::SceneView;

/// A press this many points from the cue ball still starts aiming.
const GRAB_TOLERANCE: f64 = 40.0;
/// A pull of this many points is full power: short enough to fit between a cushion and the edge.
const FULL_PULL: f64 = 160.0;
/// At full power, the ball would cross the table this often in a second.
const MAX_SPEED: f64 = 1.6;
/// Slower than this many tables a second is still.
const STILL_SPEED: f64 = 1e-3;

#[derive(Default)]
pub struct Cue {
    /// From 0 to 1, while aiming.
    pub power: Option<f64>,
}

/// How the game stands in the frame that is shown.
pub struct Game {
    pub score: f64,
    pub shots: usize,
    pub balls_left: usize,
    pub can_shoot: bool,
}

impl Game {
    pub fn of(scene: &SceneView, recording: &RecordingRevision) -> Self {
        let (bodies, cue) = (&scene.frame().bodies, cue_ball(scene));
        let shots = recording.inputs().iter().filter(|input| {
            input.interactive
                && input.time <= bodies.time
                && matches!(input.action, Action::SetBody { .. })
        });
        Self {
            score: scene.frame().stats.map_or(0.0, |stats| stats.score),
            shots: shots.count(),
            balls_left: (0..bodies.len())
                .filter(|&row| !bodies.fixed[row] && Some(bodies.ids[row]) != cue)
                .count(),
            can_shoot: cue.is_some_and(|cue| is_still(scene, cue)),
        }
    }
}

/// The body that `[view]` names, or else the first.
fn cue_ball(scene: &SceneView) -> Option<BodyId> {
    match &scene.view.cue {
        Some(cue) => scene.frame().id_of(cue),
        None => scene.frame().bodies.ids.first().copied(),
    }
}

fn is_still(scene: &SceneView, id: BodyId) -> bool {
    let velocity =
        scene.frame().bodies.row_of(id).and_then(|row| scene.frame().bodies.velocity(row));
    velocity.is_some_and(|velocity| {
        length(velocity) * scene.base_speed() <= STILL_SPEED * scene.initial_bounds().size()
    })
}

/// Where the cue points until the user aims it.
fn toward_nearest(scene: &SceneView, cue: BodyId, from: DVec3) -> DVec3 {
    let bodies = &scene.frame().bodies;
    let others = (0..bodies.len()).filter(|&row| bodies.ids[row] != cue && !bodies.fixed[row]);
    let offsets = others.map(|row| to_world(bodies.position(row)) - from);
    let nearest = offsets.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    nearest.and_then(DVec3::try_normalize).unwrap_or(DVec3::X)
}

impl Cue {
    pub fn update(
        &mut self,
        scene: &mut SceneView,
        controls: &mut Controls,
        inputs: &mut InputSender,
        messages: &mut Messages,
    ) -> Option<ForecastRequest> {
        let was_aiming = self.power.take().is_some();
        let id = cue_ball(scene)?;
        let ball = scene.ball_of(id)?;
        let (left, pull) =
            (controls.left, ball.center - scene.camera.unproject(controls.pointer, ball.center));
        let points = (pull.length() - ball.radius) / scene.camera.units_per_point(ball.center);
        let starts_aiming = left.was_pressed && points < GRAB_TOLERANCE;
        if !is_still(scene, id) {
            if starts_aiming {
                messages.info("Wait until the cue ball is still");
            }
            return None;
        }
        if !was_aiming && !starts_aiming {
            cue_stick::draw(scene, ball, toward_nearest(scene, id, ball.center), 0.0);
            return None;
        }
        controls.claim_pointer();
        // A right click, or letting go on the ball, calls the shot off.
        if controls.right.was_pressed {
            return None;
        }
        let (aim, power) = (pull.normalize_or_zero(), (points / FULL_PULL).clamp(0.0, 1.0));
        let speed =
            MAX_SPEED * power.powf(1.5) * scene.initial_bounds().size() / scene.base_speed();
        let velocity = Some(to_point(aim * speed));
        let shot = Action::SetBody {
            body: BodyRef::Id(id),
            position: None,
            velocity,
            mass: None,
            radius: None,
        };
        if !left.is_down {
            if left.is_dragged && power > 0.0 {
                inputs.act(shot);
                inputs.playback.timeline.is_playing = true;
            }
            return None;
        }
        self.power = Some(power);
        if left.is_dragged {
            inputs.go_live();
        }
        cue_stick::draw(scene, ball, aim, power);
        Some(ForecastRequest {
            body: Some(id),
            actions: vec![shot],
            horizon: HORIZON * scene.base_speed(),
            is_shot: true,
        })
    }
}
