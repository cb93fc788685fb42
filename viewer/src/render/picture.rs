//! All that is drawn besides the bodies, kept up with the stage.

use std::sync::Arc;

use reprise_formats::scenario::view::{MeshMode, View};

use super::scenery;
use crate::history::trails::Trails;
use crate::scene::bounds::Bounds;
use crate::scene::camera::Camera;
use crate::scene::colors::Palette;
use crate::scene::frame::Frame;
use crate::scene::geometry::{Line, Mesh};
use crate::scene::lens::Lens;
use crate::scene::overlay::Overlay;
use crate::scene::{forces, surface};
use crate::stage::Stage;
use crate::worker::Derived;

/// A frame, as a part of a question: equal only to itself.
#[derive(Clone)]
struct Subject(Frame, Lens);

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.bodies, &other.0.bodies) && self.1 == other.1
    }
}

/// What decides the pixels. The frame is not held, as that would keep its memory from being reused.
#[derive(PartialEq)]
struct Looks {
    frame: (usize, f64, bool),
    camera: Camera,
    view: View,
    overlay: Overlay,
    has_all_trails: bool,
}

pub struct Picture {
    pub palette: Palette,
    pub scenery: Overlay,
    /// The part of space that has shadows and a floor.
    pub bounds: Bounds,
    trails: Trails,
    trail_lines: Vec<Line>,
    forces: Derived<Subject, Vec<Line>>,
    surfaces: Derived<Subject, Vec<Mesh>>,
    looks: Option<Looks>,
}

impl Picture {
    pub fn new(stage: &Stage) -> Self {
        Self {
            palette: Palette::default(),
            scenery: Overlay::default(),
            bounds: stage.home,
            trails: Trails::new(&stage.machine),
            trail_lines: Vec::new(),
            forces: Derived::new(|Subject(frame, lens)| forces::force_lines(&frame, &lens)),
            surfaces: Derived::new(|Subject(frame, lens)| surface::surfaces(&frame, &lens)),
            looks: None,
        }
    }

    /// Returns whether the picture is another than after the last call.
    pub fn update(&mut self, stage: &Stage) -> bool {
        let Stage { frame, view, .. } = stage;
        let subject = |mesh| (view.mesh == mesh).then(|| Subject(frame.clone(), stage.lens));
        let has_news = self.forces.follow(subject(MeshMode::Forces))
            | self.surfaces.follow(subject(MeshMode::Surfaces));
        self.palette = Palette::new(frame, view);
        self.trails.update(stage, &self.palette, &mut self.trail_lines);
        let looks = Some(Looks {
            frame: (Arc::as_ptr(&frame.bodies) as usize, frame.time(), frame.is_exact),
            camera: stage.camera,
            view: view.clone(),
            overlay: stage.overlay.clone(),
            has_all_trails: self.trails.is_current(),
        });
        if !has_news && looks == self.looks {
            return false;
        }
        self.looks = looks;
        self.bounds = if frame.rules.boundary.is_some() { Bounds::of(frame) } else { stage.home };
        self.scenery.clear();
        scenery::draw(stage, &mut self.scenery);
        true
    }

    /// Whether no worker is behind the stage.
    pub fn is_current(&self) -> bool {
        self.trails.is_current() && self.forces.is_current() && self.surfaces.is_current()
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.scenery
            .lines
            .iter()
            .chain(&self.trail_lines)
            .chain(self.forces.latest().into_iter().flatten())
    }

    /// What is drawn in place of the bodies.
    pub fn surfaces(&self) -> Option<&[Mesh]> {
        self.surfaces.latest().map(Vec::as_slice)
    }
}
