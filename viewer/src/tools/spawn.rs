//! Adding bodies: one at a time, or by the handful with the brush.

use std::time::Duration;

use macroquad::math::DVec3;
use reprise_formats::platform::Instant;
use reprise_formats::scenario::{Action, Body, Group, Region, Shape, Species};
use reprise_sim::analysis::forecast::ForecastRequest;

use super::controls::Controls;
use super::{HORIZON, clamp_to_boundary, to_point};
use crate::live::InputSender;
use crate::scene::colors::foreground;
use crate::scene::frame::{quantile, sample_rows};
use crate::scene::projection::Ball;
use crate::scene::scene_view::SceneView;

const GROWTH_PER_NOTCH: f64 = 1.15;
const BRUSH_INTERVAL: Duration = Duration::from_millis(80);

pub struct Spawner {
    /// For each species that had free bodies at the start.
    by_species: Vec<Option<Typical>>,
    of_all: Typical,
    /// The radius of the next body, and of the brush, over their usual ones.
    size: f64,
    brush_size: f64,
    launch_from: Option<DVec3>,
    last_spawn: Instant,
}

/// The medians of some bodies.
#[derive(Clone, Copy)]
struct Typical {
    mass: f64,
    radius: f64,
}

/// A sample of the free bodies, as rows for each species.
fn free_rows(scene: &SceneView) -> Vec<Vec<usize>> {
    let bodies = &scene.frame().bodies;
    let mut rows = vec![Vec::new(); scene.frame().rules.species.len()];
    for row in sample_rows(bodies.len(), 2000).filter(|&row| !bodies.fixed[row]) {
        rows.get_mut(bodies.species[row].index()).into_iter().for_each(|rows| rows.push(row));
    }
    rows
}

/// The first species that has about as many free bodies as any: the rocks, and not their star.
pub fn commonest_species(scene: &SceneView) -> usize {
    let rows = free_rows(scene);
    let most = rows.iter().map(Vec::len).max().unwrap_or(0);
    rows.iter().position(|rows| 3 * rows.len() >= 2 * most).unwrap_or(0)
}

impl Spawner {
    pub fn new(scene: &SceneView) -> Self {
        let (bodies, rules, rows) = (&scene.frame().bodies, &scene.frame().rules, free_rows(scene));
        let typical = |rows: &Vec<usize>| {
            let median = |column: &[f64]| {
                quantile(&mut rows.iter().map(|&row| column[row]).collect::<Vec<_>>(), 0.5)
            };
            Some(Typical { mass: median(&bodies.masses)?, radius: median(&bodies.radii)? })
        };
        let radius = rules.collisions.map_or(0.0, |_| scene.projection().point_radius);
        Self {
            by_species: rows.iter().map(typical).collect(),
            of_all: typical(&rows.concat()).unwrap_or(Typical { mass: 1.0, radius }),
            size: 1.0,
            brush_size: 1.0,
            launch_from: None,
            last_spawn: Instant::now(),
        }
    }

    fn typical(&self, species: usize, kind: &Species) -> Typical {
        self.by_species.get(species).copied().flatten().unwrap_or(Typical {
            mass: kind.mass.unwrap_or(self.of_all.mass),
            radius: kind.radius.unwrap_or(self.of_all.radius),
        })
    }

    /// A click adds a body at rest. A right drag is how far it goes in its first second.
    pub fn spawn(
        &mut self,
        scene: &mut SceneView,
        controls: &mut Controls,
        inputs: &mut InputSender,
        species: usize,
    ) -> Option<ForecastRequest> {
        resize(&mut self.size, controls);
        let (left, right) = (controls.left, controls.right);
        let pointer = scene.camera.unproject(controls.pointer, scene.camera.target);
        let kind = scene.frame().rules.species.get(species)?.clone();
        let typical = self.typical(species, &kind);
        let radius = typical.radius * self.size;
        if right.was_pressed {
            inputs.go_live();
            self.launch_from = Some(clamp_to_boundary(scene, pointer, radius));
        }
        let from = self.launch_from.unwrap_or(clamp_to_boundary(scene, pointer, radius));
        let drag = if self.launch_from.is_some() { pointer - from } else { DVec3::ZERO };
        let action = Action::SpawnBody(Body {
            species: Some(kind.name),
            mass: Some(typical.mass * self.size.powi(scene.frame().bodies.dimensions as i32)),
            radius: Some(radius),
            position: scene.projection().point(from),
            velocity: to_point(drag / scene.base_speed()),
            ..Body::default()
        });
        if controls.is_over_scene || self.launch_from.is_some() {
            let drawn =
                if radius > 0.0 { radius } else { scene.projection().point_radius * self.size };
            let [red, green, blue] = kind.color;
            scene.overlay.translucent_ball(
                from,
                drawn * scene.projection().scale,
                [red, green, blue, 130],
            );
            scene.ring(
                Ball { center: from, radius: drawn * scene.projection().scale },
                foreground(scene.view.sky, 110),
            );
        }
        if left.was_clicked || (right.was_released && self.launch_from.take().is_some()) {
            controls.claim_pointer();
            inputs.act(action);
            return None;
        }
        self.launch_from.take_if(|_| !right.is_down);
        self.launch_from?;
        controls.claim_pointer();
        scene.overlay.line(from, pointer, [255, 214, 90, 230], 2.0);
        Some(ForecastRequest {
            body: None,
            actions: vec![action],
            horizon: HORIZON * scene.base_speed(),
            is_shot: false,
        })
    }

    pub fn brush(
        &mut self,
        scene: &mut SceneView,
        controls: &mut Controls,
        inputs: &mut InputSender,
        species: usize,
    ) -> Option<ForecastRequest> {
        resize(&mut self.brush_size, controls);
        let radius = (0.05 * self.brush_size).min(0.25) * scene.initial_bounds().size();
        let center = clamp_to_boundary(
            scene,
            scene.camera.unproject(controls.pointer, scene.camera.target),
            radius,
        );
        let kind = scene.frame().rules.species.get(species)?.clone();
        let (left, [red, green, blue]) = (controls.left, kind.color);
        if controls.is_over_scene {
            scene.overlay.outline(
                &scene.camera,
                Ball { center, radius },
                [red, green, blue, 220],
                1.5,
            );
        }
        if left.is_down || left.was_released {
            controls.claim_pointer();
        }
        if left.was_pressed || (left.is_down && self.last_spawn.elapsed() >= BRUSH_INTERVAL) {
            self.last_spawn = Instant::now();
            let typical = self.typical(species, &kind);
            let fitting = (0.3 * (radius / typical.radius).powi(2)) as usize;
            let group = Group {
                count: (scene.frame().bodies.len() / 400).clamp(5, 250).min(fitting.max(1)),
                species: vec![kind.name],
                mass: Some([kind.mass.unwrap_or(typical.mass); 2]),
                radius: Some([kind.radius.unwrap_or(typical.radius); 2]),
                region: Some(Region {
                    center: scene.projection().point(center),
                    shape: Shape::Sphere { radius },
                }),
                ..Group::default()
            };
            inputs.act(Action::SpawnGroup(group));
        }
        None
    }
}

/// The wheel sets a size, unless Ctrl leaves it to the camera.
fn resize(size: &mut f64, controls: &mut Controls) {
    if !controls.ctrl {
        *size = (*size * GROWTH_PER_NOTCH.powf(controls.take_wheel())).clamp(0.05, 50.0);
    }
}
