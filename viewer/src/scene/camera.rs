//! The camera: flat with pan and zoom in 2D, orbiting or flying in 3D. Screen units are points.

use macroquad::math::{DMat3, DVec2, DVec3};
use reprise_formats::scenario::view::Viewpoint;

use super::bounds::Bounds;

/// The distance from the eye to the target, in spans. It makes the picture 34 degrees high.
pub const DISTANCE_IN_SPANS: f64 = 1.65;

/// The share of the picture that a fitted scene fills.
const FILL: f64 = 0.92;

const DEGREES_PER_POINT: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    /// Of length 1.
    pub direction: DVec3,
}

/// The part of the window that shows the scene, from its top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub corner: DVec2,
    pub size: DVec2,
}

impl Viewport {
    pub fn of_size(width: f64, height: f64) -> Self {
        Self { corner: DVec2::ZERO, size: DVec2::new(width, height) }
    }

    pub fn center(&self) -> DVec2 {
        self.corner + self.size / 2.0
    }

    pub fn contains(&self, place: DVec2) -> bool {
        place.cmpge(self.corner).all() && place.cmplt(self.corner + self.size).all()
    }

    /// Left and right, with a gap between them.
    pub fn halves(&self) -> [Self; 2] {
        let size = DVec2::new((self.size.x / 2.0 - 1.0).floor().max(1.0), self.size.y);
        [0.0, self.size.x - size.x].map(|x| Self { corner: self.corner + DVec2::new(x, 0.0), size })
    }

    pub fn aspect(&self) -> f64 {
        self.size.x / self.size.y
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub target: DVec3,
    /// The height of the picture at the target.
    pub span: f64,
    /// In degrees. At 0 and 0 the camera looks along -z with y up.
    pub yaw: f64,
    pub pitch: f64,
    /// A 2D scene has no perspective and cannot be turned.
    pub is_flat: bool,
    pub is_flying: bool,
    pub viewport: Viewport,
    /// The bounds that it keeps in view as the window changes, until the user moves it.
    fitted: Option<Bounds>,
}

impl Camera {
    pub fn new(dimensions: usize, bounds: Bounds, viewpoint: &Viewpoint) -> Self {
        let is_flat = dimensions == 2;
        let angle = |given: Option<f64>, usual| if is_flat { 0.0 } else { given.unwrap_or(usual) };
        let mut camera = Self {
            target: DVec3::ZERO,
            span: 1.0,
            yaw: angle(viewpoint.yaw, 28.0),
            pitch: angle(viewpoint.pitch, 18.0),
            is_flat,
            is_flying: false,
            viewport: Viewport::of_size(1280.0, 720.0),
            fitted: None,
        };
        camera.fit(bounds);
        if viewpoint.target.is_some() || viewpoint.span.is_some() {
            camera.move_to(viewpoint.target.map_or(bounds.center(), DVec3::from));
            camera.span = viewpoint.span.unwrap_or(camera.span);
        }
        camera
    }

    /// The settings that restore this camera.
    pub fn viewpoint(&self) -> Viewpoint {
        let is_moved = self.fitted.is_none();
        Viewpoint {
            target: is_moved.then(|| self.target.into()),
            span: is_moved.then_some(self.span),
            yaw: (!self.is_flat).then_some(self.yaw),
            pitch: (!self.is_flat).then_some(self.pitch),
        }
    }

    pub fn set_viewport(&mut self, viewport: Viewport) {
        self.viewport = Viewport { size: viewport.size.max(DVec2::ONE), ..viewport };
        if let Some(bounds) = self.fitted {
            self.fit(bounds);
        }
    }

    /// Shows all of `bounds` from the current direction.
    pub fn fit(&mut self, bounds: Bounds) {
        let room = DVec2::new(self.viewport.aspect(), 1.0) * FILL / 2.0;
        let inverse_distance = if self.is_flat { 0.0 } else { 1.0 / DISTANCE_IN_SPANS };
        (self.target, self.fitted) = (bounds.center(), Some(bounds));
        self.span = if bounds.is_round {
            bounds.radius() * room.min_element().recip().hypot(inverse_distance)
        } else {
            let needed = |corner: DVec3| {
                let corner = self.world_from_view().transpose() * (corner - self.target);
                (corner.truncate().abs() / room).max_element() + corner.z * inverse_distance
            };
            bounds.corners().into_iter().map(needed).fold(f64::MIN_POSITIVE, f64::max)
        };
    }

