//! The frame that is shown, and how it is being looked at.

use macroquad::math::{DVec2, DVec3};
use reprise_formats::scenario::view::View;
use reprise_formats::scenario::{BodyRef, Region, Shape};
use reprise_formats::snapshot::BodyId;

use super::arrows::ArrowScales;
use super::bounds::Bounds;
use super::camera::{Camera, Ray, Viewport};
use super::camera_path;
use super::frame::Frame;
use super::geometry::Color;
use super::overlay::Overlay;
use super::projection::{Ball, BodyProjection};

/// How far, in points, a click may miss a small body.
const PICK_TOLERANCE: f64 = 8.0;
/// The width of a table's cushion and rail together, over its length.
const RAIL_WIDTH: f64 = 0.06;

/// The public fields are the user's choices, and any value of them is valid.
#[derive(Clone)]
pub struct SceneView {
    pub view: View,
    pub camera: Camera,
    /// The camera goes through the view's key frames, if there are any.
    pub is_on_path: bool,
    pub selected: Option<BodyId>,
    /// What the tools draw over this frame.
    pub overlay: Overlay,
    frame: Frame,
    /// `start.projection` with the settings of `view`.
    projection: BodyProjection,
    start: Start,
    arrow_scales: ArrowScales,
}

/// Scales taken from the first frame, so that tools and sliders do not change as the run goes on.
#[derive(Clone, Copy)]
struct Start {
    bounds: Bounds,
    body_count: usize,
    projection: BodyProjection,
    speed: f64,
}

impl SceneView {
    /// `speed` is the playing speed that the scene opens with.
    pub fn new(frame: Frame, view: View, speed: f64) -> Self {
        let bounds = Bounds::of(&frame);
        let projection = BodyProjection::for_scene(&frame, &bounds);
        let mut scene = Self {
            camera: Camera::new(frame.bodies.dimensions, bounds, &view.camera),
            is_on_path: true,
            projection: projection.adjusted(&view, &frame.rules),
            start: Start { bounds, body_count: frame.bodies.len(), projection, speed },
            selected: None,
            arrow_scales: ArrowScales::default(),
            overlay: Overlay::default(),
            view,
            frame,
        };
        scene.camera = scene.camera_of_view();
        scene
    }

    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    pub fn projection(&self) -> BodyProjection {
        self.projection
    }

    pub fn initial_bounds(&self) -> Bounds {
        self.start.bounds
    }

    pub fn initial_count(&self) -> usize {
        self.start.body_count
    }

    /// Time of the run for each second at a speed of 1×.
    pub fn base_speed(&self) -> f64 {
        self.start.speed
    }

    /// Whether the key frames place the camera.
    pub(crate) fn follows_path(&self) -> bool {
        self.is_on_path && !self.view.camera_path.is_empty()
    }

    /// Replaces the frame. The camera moves along its path, and with the body that it follows.
    pub fn show(&mut self, frame: Frame) {
        self.frame = frame;
        self.projection = self.start.projection.adjusted(&self.view, &self.frame.rules);
        if self.follows_path() {
            let (path, start) = (&self.view.camera_path, self.camera_of_view());
            self.camera = camera_path::camera_at(path, start, self.frame.time());
        }
        self.arrow_scales.update(
            &self.frame,
            self.view.arrows,
            self.start.bounds,
            self.start.speed,
        );
        self.keep_following();
    }

    /// A frame of another take, with the same look. In a viewport of its own, the camera follows
    /// that take's body.
    pub fn twin(&self, frame: Frame, viewport: Option<Viewport>) -> Self {
        let mut twin = Self { frame, overlay: Overlay::default(), ..self.clone() };
        if let Some(viewport) = viewport {
            twin.camera.viewport = viewport;
            twin.keep_following();
        }
        twin
    }

    pub fn arrow_scales(&self) -> ArrowScales {
        self.arrow_scales
    }

    /// The length of an arrow that stands for one of [`Self::arrow_scales`].
    pub fn arrow_length(&self) -> f64 {
        let count = self.start.body_count.max(self.frame.bodies.len().next_power_of_two() / 4);
        let spacing = (count.max(1) as f64).powf(-1.0 / self.frame.bodies.dimensions.min(3) as f64);
        self.view.arrow_scale
            * self.as_drawn(self.start.bounds).size()
            * (1.5 * spacing).clamp(0.03, 0.15)
    }

    fn keep_following(&mut self) {
        if let Some(position) = self.followed().and_then(|id| self.frame.position_of(id)) {
            self.camera.move_to(self.projection.place(position));
        }
    }

    pub fn followed(&self) -> Option<BodyId> {
        self.frame.id_of(self.view.follow.as_ref()?)
    }

