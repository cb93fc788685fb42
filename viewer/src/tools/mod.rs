//! What the mouse does to a scene. Each gesture becomes a recorded input.

pub mod controls;
pub mod cue;
mod cue_stick;
mod erase;
pub mod life;
pub mod navigate;
pub mod pointer_force;
mod ruler;
mod spawn;
pub mod suitable;
mod throw;
pub mod wall;
pub mod window_events;

use controls::Controls;
use macroquad::math::DVec3;
use reprise_formats::scenario::Shape;
use reprise_formats::scenario::view::Tool;
use reprise_formats::snapshot::Point;
use reprise_sim::Machine;
use reprise_sim::analysis::forecast::ForecastRequest;
use reprise_sim::replay::SMALL_SCENE;

use crate::history::forecast::{Forecaster, Origin, forecaster};
use crate::history::wraps;
use crate::live::InputSender;
use crate::messages::Messages;
use crate::scene::bounds::Bounds;
use crate::scene::colors::foreground;
use crate::scene::frame::to_world;
use crate::scene::projection::Ball;
use crate::scene::scene_view::SceneView;

/// How far ahead a path is forecast, in seconds at the base speed.
const HORIZON: f64 = 3.0;

pub struct Tools {
    /// The species that the spawn tool and the brush add.
    pub species: usize,
    pub pointer_force: pointer_force::PointerForce,
    pub wall: wall::WallTool,
    /// The ends of the ruler or of the wall that is being drawn, to write its length beside.
    pub measured: Option<[DVec3; 2]>,
    pub cue: cue::Cue,
    ruler: ruler::Ruler,
    eraser: erase::Eraser,
    spawner: spawn::Spawner,
    throw: throw::Throw,
    forecaster: Forecaster,
    wants_copy: bool,
}

impl Tools {
    pub fn new(scene: &SceneView, machine: &Machine) -> Self {
        Self {
            species: spawn::commonest_species(scene),
            pointer_force: pointer_force::PointerForce::default(),
            wall: wall::WallTool::new(&scene.frame().rules),
            measured: None,
            ruler: ruler::Ruler::default(),
            eraser: erase::Eraser::default(),
            cue: cue::Cue::default(),
            spawner: spawn::Spawner::new(scene),
            throw: throw::Throw::default(),
            forecaster: forecaster(machine),
            wants_copy: false,
        }
    }

    /// Whether a forecast needs copies of the live engine.
    pub fn wants_copy(&self) -> bool {
        self.wants_copy
    }

    pub fn update(
        &mut self,
        scene: &mut SceneView,
        controls: &mut Controls,
        inputs: &mut InputSender,
        messages: &mut Messages,
    ) {
        self.species = self.species.min(scene.frame().rules.species.len().saturating_sub(1));
        self.pointer_force.update(scene, controls, inputs);
        self.measured = None;
        let request = match scene.view.tool {
            _ if scene.camera.is_flying => None,
            Tool::Select => None,
            Tool::Spawn => self.spawner.spawn(scene, controls, inputs, self.species),
            Tool::Brush => self.spawner.brush(scene, controls, inputs, self.species),
            Tool::Throw => self.throw.update(scene, controls, inputs),
            Tool::Cue => self.cue.update(scene, controls, inputs, messages),
            Tool::Wall => {
                self.measured = self.wall.update(scene, controls, inputs, messages);
                None
            }
            Tool::Erase => {
                self.eraser.update(scene, controls, inputs);
                None
            }
            Tool::Ruler => {
                self.ruler.update(scene, controls);
                None
            }
        };
        if controls.left.was_clicked && !controls.is_claimed() && !scene.camera.is_flying {
            scene.selected = scene.pick(controls.pointer);
        }
        let horizon = HORIZON * scene.base_speed();
        let of_selected = scene.selected.map(|body| ForecastRequest {
            body: Some(body),
            actions: Vec::new(),
            horizon,
            is_shot: false,
        });
        self.forecast(scene, inputs, request.or(of_selected));
    }

    /// Call it after the scene has its new frame, so that the ring and the ruler keep up with the bodies.
    pub fn mark(&mut self, scene: &mut SceneView) {
        self.measured = self.measured.or(self.ruler.draw(scene));
        scene.ring_selected(scene.selected);
    }

    pub fn switch_recording(&mut self, machine: &Machine) {
        self.pointer_force.switch_recording();
        self.forecaster = forecaster(machine);
    }

    /// Called when another tool is chosen, so that nothing stays held.
    pub fn end_gesture(&mut self, inputs: &mut InputSender) {
        self.throw.release(inputs);
    }

    fn forecast(
        &mut self,
        scene: &mut SceneView,
        inputs: &InputSender,
        request: Option<ForecastRequest>,
    ) {
        self.wants_copy = request.is_some();
        let origin = match scene.frame().bodies.len() {
            _ if inputs.is_live() => inputs.live().engine_copy().map(Origin::Live),
            ..=SMALL_SCENE => {
                Some(Origin::Replay(inputs.playback.recording().clone(), scene.frame().time()))
            }
            _ => Some(Origin::Frames(inputs.playback.recording().clone(), scene.frame().time())),
        };
        let radius = request
            .as_ref()
            .and_then(|request| scene.ball_of(request.body?))
            .map_or(0.0, |ball| ball.radius);
        self.forecaster.update(origin.zip(request));
        let Some(forecast) = self.forecaster.latest() else { return };
        let wraps = wraps(&scene.frame().rules);
        for (path, color) in [
            (&forecast.path, foreground(scene.view.sky, 0)),
            (&forecast.struck_path, [255, 214, 90, 0]),
        ] {
            for (index, pair) in path
                .windows(2)
                .map(|pair| [to_world(&pair[0]), to_world(&pair[1])])
                .enumerate()
                .filter(|(_, pair)| !wraps(pair[0], pair[1]))
            {
                let opacity = 210 - (150 * index / path.len()) as u8;
                let [from, to] = pair.map(|end| scene.projection().place(end));
                scene.overlay.line(from, to, [color[0], color[1], color[2], opacity], 1.3);
            }
        }
        if let Some(center) = forecast.contact {
            scene.overlay.outline(
                &scene.camera,
                Ball { center: scene.projection().place(to_world(&center)), radius },
                foreground(scene.view.sky, 220),
                1.2,
            );
        }
    }
}

/// The nearest place to `at` where a ball is inside the boundary.
fn clamp_to_boundary(scene: &SceneView, at: DVec3, radius: f64) -> DVec3 {
    let Some(boundary) = &scene.frame().rules.boundary else { return at };
    let bounds = Bounds::of_region(&boundary.region, scene.frame().bodies.dimensions);
    // Round-off must not put it outside.
    let room = ((bounds.half() - radius) * (1.0 - 1e-9)).max(DVec3::ZERO);
    bounds.center()
        + match boundary.region.shape {
            Shape::Box { .. } => (at - bounds.center()).clamp(-room, room),
            Shape::Sphere { .. } => (at - bounds.center()).clamp_length_max(room.x),
        }
}

fn to_point(vector: DVec3) -> Point {
    vector.extend(0.0).into()
}