    /// If it is fitted, backs off until the scene fits from every side, and then stays there.
    pub fn fit_for_a_turn(&mut self) {
        let Some(bounds) = self.fitted.take() else { return };
        let span_at = |degrees: u32| {
            let mut turned = Self { yaw: degrees.into(), ..*self };
            turned.fit(bounds);
            turned.span
        };
        self.span = (0..360).map(span_at).fold(0.0, f64::max);
    }

    /// Its columns point right, up and back towards the eye.
    pub fn world_from_view(&self) -> DMat3 {
        facing(self.yaw, self.pitch)
    }

    pub fn eye(&self) -> DVec3 {
        self.target + self.world_from_view().z_axis * self.span * DISTANCE_IN_SPANS
    }

    /// The line of sight through a place in the window.
    pub fn ray(&self, place: DVec2) -> Ray {
        let (axes, offset) = (self.world_from_view(), self.in_spans(place));
        if self.is_flat {
            Ray { origin: self.eye() + offset * self.span, direction: -axes.z_axis }
        } else {
            let direction = (offset - axes.z_axis * DISTANCE_IN_SPANS).normalize();
            Ray { origin: self.eye(), direction }
        }
    }

    /// What is seen at a place in the window, on the plane through `through` that faces the camera.
    pub fn unproject(&self, place: DVec2, through: DVec3) -> DVec3 {
        let back = self.world_from_view().z_axis;
        let on_axis = self.target + back * (through - self.target).dot(back);
        on_axis + self.in_spans(place) * self.units_per_point(through) * self.viewport.size.y
    }

    /// Where a point appears in the window, unless it is behind the eye.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let offset = self.world_from_view().transpose() * (point - self.target);
        let scale = self.units_per_point(point);
        (scale > 0.0).then(|| self.viewport.center() + DVec2::new(offset.x, -offset.y) / scale)
    }

    /// The length that one point of the window covers at some depth.
    pub fn units_per_point(&self, at: DVec3) -> f64 {
        let nearer = (at - self.target).dot(self.world_from_view().z_axis);
        let shrink = if self.is_flat { 0.0 } else { nearer / DISTANCE_IN_SPANS };
        (self.span - shrink) / self.viewport.size.y
    }

    /// Turns the scene with the pointer. A flat camera pans.
    pub fn orbit(&mut self, drag: DVec2) {
        if self.is_flat {
            return self.pan(drag);
        }
        self.fitted = None;
        self.yaw = (self.yaw - drag.x * DEGREES_PER_POINT + 180.0).rem_euclid(360.0) - 180.0;
        self.pitch = (self.pitch + drag.y * DEGREES_PER_POINT).clamp(-90.0, 90.0);
    }

    /// Rotates about the eye, as in flight.
    pub fn look(&mut self, motion: DVec2) {
        let eye = self.eye();
        self.orbit(motion / 3.0);
        self.target += eye - self.eye();
    }

    pub fn pan(&mut self, drag: DVec2) {
        self.move_to(self.target - self.in_spans(self.viewport.center() + drag) * self.span);
    }

    /// Magnifies by `factor`, keeping still what is at `place`.
    pub fn zoom(&mut self, factor: f64, place: DVec2) {
        // Closer than this, doubles no longer tell neighbouring pixels apart.
        let smallest = (self.target.abs().max_element() * 1e-12).max(1e-100);
        let span = (self.span / factor).clamp(smallest, 1e102);
        self.move_to(self.target + self.in_spans(place) * (self.span - span));
        self.span = span;
    }

    /// Moves to the right, straight up and ahead, in spans.
    pub fn fly(&mut self, right: f64, up: f64, ahead: f64) {
        let axes = self.world_from_view();
        let step = axes.x_axis * right + DVec3::Y * up - axes.z_axis * ahead;
        self.move_to(self.target + step * self.span);
    }

    pub fn move_to(&mut self, target: DVec3) {
        self.fitted = None;
        self.target = if self.is_flat { target.truncate().extend(0.0) } else { target };
    }

    /// From the target to what is seen beside it at a place in the window.
    fn in_spans(&self, place: DVec2) -> DVec3 {
        let offset = (place - self.viewport.center()) / self.viewport.size.y;
        self.world_from_view() * DVec3::new(offset.x, -offset.y, 0.0)
    }
}

/// The axes of something that looks at the origin from these angles, in degrees.
pub fn facing(yaw: f64, pitch: f64) -> DMat3 {
    DMat3::from_rotation_y(yaw.to_radians()) * DMat3::from_rotation_x(-pitch.to_radians())
}
