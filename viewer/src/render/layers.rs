//! All that is drawn besides the bodies, kept up to date with the scene.

use std::sync::Arc;

use reprise_formats::scenario::view::{MeshMode, View};
use reprise_sim::Machine;

use super::{arrows, static_geometry};
use crate::history::trails::Trails;
use crate::playback::Playback;
use crate::scene::bounds::Bounds;
use crate::scene::camera::Camera;
use crate::scene::colors::Palette;
use crate::scene::frame::Frame;
use crate::scene::geometry::{Line, Mesh};
use crate::scene::overlay::Overlay;
use crate::scene::projection::BodyProjection;
use crate::scene::scene_view::SceneView;
use crate::scene::{force_lines, orbit_lines, surface};
use crate::worker::BackgroundValue;

/// Compared by the address of its bodies, which is cheaper than by their values.
#[derive(Clone)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
struct GeometryRequest(Frame, BodyProjection);

impl PartialEq for GeometryRequest {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.bodies, &other.0.bodies) && self.1 == other.1
    }
}

/// What decides the pixels. The frame is not held, as that would keep its memory from being reused.
#[derive(PartialEq)]
struct RedrawKey {
    frame: (usize, f64, bool),
    camera: Camera,
    view: View,
    overlay: Overlay,
    has_all_trails: bool,
}

pub struct Layers {
    pub palette: Palette,
    /// The bodies of each species, in particle life.
    pub species_counts: Option<Vec<usize>>,
    pub static_geometry: Overlay,
    pub arrows: Vec<Line>,
    /// The part of space that has shadows and a floor.
    pub bounds: Bounds,
    trails: Trails,
    trail_lines: Vec<Line>,
    forces: BackgroundValue<GeometryRequest, Vec<Line>>,
    orbits: BackgroundValue<GeometryRequest, Vec<Line>>,
    surfaces: BackgroundValue<GeometryRequest, Vec<Mesh>>,
    redraw_key: Option<RedrawKey>,
}

impl Layers {
    pub fn new(scene: &SceneView, machine: &Machine) -> Self {
        Self {
            palette: Palette::default(),
            species_counts: None,
            static_geometry: Overlay::default(),
            arrows: Vec::new(),
            bounds: scene.initial_bounds(),
            trails: Trails::new(machine),
            trail_lines: Vec::new(),
            forces: BackgroundValue::isolated(machine, (), |(), _| {
                |GeometryRequest(frame, projection)| force_lines::force_lines(&frame, &projection)
            }),
            orbits: BackgroundValue::new(|GeometryRequest(frame, projection)| {
                orbit_lines::orbit_lines(&frame, &projection)
            }),
            surfaces: BackgroundValue::isolated(machine, (), |(), _| {
                |GeometryRequest(frame, projection)| surface::surfaces(&frame, &projection)
            }),
            redraw_key: None,
        }
    }

    /// Returns whether the scene must be drawn again.
    pub fn update(&mut self, scene: &SceneView, playback: &Playback) -> bool {
        let (frame, view) = (scene.frame(), &scene.view);
        let request =
            |is_shown: bool| is_shown.then(|| GeometryRequest(frame.clone(), scene.projection()));
        let has_new_geometry = self.forces.update(request(view.mesh == MeshMode::Forces))
            | self.orbits.update(request(view.orbits))
            | self.surfaces.update(request(view.mesh == MeshMode::Surfaces));
        self.palette = Palette::new(frame, view);
        self.trails.update(scene, playback, &self.palette, &mut self.trail_lines);
        let redraw_key = Some(RedrawKey {
            frame: (Arc::as_ptr(&frame.bodies) as usize, frame.time(), frame.is_exact),
            camera: scene.camera,
            view: view.clone(),
            overlay: scene.overlay.clone(),
            has_all_trails: self.trails.is_current(),
        });
        if !has_new_geometry && redraw_key == self.redraw_key {
            return false;
        }
        self.redraw_key = redraw_key;
        self.bounds =
            if frame.rules.boundary.is_some() { Bounds::of(frame) } else { scene.initial_bounds() };
        self.species_counts = frame.rules.life.as_ref().map(|_| frame.species_counts());
        self.static_geometry.clear();
        static_geometry::draw(scene, &mut self.static_geometry);
        self.arrows = arrows::lines(scene);
        true
    }

    /// Whether every worker has caught up with the scene.
    pub fn is_current(&self) -> bool {
        self.trails.is_current()
            && self.forces.is_current()
            && self.orbits.is_current()
            && self.surfaces.is_current()
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.static_geometry
            .lines
            .iter()
            .chain(self.orbits.latest().into_iter().flatten())
            .chain(&self.trail_lines)
            .chain(self.forces.latest().into_iter().flatten())
    }

    /// What is drawn in place of the bodies.
    pub fn surfaces(&self) -> Option<&[Mesh]> {
        self.surfaces.latest().map(Vec::as_slice)
    }
}
