//! Billiards: aiming, shooting, and how the game stands.

use reprise_formats::scenario::{Action, BodyRef};
use reprise_formats::snapshot::BodyId;

use super::direction;
use crate::history::forecast::WhatIf;
use crate::live::Live;
use crate::scene::colors::{ink, ramp};
use crate::scene::frame::length;
use crate::stage::Stage;

/// A press this many points from the cue ball still takes the cue.
const GRAB_SLACK: f64 = 40.0;
/// A pull of this many points is full power: short enough to fit between a cushion and the edge.
const FULL_PULL: f64 = 160.0;
/// At full power, the ball would cross the table this often in a second.
const FASTEST: f64 = 1.6;
/// Slower than this many tables a second is still.
const STILL: f64 = 1e-3;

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
    pub fn of(stage: &Stage) -> Self {
        let (bodies, cue) = (&stage.frame.bodies, cue_ball(stage));
        let inputs = stage.reader().scenario().map_or(&[][..], |scenario| &scenario.inputs);
        let shots = inputs.iter().filter(|input| {
            input.interactive
                && input.time <= bodies.time
                && matches!(input.action, Action::SetBody { .. })
        });
        Self {
            score: stage.frame.stats.map_or(0.0, |stats| stats.score),
            shots: shots.count(),
            balls_left: (0..bodies.len())
                .filter(|&row| !bodies.fixed[row] && Some(bodies.ids[row]) != cue)
                .count(),
            can_shoot: cue.is_some_and(|cue| is_still(stage, cue)),
        }
    }
}

/// The body that `[view]` names, or else the first.
fn cue_ball(stage: &Stage) -> Option<BodyId> {
    match &stage.view.cue {
        Some(cue) => stage.frame.id_of(cue),
        None => stage.frame.bodies.ids.first().copied(),
    }
}

fn is_still(stage: &Stage, id: BodyId) -> bool {
    let velocity = stage.frame.bodies.row_of(id).and_then(|row| stage.frame.bodies.velocity(row));
    velocity
        .is_some_and(|velocity| length(velocity) * stage.usual_speed <= STILL * stage.home.size())
}

impl Cue {
    pub fn update(&mut self, stage: &mut Stage, live: &mut Live) -> Option<WhatIf> {
        let was_aiming = self.power.take().is_some();
        let id = cue_ball(stage)?;
        let ball = stage.ball_of(id)?;
        let (left, pull) = (stage.controls.left, ball.center - stage.pointer_at(ball.center));
        let points = (pull.length() - ball.radius) / stage.camera.units_per_point(ball.center);
        let takes_cue = left.was_pressed && points < GRAB_SLACK;
        if !is_still(stage, id) {
            if takes_cue {
                stage.messages.info("Wait until the cue ball is still");
            }
            return None;
        }
        if !was_aiming && !takes_cue {
            stage.ring(ball, ink(stage.view.sky, 130));
            return None;
        }
        stage.controls.claim_pointer();
        // A right click, or letting go on the ball, calls the shot off.
        if stage.controls.right.was_pressed {
            return None;
        }
        let (aim, power) = (pull.normalize_or_zero(), (points / FULL_PULL).clamp(0.0, 1.0));
        let speed = FASTEST * power.powf(1.5) * stage.home.size() / stage.usual_speed;
        let velocity = Some(direction(aim * speed));
        let shot = Action::SetBody {
            body: BodyRef::Id(id),
            position: None,
            velocity,
            mass: None,
            radius: None,
        };
        if !left.is_down {
            if left.is_dragged && power > 0.0 {
                live.act(stage, shot);
                stage.timeline.is_playing = true;
            }
            return None;
        }
        self.power = Some(power);
        if left.is_dragged {
            live.take_over(stage);
        }
        let tip = ball.center - aim * (1.6 * ball.radius + 0.05 * power * stage.home.size());
        let [red, green, blue] = ramp(1.0 - 0.6 * power as f32);
        stage.overlay.line(tip, tip - aim * 0.25 * stage.home.size(), [red, green, blue, 240], 4.0);
        Some(WhatIf {
            body: Some(id),
            actions: vec![shot],
            horizon: 3.0 * stage.usual_speed,
            is_shot: true,
        })
    }
}
