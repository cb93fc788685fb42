//! From bodies of any dimension to the balls that are drawn.

use macroquad::math::DVec3;
use reprise_formats::scenario::Rules;
use reprise_formats::scenario::view::{MeshMode, Tool, View};
use reprise_formats::snapshot::{Point, Snapshot};

use super::bounds::Bounds;
use super::frame::{Frame, quantile, sample_rows, to_world};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ball {
    pub center: DVec3,
    pub radius: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
pub struct BodyProjection {
    /// Multiplies every radius.
    pub scale: f64,
    /// How large a body of radius 0 and typical mass is drawn.
    pub point_radius: f64,
    pub typical_mass: f64,
    pub typical_radius: f64,
    /// The w of a 4D run that is shown, and the thickness of the slab around it.
    pub slice: f64,
    pub slice_width: f64,
    /// The length of the w axis if it is periodic, or else 0.
    pub slice_period: f64,
    /// Beyond about this distance from the origin, distances are drawn on a logarithmic scale.
    pub compress_beyond: Option<f64>,
}

impl BodyProjection {
    /// Defaults for a scene that starts with this frame.
    pub fn for_scene(frame: &Frame, bounds: &Bounds) -> Self {
        let bodies = &frame.bodies;
        let spacing = (bodies.len().max(1) as f64).powf(-1.0 / bodies.dimensions.min(3) as f64);
        let by_count = bounds.size() * (0.1 * spacing).min(0.012);
        let rows = || sample_rows(bodies.len(), 1000);
        let mut masses: Vec<f64> = rows().map(|row| bodies.masses[row]).collect();
        let mut radii: Vec<f64> = rows().map(|row| bodies.radii[row]).collect();
        let has_points = rows().any(|row| bodies.radii[row] == 0.0);
        Self {
            scale: 1.0,
            point_radius: match &frame.rules.life {
                Some(life) => (0.05 * life.radius.largest()).clamp(by_count, 2.0 * by_count),
                None => by_count,
            },
            typical_mass: quantile(&mut masses, 0.5).unwrap_or(1.0),
            typical_radius: quantile(&mut radii, 0.5)
                .filter(|&radius| radius > 0.0)
                .unwrap_or(by_count),
            slice: (bounds.low.w + bounds.high.w) / 2.0,
            slice_width: bounds.size() * if has_points { 0.2 } else { 0.05 },
            slice_period: frame.rules.periods()[3],
            compress_beyond: None,
        }
    }

    /// This projection with the settings of a view.
    pub fn adjusted(self, view: &View, rules: &Rules) -> Self {
        // The other tools, and surfaces, work in true distances.
        let only_looks =
            matches!(view.tool, Tool::Select | Tool::Erase) && view.mesh != MeshMode::Surfaces;
        Self {
            compress_beyond: view.compress_beyond.filter(|_| only_looks && can_compress(rules)),
            scale: view.scale,
            slice: view.slice.unwrap_or(self.slice),
            slice_width: view.slice_width.unwrap_or(self.slice_width),
            ..self
        }
    }

    /// How a body is drawn, unless it is outside the slice.
    #[inline]
    pub fn ball(&self, bodies: &Snapshot, row: usize) -> Option<Ball> {
        let position = bodies.position(row);
        let mut radius = self.radius(bodies.radii[row], self.mass_scale(bodies.masses[row]));
        if let Some(&w) = position.get(3) {
            // A thin slice cuts a ball out of a hypersphere. A slab lets it shrink away more slowly.
            let depth = self.offset(w) / (bodies.radii[row] + self.slice_width / 2.0);
            if depth.abs() >= 1.0 {
                return None;
            }
            radius *= (1.0 - depth * depth).sqrt();
        }
        Some(Ball { center: self.place(to_world(position)), radius })
    }

    /// How large a whole body is drawn, given its own radius and its [`Self::mass_scale`].
    #[inline]
    pub fn radius(&self, own: f64, mass_scale: f64) -> f64 {
        self.scale * if own == 0.0 { self.point_radius * mass_scale } else { own }
    }

    /// Where a position is drawn.
    #[inline]
    pub fn place(&self, position: DVec3) -> DVec3 {
        let Some(unit) = self.compress_beyond else { return position };
        position.normalize_or_zero() * unit * (position.length() / unit).asinh()
    }

    /// How much larger than a typical body one of this mass is drawn, when it is too small to see.
    #[inline]
    pub fn mass_scale(&self, mass: f64) -> f64 {
        if mass == self.typical_mass {
            return 1.0;
        }
        f64::from(((mass / self.typical_mass) as f32).cbrt().clamp(0.7, 3.0))
    }

    /// The ball that the slice cuts out of a sphere of the scene, such as a zone.
    pub fn section(&self, center: Point, radius: f64) -> Option<Ball> {
        let squared = radius * radius - self.offset(center[3]).powi(2);
        (squared >= 0.0).then(|| Ball { center: to_world(&center), radius: squared.sqrt() })
    }

    /// The point of the scene that is drawn at `at`.
    pub fn point(&self, at: DVec3) -> Point {
        [at.x, at.y, at.z, self.slice]
    }

    #[inline]
    fn offset(&self, w: f64) -> f64 {
        let (offset, period) = (w - self.slice, self.slice_period);
        if period > 0.0 { offset - period * (offset / period).round() } else { offset }
    }
}

/// Whether space is open, with nothing in it whose shape a logarithmic scale would bend.
pub fn can_compress(rules: &Rules) -> bool {
    rules.boundary.is_none()
        && rules.walls.is_empty()
        && rules.zones.is_empty()
        && rules.attractors.is_empty()
}
