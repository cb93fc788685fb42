//! All `[[wall]]` tables of a scene as one searchable shape, which repeats in periodic space.

use reprise_formats::scenario::MeshWall;

use super::face::{Face, Feature, Sphere};
use super::mesh::faces_of;
use super::tree::{Tree, least_delay};
use crate::math::{Vector, greater, lesser};

#[derive(Debug)]
pub(crate) struct Walls<const D: usize> {
    tree: Tree<D>,
    /// The corners of the box around them.
    pub low: Vector<D>,
    pub high: Vector<D>,
    /// The largest sum of the absolute coordinates of a corner.
    coordinates: f64,
    /// 0 along an axis that has none.
    period: Vector<D>,
}

/// Of simultaneous contacts, the least comes first: the interior of a face before an edge or a
/// corner, which may be touched only by round-off.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct WallContact {
    pub delay: f64,
    pub feature: Feature,
    pub face: u32,
}

impl<const D: usize> Walls<D> {
    pub fn new(walls: &[MeshWall], period: Vector<D>) -> Self {
        let faces = faces_of::<D>(walls);
        let corners = || faces.iter().flat_map(|face| face.corners);
        let along = |axis: usize| corners().map(move |corner| corner[axis]);
        Self {
            low: Vector::from_fn(|axis| along(axis).fold(f64::INFINITY, lesser)),
            high: Vector::from_fn(|axis| along(axis).fold(f64::NEG_INFINITY, greater)),
            coordinates: corners().map(Vector::abs_sum).fold(0.0, greater),
            period,
            tree: Tree::new(faces),
        }
    }

    #[inline(always)]
    pub fn faces(&self) -> &[Face<D>] {
        &self.tree.faces
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.faces().is_empty()
    }

    /// A sphere at rest, with the round-off that it has among these walls.
    pub fn ball(&self, position: Vector<D>, radius: f64) -> Sphere<D> {
        let (velocity, acceleration) = (Vector::ZERO, Vector::ZERO);
        let coordinates = position.abs_sum() + self.coordinates;
        Sphere { position, velocity, acceleration, radius, growth: 0.0, coordinates }
    }

    /// The sphere, moved to each periodic image in which the walls may come within `reach` of `place`.
    pub fn images(
        &self,
        sphere: Sphere<D>,
        place: Vector<D>,
        reach: Vector<D>,
    ) -> impl Iterator<Item = Sphere<D>> {
        let range = |axis: usize| match self.period[axis] {
            0.0 => (0.0, 1),
            period => {
                let reach = 1.001 * reach[axis] + 1e-9 * (sphere.coordinates + place[axis].abs());
                let first = ((place[axis] - reach - self.high[axis]) / period).ceil() + 0.0;
                let last = ((place[axis] + reach - self.low[axis]) / period).floor();
                (first, (last - first + 1.0) as usize)
            }
        };
        let (ranges, period): ([_; D], _) = (std::array::from_fn(range), self.period);
        (0..ranges.iter().map(|&(_, count)| count).product()).map(move |mut code: usize| {
            let shift = Vector::from_fn(|axis| {
                let (first, count) = ranges[axis];
                if count == 1 {
                    return first * period[axis];
                }
                let step = code % count;
                code /= count;
                (first + step as f64) * period[axis]
            });
            let coordinates = sphere.coordinates + shift.abs_sum();
            Sphere { position: sphere.position - shift, coordinates, ..sphere }
        })
    }

    /// The first contact between two delays that `counts`, and the image of the sphere that has it. In
    /// periodic space the span must be finite.
    pub fn first_contact(
        &self,
        sphere: Sphere<D>,
        [from, to]: [f64; 2],
        counts: impl Fn(&Sphere<D>, &Face<D>, Feature) -> bool,
    ) -> Option<(WallContact, Sphere<D>)> {
        let (velocity, span) = (sphere.velocity_after(from), lesser(to - from, f64::MAX));
        let reach = Vector::from_fn(|axis| {
            let speed = velocity[axis].abs() + 0.5 * sphere.acceleration[axis].abs() * span;
            sphere.reach() + sphere.growth * from + (speed + sphere.growth) * span
        });
        let (mut first, mut limit) = (None::<(WallContact, _)>, to);
        for image in self.images(sphere, sphere.position_after(from), reach) {
            self.tree.cast(&image, [from, limit], &mut |number, earliest| {
                let face = &self.faces()[number];
                for feature in face.features().filter(|&feature| counts(&image, face, feature)) {
                    // A bound is far cheaper than the root of a quartic.
                    let is_late = feature != Feature::INTERIOR
                        && least_delay(&image, earliest, |it| face.foot(feature, it)) > limit;
                    let Some(delay) = (!is_late).then(|| face.delay(feature, &image)).flatten()
                    else {
                        continue;
                    };
                    let contact = WallContact { delay, feature, face: number as u32 };
                    if delay <= limit && first.is_none_or(|(first, _)| contact < first) {
                        (first, limit) = (Some((contact, image)), delay);
                    }
                }
                greater(limit, from)
            });
        }
        first
    }

    /// Visits each face that may be within `reach` of a sphere's centre, by its number and with the
    /// image of the sphere that is near it.
    pub fn near(&self, sphere: Sphere<D>, reach: f64, mut visit: impl FnMut(usize, &Sphere<D>)) {
        for image in self.images(sphere, sphere.position, Vector([reach; D])) {
            self.tree
                .near(image.position, reach, image.coordinates, &mut |face| visit(face, &image));
        }
    }

    /// Whether a face is within `reach` of a sphere's centre, and the vector to it `counts`.
    pub fn touches(
        &self,
        sphere: Sphere<D>,
        reach: f64,
        counts: impl Fn(Vector<D>) -> bool,
    ) -> bool {
        let mut touches = false;
        self.near(sphere, reach, |face, image| {
            let toward = self.faces()[face].nearest(image.position) - image.position;
            touches |= toward.norm() <= reach && counts(toward);
        });
        touches
    }

    /// The face that is nearest to a position, if any is less than `reach` away, and the vector to its
    /// nearest point.
    pub fn nearest(&self, position: Vector<D>, reach: f64) -> Option<(&Face<D>, Vector<D>)> {
        let mut nearest = None::<((f64, usize), Vector<D>)>;
        self.near(self.ball(position, 0.0), reach, |face, image| {
            let toward = self.faces()[face].nearest(image.position) - image.position;
            let key = (toward.norm(), face);
            if key.0 < reach && nearest.is_none_or(|(least, _)| key < least) {
                nearest = Some((key, toward));
            }
        });
        nearest.map(|((_, face), toward)| (&self.faces()[face], toward))
    }

    /// Like [`Self::nearest`], for a wall that is nearer to a ball than `share` of its radius, or that a
    /// point is in.
    pub fn overlap(
        &self,
        position: Vector<D>,
        radius: f64,
        share: f64,
    ) -> Option<(&Face<D>, Vector<D>)> {
        if self.is_empty() {
            return None;
        }
        self.nearest(position, greater(share * radius, 0.125 * self.ball(position, 0.0).skin()))
    }

    /// Whether a wall lies on the straight way between two positions.
    pub fn separates(&self, from: Vector<D>, to: Vector<D>) -> bool {
        let point = Sphere { velocity: to - from, ..self.ball(from, 0.0) };
        !self.is_empty() && self.first_contact(point, [0.0, 1.0], |_, _, _| true).is_some()
    }
}
