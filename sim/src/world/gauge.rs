//! Measuring the force on walls. A gauge only reads the world, and no checkpoint holds it.

use std::collections::BTreeMap;

use reprise_formats::scenario::{Rules, Shape, Wall};
use reprise_formats::snapshot::{AXES, MAX_DIMENSIONS};

use super::{Flags, World, ball_volume};

/// A side of the box, low then high for each axis, or after those a `[[wall]]`. A sphere is side 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Surface(pub u32);

impl Surface {
    const FIRST_WALL: u32 = 2 * MAX_DIMENSIONS as u32;

    /// `outward` is positive for the high side.
    pub fn side(axis: usize, outward: f64) -> Self {
        Self(2 * axis as u32 + u32::from(outward > 0.0))
    }

    pub fn of_wall(number: u32) -> Self {
        Self(Self::FIRST_WALL + number)
    }

    pub fn wall(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_WALL).map(|number| number as usize)
    }

    /// Of a side.
    pub fn axis(self) -> usize {
        self.0 as usize / 2
    }
}

/// What a force per area is given for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Measured {
    /// The reflecting boundary, or without one all walls together.
    Whole,
    Side(u32),
    /// By its label, since inputs change its number.
    Wall(String),
}

impl Measured {
    /// All that these rules have, each with its surfaces.
    pub fn all(rules: &Rules, dimensions: usize) -> Vec<(Self, Vec<Surface>)> {
        let reflects = |side: &u32| {
            rules.boundary.is_some_and(|it| it.walls[*side as usize / 2] == Wall::Reflect)
        };
        let sides: Vec<u32> = (0..2 * dimensions as u32).filter(reflects).collect();
        let walls = (0..rules.walls.len() as u32).map(Surface::of_wall);
        let is_box = rules.boundary.is_some_and(|it| matches!(it.region.shape, Shape::Box { .. }));
        let whole: Vec<Surface> = match sides[..] {
            [] => walls.clone().collect(),
            _ => sides.iter().copied().map(Surface).collect(),
        };
        let sides =
            sides.into_iter().filter(|_| is_box).map(|it| (Self::Side(it), vec![Surface(it)]));
        let labels = rules.walls.iter().enumerate().map(|(number, wall)| wall.label(number));
        let walls = labels.zip(walls).map(|(label, surface)| (Self::Wall(label), vec![surface]));
        let all = [(Self::Whole, whole)].into_iter().chain(sides).chain(walls);
        all.filter(|(_, surfaces)| !surfaces.is_empty()).collect()
    }

    /// What tells it from the whole, in the name of a column.
    pub fn label(&self) -> Option<String> {
        match self {
            Self::Whole => None,
            Self::Side(side) => Some(format!(
                "{}_{}",
                AXES[*side as usize / 2],
                ["low", "high"][*side as usize % 2]
            )),
            Self::Wall(label) => Some(label.clone()),
        }
    }
}

/// Normal impulses per area.
pub(crate) type Readings = BTreeMap<Measured, f64>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Gauge {
    /// By surface, since the walls last changed.
    impulses: Vec<f64>,
    earlier: Readings,
    /// A body has been asleep, and what it bore reached no wall.
    pub has_missed_sleepers: bool,
}

impl Gauge {
    fn add(&mut self, Surface(number): Surface, impulse: f64) {
        self.impulses.resize(self.impulses.len().max(number as usize + 1), 0.0);
        self.impulses[number as usize] += impulse;
    }
}

impl<const D: usize> World<D> {
    #[inline(always)]
    pub fn note_impulse(&mut self, surface: Surface, impulse: f64) {
        if let Some(gauge) = &mut self.gauge {
            gauge.add(surface, impulse);
        }
    }

    /// What a body has given the walls that it lies on, since its last event.
    pub(super) fn resting_impulses(&self, slot: usize) -> Vec<(Surface, f64)> {
        let weight =
            self.bodies.properties[slot].mass * (self.time - self.bodies.motion[slot].time);
        self.supports(slot).iter().map(|support| (support.surface, weight * support.load)).collect()
    }

    /// The readings since the last call, or since the gauge was put in. There are none if a body has
    /// slept meanwhile.
    pub fn read_gauge(&mut self) -> Option<Readings> {
        let mut gauge = *self.gauge.take()?;
        // What resting bodies have given so far will be booked again when their flights end.
        let mut next = Gauge::default();
        for &slot in self.bodies.rows() {
            let flags = self.bodies.properties[slot as usize].flags;
            next.has_missed_sleepers |= flags.has(Flags::ASLEEP);
            for (surface, impulse) in self.resting_impulses(slot as usize) {
                gauge.add(surface, impulse);
                next.add(surface, -impulse);
            }
        }
        self.convert_impulses(&mut gauge);
        self.gauge = Some(Box::new(next));
        (!gauge.has_missed_sleepers).then_some(gauge.earlier)
    }

    /// Call before the boundary or the walls change.
    pub(super) fn close_gauge_interval(&mut self) {
        if let Some(mut gauge) = self.gauge.take() {
            self.convert_impulses(&mut gauge);
            self.gauge = Some(gauge);
        }
    }

    fn convert_impulses(&self, gauge: &mut Gauge) {
        let mut areas = vec![0.0; Surface::FIRST_WALL as usize + self.rules.walls.len()];
        for face in self.walls.faces() {
            areas[Surface::of_wall(face.wall).0 as usize] += face.area();
        }
        let size = self.boundary.high - self.boundary.low;
        match self.boundary.sphere {
            Some(radius) => areas[0] = D as f64 * ball_volume::<D>(radius) / radius,
            None => (0..2 * D).for_each(|side| {
                areas[side] =
                    (0..D).filter(|&axis| axis != side / 2).map(|axis| size[axis]).product()
            }),
        }
        let impulses = std::mem::take(&mut gauge.impulses);
        for (measured, surfaces) in Measured::all(&self.rules, D) {
            let sum = |of: &[f64]| -> f64 {
                surfaces.iter().filter_map(|it| of.get(it.0 as usize)).sum()
            };
            *gauge.earlier.entry(measured).or_default() += sum(&impulses) / sum(&areas);
        }
    }
}
