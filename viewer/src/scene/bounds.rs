//! The part of space where a scene takes place.

use macroquad::math::{DVec3, DVec4};
use reprise_formats::scenario::{Region, Shape};
use reprise_formats::snapshot::Point;

use super::frame::{Frame, quantile, sample_rows};

/// Half the size of a scene that has nothing to measure.
const EMPTY_RADIUS: f64 = 5.0;

/// With [`MANY_BODIES`], this share at each end of an axis is ignored.
const OUTLIERS: f64 = 0.02;
const MANY_BODIES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: DVec4,
    pub high: DVec4,
    /// Whether the scene is the ball inside the box.
    pub is_round: bool,
}

impl Bounds {
    /// The boundary; in open space, a ball around most bodies and all walls, zones and attractors.
    pub fn of(frame: &Frame) -> Self {
        let dimensions = frame.bodies.dimensions;
        if let Some(boundary) = &frame.rules.boundary {
            return Self::of_region(&boundary.region, dimensions);
        }
        let rules = &frame.rules;
        let zones = rules.zones.iter().map(|zone| (zone.position, zone.radius));
        let sites = zones.chain(rules.attractors.iter().map(|site| (site.position, site.radius)));
        let mut balls = core_of(frame);
        balls.extend(sites.map(|(position, radius)| (DVec4::from(position), radius)));
        let corners = rules.walls.iter().flat_map(|wall| wall.vertices());
        balls.extend(corners.map(|corner| (DVec3::from(corner).extend(0.0), 0.0)));
        let low = balls.iter().map(|(center, radius)| *center - *radius).reduce(DVec4::min);
        let high = balls.iter().map(|(center, radius)| *center + *radius).reduce(DVec4::max);
        let center = low.zip(high).map_or(DVec4::ZERO, |(low, high)| (low + high) / 2.0);
        let reach =
            balls.iter().map(|(at, radius)| at.distance(center) + radius).fold(0.0, f64::max);
        // A few bodies need a margin to move in, and a lone one room for those that will be added.
        let margin = [1.0, 8.0].get(balls.len()).unwrap_or(
            if balls.len() < MANY_BODIES && rules.walls.is_empty() { &1.3 } else { &1.0 },
        );
        let radius = if reach > 0.0 { reach * margin } else { EMPTY_RADIUS };
        let region = Region { center: center.into(), shape: Shape::Sphere { radius } };
        Self::of_region(&region, dimensions)
    }

    pub fn of_region(region: &Region, dimensions: usize) -> Self {
        let half: Point = std::array::from_fn(|axis| match region.shape {
            _ if axis >= dimensions => 0.0,
            Shape::Box { size } => size[axis] / 2.0,
            Shape::Sphere { radius } => radius,
        });
        let (center, half) = (DVec4::from(region.center), DVec4::from(half));
        let is_round = matches!(region.shape, Shape::Sphere { .. });
        Self { low: center - half, high: center + half, is_round }
    }

    pub fn center(&self) -> DVec3 {
        (self.low + self.high).truncate() / 2.0
    }

    pub fn half(&self) -> DVec3 {
        (self.high - self.low).truncate() / 2.0
    }

    /// The longest side.
    pub fn size(&self) -> f64 {
        (self.high - self.low).max_element()
    }

    /// The radius of the ball around it.
    pub fn radius(&self) -> f64 {
        if self.is_round { self.half().x } else { self.half().length() }
    }

    /// Bit `axis` of the index says which end of that axis a corner is at.
    pub fn corners(&self) -> [DVec3; 8] {
        let end = |index: usize, axis: usize| [self.low, self.high][index >> axis & 1][axis];
        std::array::from_fn(|index| DVec3::new(end(index, 0), end(index, 1), end(index, 2)))
    }
}

/// The centres and radii of a sample of the bodies, without the outliers.
fn core_of(frame: &Frame) -> Vec<(DVec4, f64)> {
    let bodies = &frame.bodies;
    let ball = |row| {
        let at = |axis| bodies.position(row).get(axis).copied().unwrap_or(0.0);
        (DVec4::from(std::array::from_fn::<_, 4, _>(at)), bodies.radii[row])
    };
    let mut balls: Vec<(DVec4, f64)> = sample_rows(bodies.len(), 4000).map(ball).collect();
    if balls.len() >= MANY_BODIES {
        for axis in 0..bodies.dimensions {
            let mut along: Vec<f64> = balls.iter().map(|(center, _)| center[axis]).collect();
            let [low, high] = [OUTLIERS, 1.0 - OUTLIERS].map(|share| quantile(&mut along, share));
            balls.retain(|(center, _)| (low..=high).contains(&Some(center[axis])));
        }
    }
    balls
}
