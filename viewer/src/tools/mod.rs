//! What the mouse does to a scene. Each gesture becomes a recorded input.

pub mod cue;
pub mod life;
pub mod navigate;
mod spawn;
mod throw;

use macroquad::math::DVec3;
use reprise_formats::scenario::Shape;
use reprise_formats::scenario::view::Tool;
use reprise_formats::snapshot::Point;

use crate::history::forecast::{Forecaster, Origin, WhatIf, forecaster};
use crate::history::wraps;
use crate::live::Live;
use crate::playback::seeker::SMALL_SCENE;
use crate::scene::bounds::Bounds;
use crate::scene::colors::ink;
use crate::scene::lens::Ball;
use crate::stage::Stage;

/// How far a selected body's path is predicted, in seconds at the usual speed.
const HORIZON: f64 = 3.0;

pub struct Tools {
    /// The species that the spawn tool and the brush add.
    pub species: usize,
    pub repeller: life::Repeller,
    pub cue: cue::Cue,
    spawner: spawn::Spawner,
    throw: throw::Throw,
    forecaster: Forecaster,
    wants_copy: bool,
}

impl Tools {
    pub fn new(stage: &Stage) -> Self {
        Self {
            species: 0,
            repeller: life::Repeller::default(),
            cue: cue::Cue::default(),
            spawner: spawn::Spawner::new(stage),
            throw: throw::Throw::default(),
            forecaster: forecaster(&stage.machine),
            wants_copy: false,
        }
    }

    /// Whether a forecast needs copies of the live engine.
    pub fn wants_copy(&self) -> bool {
        self.wants_copy
    }

    pub fn update(&mut self, stage: &mut Stage, live: &mut Live) {
        self.species = self.species.min(stage.frame.rules.species.len().saturating_sub(1));
        self.repeller.update(stage, live);
        let what_if = match stage.view.tool {
            _ if stage.camera.is_flying => None,
            Tool::Select => None,
            Tool::Spawn => self.spawner.spawn(stage, live, self.species),
            Tool::Brush => self.spawner.brush(stage, live, self.species),
            Tool::Throw => self.throw.update(stage, live),
            Tool::Cue => self.cue.update(stage, live),
        };
        if stage.controls.left.was_clicked
            && !stage.controls.is_claimed()
            && !stage.camera.is_flying
        {
            stage.selected = stage.pick();
        }
        let horizon = HORIZON * stage.usual_speed;
        let of_selected = stage.selected.map(|body| WhatIf {
            body: Some(body),
            actions: Vec::new(),
            horizon,
            is_shot: false,
        });
        self.forecast(stage, live, what_if.or(of_selected));
    }

    /// Comes after the stage has its new frame, so that the ring keeps up with the body.
    pub fn mark_selected(&self, stage: &mut Stage) {
        if let Some(ball) = stage.selected.and_then(|id| stage.ball_of(id)) {
            stage.ring(ball, [255, 214, 90, 255]);
        }
    }

    pub fn forget_recording(&mut self, stage: &Stage) {
        self.forecaster = forecaster(&stage.machine);
    }

    /// Called when another tool is chosen, so that nothing stays held.
    pub fn drop_gesture(&mut self, stage: &mut Stage, live: &mut Live) {
        self.throw.let_go(stage, live);
    }

    fn forecast(&mut self, stage: &mut Stage, live: &Live, what_if: Option<WhatIf>) {
        self.wants_copy = what_if.is_some();
        let origin = match stage.frame.bodies.len() {
            _ if live.is_at_head(stage) => live.present.clone().map(Origin::Live),
            ..=SMALL_SCENE => Some(Origin::Replay(stage.edition(), stage.frame.time())),
            _ => Some(Origin::Frames(stage.edition(), stage.frame.time())),
        };
        let radius = what_if
            .as_ref()
            .and_then(|what_if| stage.ball_of(what_if.body?))
            .map_or(0.0, |ball| ball.radius);
        self.forecaster.follow(origin.zip(what_if));
        let Some(forecast) = self.forecaster.latest() else { return };
        let wraps = wraps(&stage.frame.rules);
        for (path, color) in
            [(&forecast.path, ink(stage.view.sky, 0)), (&forecast.struck_path, [255, 214, 90, 0])]
        {
            for (index, pair) in
                path.windows(2).enumerate().filter(|(_, pair)| !wraps(pair[0], pair[1]))
            {
                let opacity = 210 - (150 * index / path.len()) as u8;
                stage.overlay.line(pair[0], pair[1], [color[0], color[1], color[2], opacity], 1.3);
            }
        }
        if let Some(center) = forecast.contact {
            stage.overlay.outline(
                &stage.camera,
                Ball { center, radius },
                ink(stage.view.sky, 220),
                1.2,
            );
        }
    }
}

/// The nearest place to `at` where a ball is inside the boundary.
fn inside(stage: &Stage, at: DVec3, radius: f64) -> DVec3 {
    let Some(boundary) = &stage.frame.rules.boundary else { return at };
    let bounds = Bounds::of_region(&boundary.region, stage.frame.bodies.dimensions);
    // Round-off must not put it outside.
    let room = ((bounds.half() - radius) * (1.0 - 1e-9)).max(DVec3::ZERO);
    bounds.center()
        + match boundary.region.shape {
            Shape::Box { .. } => (at - bounds.center()).clamp(-room, room),
            Shape::Sphere { .. } => (at - bounds.center()).clamp_length_max(room.x),
        }
}

fn direction(vector: DVec3) -> Point {
    vector.extend(0.0).into()
}
