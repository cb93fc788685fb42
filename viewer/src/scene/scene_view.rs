//! The frame that is shown, and how it is being looked at.

use macroquad::math::DVec2;
use reprise_formats::scenario::BodyRef;
use reprise_formats::scenario::view::View;
use reprise_formats::snapshot::BodyId;

use super::arrows::ArrowScales;
use super::bounds::Bounds;
use super::camera::{Camera, Ray, Viewport};
use super::frame::Frame;
use super::geometry::Color;
use super::overlay::Overlay;
use super::projection::{Ball, BodyProjection};

/// How far, in points, a click may miss a small body.
const PICK_TOLERANCE: f64 = 8.0;

/// The public fields are the user's choices, and any value of them is valid.
#[derive(Clone)]
pub struct SceneView {
    pub view: View,
    pub camera: Camera,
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
        Self {
            camera: Camera::new(frame.bodies.dimensions, bounds, &view.camera),
            projection: projection.adjusted(&view),
            start: Start { bounds, body_count: frame.bodies.len(), projection, speed },
            selected: None,
            arrow_scales: ArrowScales::default(),
            overlay: Overlay::default(),
            view,
            frame,
        }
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

    /// Replaces the frame. The camera moves with the body that it follows.
    pub fn show(&mut self, frame: Frame) {
        self.frame = frame;
        self.projection = self.start.projection.adjusted(&self.view);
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
        self.view.arrow_scale * self.start.bounds.size() * (1.5 * spacing).clamp(0.03, 0.15)
    }

    fn keep_following(&mut self) {
        if let Some(position) = self.followed().and_then(|id| self.frame.position_of(id)) {
            self.camera.move_to(position);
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
        self.view.follow = None;
        self.camera.fit(Bounds::of(&self.frame));
    }

    /// Replaces the view, and the camera by the view's own.
    pub fn set_view(&mut self, view: View) {
        let viewport = self.camera.viewport;
        self.camera = Camera::new(self.frame.bodies.dimensions, self.start.bounds, &view.camera);
        self.camera.set_viewport(viewport);
        self.view = view;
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
