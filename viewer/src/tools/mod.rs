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
use reprise_sim::analysis::forecast::ForecastRequest;
use reprise_sim::replay::SMALL_SCENE;

use crate::history::forecast::{Forecaster, Origin, forecaster};
use crate::history::wraps;
use crate::live::Live;
use crate::scene::bounds::Bounds;
use crate::scene::colors::foreground;
use crate::scene::frame::to_world;
use crate::scene::projection::Ball;
use crate::state::ViewerState;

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
    pub fn new(state: &ViewerState) -> Self {
        Self {
            species: 0,
            repeller: life::Repeller::default(),
            cue: cue::Cue::default(),
            spawner: spawn::Spawner::new(state),
            throw: throw::Throw::default(),
            forecaster: forecaster(&state.machine),
            wants_copy: false,
        }
    }

    /// Whether a forecast needs copies of the live engine.
    pub fn wants_copy(&self) -> bool {
        self.wants_copy
    }

    pub fn update(&mut self, state: &mut ViewerState, live: &mut Live) {
        self.species = self.species.min(state.frame.rules.species.len().saturating_sub(1));
        self.repeller.update(state, live);
        let request = match state.view.tool {
            _ if state.camera.is_flying => None,
            Tool::Select => None,
            Tool::Spawn => self.spawner.spawn(state, live, self.species),
            Tool::Brush => self.spawner.brush(state, live, self.species),
            Tool::Throw => self.throw.update(state, live),
            Tool::Cue => self.cue.update(state, live),
        };
        if state.controls.left.was_clicked
            && !state.controls.is_claimed()
            && !state.camera.is_flying
        {
            state.selected = state.pick();
        }
        let horizon = HORIZON * state.base_speed;
        let of_selected = state.selected.map(|body| ForecastRequest {
            body: Some(body),
            actions: Vec::new(),
            horizon,
            is_shot: false,
        });
        self.forecast(state, live, request.or(of_selected));
    }

    /// Comes after the stage has its new frame, so that the ring keeps up with the body.
    pub fn mark_selected(&self, state: &mut ViewerState) {
        if let Some(ball) = state.selected.and_then(|id| state.ball_of(id)) {
            state.ring(ball, [255, 214, 90, 255]);
        }
    }

    pub fn reset_workers(&mut self, state: &ViewerState) {
        self.forecaster = forecaster(&state.machine);
    }

    /// Called when another tool is chosen, so that nothing stays held.
    pub fn end_gesture(&mut self, state: &mut ViewerState, live: &mut Live) {
        self.throw.let_go(state, live);
    }

    fn forecast(&mut self, state: &mut ViewerState, live: &Live, request: Option<ForecastRequest>) {
        self.wants_copy = request.is_some();
        let origin = match state.frame.bodies.len() {
            _ if live.is_live(state) => live.engine_copy.clone().map(Origin::Live),
            ..=SMALL_SCENE => Some(Origin::Replay(state.recording().clone(), state.frame.time())),
            _ => Some(Origin::Frames(state.recording().clone(), state.frame.time())),
        };
        let radius = request
            .as_ref()
            .and_then(|request| state.ball_of(request.body?))
            .map_or(0.0, |ball| ball.radius);
        self.forecaster.update(origin.zip(request));
        let Some(forecast) = self.forecaster.latest() else { return };
        let wraps = wraps(&state.frame.rules);
        for (path, color) in [
            (&forecast.path, foreground(state.view.sky, 0)),
            (&forecast.struck_path, [255, 214, 90, 0]),
        ] {
            for (index, pair) in path
                .windows(2)
                .map(|pair| [to_world(&pair[0]), to_world(&pair[1])])
                .enumerate()
                .filter(|(_, pair)| !wraps(pair[0], pair[1]))
            {
                let opacity = 210 - (150 * index / path.len()) as u8;
                state.overlay.line(pair[0], pair[1], [color[0], color[1], color[2], opacity], 1.3);
            }
        }
        if let Some(center) = forecast.contact {
            state.overlay.outline(
                &state.camera,
                Ball { center: to_world(&center), radius },
                foreground(state.view.sky, 220),
                1.2,
            );
        }
    }
}

/// The nearest place to `at` where a ball is inside the boundary.
fn inside(state: &ViewerState, at: DVec3, radius: f64) -> DVec3 {
    let Some(boundary) = &state.frame.rules.boundary else { return at };
    let bounds = Bounds::of_region(&boundary.region, state.frame.bodies.dimensions);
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