    pub fn follow(&mut self, id: Option<BodyId>) {
        let name = |id| self.frame.names.get(&id).cloned();
        self.view.follow = id.map(|id| name(id).map_or(BodyRef::Id(id), BodyRef::Name));
    }

    /// Shows the whole scene as it is now.
    pub fn fit(&mut self) {
        (self.view.follow, self.is_on_path) = (None, false);
        self.projection = self.start.projection.adjusted(&self.view, &self.frame.rules);
        self.camera.fit(self.as_drawn(Bounds::of(&self.frame)));
    }

    /// Replaces the view, and the camera by the view's own.
    pub fn set_view(&mut self, view: View) {
        self.projection = self.start.projection.adjusted(&view, &self.frame.rules);
        self.is_on_path |= view.camera_path != self.view.camera_path;
        self.view = view;
        self.camera = self.camera_of_view();
    }

    /// Makes the camera a key frame at this time. Returns false if the path has no room for it.
    pub fn add_key_frame(&mut self) -> bool {
        let (start, time) = (self.camera_of_view(), self.frame.time());
        self.is_on_path = true;
        camera_path::set_key_frame(&mut self.view.camera_path, start, &self.camera, time)
    }

    /// Whether the boundary is one that can be drawn as a billiard table.
    pub fn can_be_table(&self) -> bool {
        let shape = self.frame.rules.boundary.map(|boundary| boundary.region.shape);
        self.camera.is_flat && matches!(shape, Some(Shape::Box { .. }))
    }

    /// How far a table reaches past the boundary, if there is one.
    pub fn rail_width(&self) -> Option<f64> {
        (self.view.table && self.can_be_table())
            .then(|| RAIL_WIDTH * Bounds::of(&self.frame).size())
    }

    fn camera_of_view(&self) -> Camera {
        let bounds = self.as_drawn(self.start.bounds);
        let mut camera = Camera::new(self.frame.bodies.dimensions, bounds, &self.view.camera);
        camera.set_viewport(self.camera.viewport);
        camera
    }

    /// The room that `bounds` takes in the picture.
    fn as_drawn(&self, bounds: Bounds) -> Bounds {
        if self.projection.compress_beyond.is_some() {
            let farthest = DVec3::X * (bounds.center().length() + bounds.radius());
            let shape = Shape::Sphere { radius: self.projection.place(farthest).x };
            let region = Region { center: [0.0; 4], shape };
            return Bounds::of_region(&region, self.frame.bodies.dimensions);
        }
        let rail = DVec2::splat(self.rail_width().unwrap_or(0.0)).extend(0.0).extend(0.0);
        Bounds { low: bounds.low - rail, high: bounds.high + rail, ..bounds }
    }

    /// How a body is drawn, if it is.
    pub fn ball_of(&self, id: BodyId) -> Option<Ball> {
        self.projection.ball(&self.frame.bodies, self.frame.bodies.row_of(id)?)
    }

    /// Draws a circle a little way around a ball.
    pub fn ring(&mut self, ball: Ball, color: Color) {
        let radius = ball.radius + 5.0 * self.camera.units_per_point(ball.center);
        self.overlay.outline(&self.camera, Ball { radius, ..ball }, color, 1.5);
    }

    pub fn ring_selected(&mut self, selected: Option<BodyId>) {
        if let Some(ball) = selected.and_then(|id| self.ball_of(id)) {
            self.ring(ball, [255, 214, 90, 255]);
        }
    }

    /// How much of the past a trail shows.
    pub fn trail_length(&self) -> f64 {
        self.view.trail_length.unwrap_or(1.5 * self.start.speed)
    }

    /// The first body under the pointer, or else the one that it misses most narrowly.
    pub fn pick(&self, pointer: DVec2) -> Option<BodyId> {
        let (Ray { origin, direction }, bodies) = (self.camera.ray(pointer), &self.frame.bodies);
        let at_eye = self.camera.units_per_point(origin);
        let per_span = self.camera.units_per_point(origin + direction * self.camera.span) - at_eye;
        let candidates = (0..bodies.len()).filter_map(|row| {
            let ball = self.projection.ball(bodies, row)?;
            let along = (ball.center - origin).dot(direction);
            let across = (ball.center - origin).distance(direction * along);
            let miss = (across - ball.radius) / (at_eye + per_span * along / self.camera.span);
            let depth = along - (ball.radius.powi(2) - across.powi(2)).max(0.0).sqrt();
            (along > 0.0 && miss <= PICK_TOLERANCE).then_some((
                miss.max(0.0),
                depth,
                bodies.ids[row],
            ))
        });
        candidates.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., id)| id)
    }
}
