//! The boundary in the form that the engine computes with.

use reprise_formats::scenario::{self, Shape, Wall};

use crate::math::{Vector, lesser};

/// Adding and removing 1.5 * 2^52 rounds to the nearest integer without a library call.
pub(crate) const ROUNDER: f64 = 6_755_399_441_055_744.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Boundary<const D: usize> {
    pub center: Vector<D>,
    /// The corners of the box, or of the box around the sphere.
    pub low: Vector<D>,
    pub high: Vector<D>,
    /// The radius, if the boundary is a sphere. Its wall is then `walls[0]`.
    pub sphere: Option<f64>,
    /// All open in open space.
    pub walls: [Wall; D],
    /// The size of the box along periodic axes, and 0 along the others.
    pub period: Vector<D>,
    /// One over the period, and 0 where there is none.
    pub inverse_period: Vector<D>,
    /// Infinite if no axis is periodic.
    pub shortest_period: f64,
    pub restitution: f64,
    pub friction: f64,
    pub temperature: Option<f64>,
}

impl<const D: usize> Boundary<D> {
    pub fn new(rules: Option<&scenario::Boundary>) -> Self {
        let (size, sphere) = match rules.map(|rules| rules.region.shape) {
            Some(Shape::Box { size }) => (Vector::from_slice(&size), None),
            Some(Shape::Sphere { radius }) => (Vector([2.0 * radius; D]), Some(radius)),
            None => (Vector::ZERO, None),
        };
        let center = rules.map_or(Vector::ZERO, |rules| Vector::from_slice(&rules.region.center));
        let walls = std::array::from_fn(|axis| rules.map_or(Wall::Open, |rules| rules.walls[axis]));
        let if_periodic =
            |axis: usize, value: f64| if walls[axis] == Wall::Periodic { value } else { 0.0 };
        Self {
            center,
            low: center - size * 0.5,
            high: center + size * 0.5,
            sphere,
            walls,
            period: Vector::from_fn(|axis| if_periodic(axis, size[axis])),
            inverse_period: Vector::from_fn(|axis| if_periodic(axis, 1.0 / size[axis])),
            shortest_period: (0..D)
                .filter(|&axis| walls[axis] == Wall::Periodic)
                .map(|axis| size[axis])
                .fold(f64::INFINITY, lesser),
            restitution: rules.map_or(1.0, |rules| rules.restitution),
            friction: rules.map_or(0.0, |rules| rules.friction),
            temperature: rules.and_then(|rules| rules.temperature),
        }
    }

    pub fn is_periodic(&self) -> bool {
        self.walls.contains(&Wall::Periodic)
    }

    /// Whether a body can touch a wall.
    pub fn has_solid_walls(&self) -> bool {
        self.walls.iter().any(|wall| wall.is_solid())
    }

    /// Brings a position into the box along periodic axes, and counts the crossings in `image`.
    #[inline(always)]
    pub fn wrap(&self, position: &mut Vector<D>, image: &mut [i32; D]) {
        for axis in 0..D {
            let x = position[axis];
            if (x < self.low[axis] || x >= self.high[axis]) && self.period[axis] > 0.0 {
                let crossings = ((x - self.low[axis]) / self.period[axis]).floor();
                position[axis] = x - crossings * self.period[axis];
                image[axis] = image[axis].wrapping_add(crossings as i32);
            }
        }
    }

    /// How many periods to take off a separation to make it shortest, by axis.
    #[inline(always)]
    pub fn image_of(&self, separation: Vector<D>) -> Vector<D> {
        Vector::from_fn(|axis| (separation[axis] * self.inverse_period[axis] + ROUNDER) - ROUNDER)
    }

    /// `separation - image * period`.
    #[inline(always)]
    pub fn shifted(&self, separation: Vector<D>, image: Vector<D>) -> Vector<D> {
        Vector::from_fn(|axis| separation[axis] - image[axis] * self.period[axis])
    }

    /// The shortest of a separation's periodic images.
    #[inline(always)]
    pub fn shortest(&self, separation: Vector<D>) -> Vector<D> {
        self.shifted(separation, self.image_of(separation))
    }

    /// The volume inside, unless a side is open.
    pub fn volume(&self) -> Option<f64> {
        if self.walls.contains(&Wall::Open) {
            return None;
        }
        Some(match self.sphere {
            Some(radius) => ball_volume::<D>(radius),
            None => (self.high - self.low).0.iter().product(),
        })
    }
}

/// The area of a disc, or the volume of a ball in three or four dimensions.
pub(crate) fn ball_volume<const D: usize>(radius: f64) -> f64 {
    use std::f64::consts::PI;
    let unit = [PI, 4.0 / 3.0 * PI, PI * PI / 2.0][D - 2];
    (0..D).fold(unit, |volume, _| volume * radius)
}
