//! One flat piece of a wall, and when a sphere meets it. These functions define contact times, so
//! results depend on every constant here.

use super::passage::Passage;
use super::{Vector, greater, lesser};

/// No sphere is thinner to a wall than this share of the coordinates, so that round-off never hides
/// which side a point is on.
const SKIN: f64 = 1.0 / (1u64 << 47) as f64;

/// Less than this share of a speed or an acceleration, towards a wall, is round-off.
const APPROACHING: f64 = 1.0 / (1u64 << 48) as f64;

/// Faces at less than this angle, in radians, lie in one plane.
pub(crate) const PARALLEL: f64 = 1.0 / (1u64 << 36) as f64;

/// A segment in two dimensions, or a triangle in three. Both of its sides are solid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Face<const D: usize> {
    /// The first `D` count, and the first two span its longest side.
    pub corners: [Vector<D>; 3],
    pub normal: Vector<D>,
    /// Along its longest side.
    pub axis: Vector<D>,
    /// The number of its wall.
    pub wall: u32,
    /// A bit for each [`Feature`] that it has. An edge or a corner belongs to one of the faces that
    /// share it, and to none if they lie in one plane.
    pub features: u8,
}

/// What a sphere can touch of a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Feature(pub u8);

impl Feature {
    pub const INTERIOR: Self = Self(0);

    /// From this corner to the next.
    pub fn edge(corner: usize) -> Self {
        Self(1 + corner as u8)
    }

    pub fn corner(corner: usize) -> Self {
        Self(4 + corner as u8)
    }
}

/// A body in flight.
#[derive(Clone, Copy)]
pub(crate) struct Sphere<const D: usize> {
    pub position: Vector<D>,
    pub velocity: Vector<D>,
    pub acceleration: Vector<D>,
    pub radius: f64,
    /// What the radius gains in a unit of time.
    pub growth: f64,
    /// The sum of the absolute coordinates of the body and of the walls: the scale of round-off.
    pub coordinates: f64,
}

impl<const D: usize> Sphere<D> {
    pub fn skin(&self) -> f64 {
        SKIN * self.coordinates
    }

    /// The distance at which it touches a wall.
    pub fn reach(&self) -> f64 {
        greater(self.radius, self.skin())
    }

    /// How far past its border a face still counts, so that no crack opens between two.
    pub fn margin(&self) -> f64 {
        0.125 * self.skin() + 2.0 * PARALLEL * self.radius
    }

    /// The least speed at which it must leave a wall, so that round-off cannot sink a point into it.
    pub fn least_rebound(&self) -> f64 {
        if self.radius < self.skin() { SKIN * self.velocity.abs_sum() } else { 0.0 }
    }

    pub fn position_after(&self, delay: f64) -> Vector<D> {
        self.position + (self.velocity + self.acceleration * (0.5 * delay)) * delay
    }

    pub fn velocity_after(&self, delay: f64) -> Vector<D> {
        self.velocity + self.acceleration * delay
    }
}

/// The first `t` with `speed t + acceleration t^2 / 2 = gap` at which the gap is closing.
pub(crate) fn delay_to_close_gap(gap: f64, speed: f64, acceleration: f64) -> f64 {
    let discriminant = speed * speed + 2.0 * acceleration * gap;
    if speed > 0.0 && discriminant > 0.0 {
        2.0 * gap / (speed + discriminant.sqrt())
    } else if acceleration > 0.0 {
        (discriminant.sqrt() - speed) / acceleration
    } else {
        f64::INFINITY
    }
}

fn unit<const D: usize>(vector: Vector<D>) -> Vector<D> {
    vector / vector.norm()
}

impl<const D: usize> Face<D> {
    /// With no edges or corners yet. A segment has its second corner twice.
    pub fn new(mut corners: [Vector<D>; 3], wall: u32) -> Self {
        if D == 3 {
            let length = |side: usize| (corners[(side + 1) % 3] - corners[side]).norm_squared();
            let longest =
                (1..3).fold(0, |best, it| if length(it) > length(best) { it } else { best });
            corners.rotate_left(longest);
        }
        let axis = unit(corners[1] - corners[0]);
        let normal = if D == 2 {
            Vector::from_fn(|other| [-axis[1], axis[0]][other % 2])
        } else {
            // The normal of a sliver is inexact. Square to the long side, its plane still holds all corners.
            let rough = unit(axis.cross(corners[2] - corners[0]));
            unit(rough - axis * rough.dot(axis))
        };
        Self { corners, normal, axis, wall, features: 1 }
    }

    /// The length of a segment, or the area of a triangle.
    pub fn area(&self) -> f64 {
        let [a, b, c] = self.corners;
        if D == 2 { (b - a).norm() } else { 0.5 * (b - a).cross(c - a).norm() }
    }

    pub fn features(&self) -> impl Iterator<Item = Feature> {
        (0..7).filter(|bit| self.features >> bit & 1 != 0).map(Feature)
    }

    /// The corners of a feature. Some may be listed twice.
    pub fn corners_of(&self, Feature(code): Feature) -> [Vector<D>; 3] {
        let corner = |number: u8| self.corners[usize::from(number % 3)];
        match code {
            0 => self.corners,
            1..=3 => [corner(code - 1), corner(code), corner(code)],
            _ => [corner(code - 4); 3],
        }
    }

    /// How far a position is from the plane, along the normal.
    pub fn height(&self, position: Vector<D>) -> f64 {
        self.normal.dot(position - self.corners[0])
    }

    /// A point of each border, and the direction from it into the face. The two at the ends of the
    /// longest side keep a margin from lengthening a sharp corner.
    pub fn borders(&self) -> impl Iterator<Item = (Vector<D>, Vector<D>)> {
        let sides = (0..if D == 3 { 3 } else { 0 }).map(|side| {
            let (from, to) = (self.corners[side], self.corners[(side + 1) % 3]);
            (from, unit(self.normal.cross(to - from)))
        });
        [(self.corners[0], self.axis), (self.corners[1], -self.axis)].into_iter().chain(sides)
    }

    /// Whether a position is straight over the face or under it, but for a margin.
    pub fn covers(&self, position: Vector<D>, margin: f64) -> bool {
        self.borders().all(|(point, inward)| inward.dot(position - point) >= -margin)
    }

    /// The nearest point of a feature. Of the interior, that of its whole plane.
    pub fn foot(&self, feature: Feature, position: Vector<D>) -> Vector<D> {
        let [from, to, _] = self.corners_of(feature);
        match feature.0 {
            0 => position - self.normal * self.height(position),
            _ if from == to => from,
            _ => {
                let side = to - from;
                from + side * greater(0.0, lesser(1.0, side.dot(position - from) / side.dot(side)))
            }
        }
    }

    /// Its point that is nearest to a position.
    pub fn nearest(&self, position: Vector<D>) -> Vector<D> {
        if self.covers(position, 0.0) {
            return self.foot(Feature::INTERIOR, position);
        }
        let feet = (0..3).map(|corner| self.foot(Feature::edge(corner), position));
        let distance = |foot: Vector<D>| (foot - position).norm_squared();
        feet.reduce(|a, b| if distance(b) < distance(a) { b } else { a }).expect("three sides")
    }

    /// The direction from a feature to a body that touches it.
    pub fn normal_at(&self, feature: Feature, position: Vector<D>) -> Vector<D> {
        let [from, to, _] = self.corners_of(feature);
        match feature.0 {
            0 => self.normal * 1f64.copysign(self.height(position)),
            1..=3 => unit(across(position - from, unit(to - from))),
            _ => unit(position - from),
        }
    }

    /// The delay until a sphere touches a feature and moves into it.
    pub fn delay(&self, feature: Feature, sphere: &Sphere<D>) -> Option<f64> {
        let delay = if feature == Feature::INTERIOR {
            let [front, back] = [1.0, -1.0].map(|side| self.delay_to_side(sphere, side));
            front.into_iter().chain(back).reduce(lesser)
        } else {
            self.delay_to_rim(feature, sphere)
        }?;
        // A high flight has more round-off than its ends show, and a point must stop short by that.
        let is_point_in_flight =
            sphere.radius < sphere.skin() && sphere.acceleration != Vector::ZERO;
        Some(if is_point_in_flight { delay * (1.0 - APPROACHING) } else { delay })
    }

    fn delay_to_side(&self, sphere: &Sphere<D>, side: f64) -> Option<f64> {
        let (skin, outward) = (sphere.skin(), self.normal * -side);
        let height = side * self.height(sphere.position);
        let gap =
            Some(height - sphere.reach()).filter(|gap| gap.abs() > 0.125 * skin).unwrap_or(0.0);
        let speed = outward.dot(sphere.velocity) + sphere.growth;
        let push = Some(outward.dot(sphere.acceleration))
            .filter(|push| push.abs() > APPROACHING * sphere.acceleration.abs_sum())
            .unwrap_or(0.0);
        let glides = gap <= 0.0 && height >= 0.5 * skin;
        let least_speed = if glides { APPROACHING * sphere.velocity.abs_sum() } else { 0.0 };
        let delay = if speed > least_speed {
            (height > 0.0).then_some(())?;
            if gap <= 0.0 { 0.0 } else { delay_to_close_gap(gap, speed, push) }
        } else if push > 0.0 {
            // It turns back: at the wall, or where it is least deep in it.
            let rise = if speed < 0.0 { speed * speed / (2.0 * push) } else { 0.0 };
            (height + rise > 0.0).then_some(())?;
            delay_to_close_gap(greater(gap, -rise * (1.0 - APPROACHING)), speed, push)
        } else {
            return None;
        };
        delay.is_finite().then_some(())?;
        // A grazing path reaches two faces of one plane at places that round-off sets far apart. So
        // a face also counts if the sphere gets over it before it has sunk by half the skin.
        let closing = greater(0.0, speed + push * delay);
        let sinking = delay_to_close_gap(0.5 * skin, closing, push);
        let sinking = if push < 0.0 { lesser(sinking, closing / -push) } else { sinking };
        self.first_over(sphere, delay, delay + sinking)
    }

    /// The first delay from `from` to `to` at which a sphere is over the face.
    fn first_over(&self, sphere: &Sphere<D>, from: f64, to: f64) -> Option<f64> {
        let (margin, mut delay) = (sphere.margin(), from);
        // Each border is crossed inwards at most once.
        for _ in 0..=5 {
            let position = sphere.position_after(delay);
            let mut outside =
                self.borders().map(|(point, inward)| (inward.dot(point - position), inward));
            let Some((distance, inward)) = outside.find(|&(distance, _)| distance > margin) else {
                return Some(delay);
            };
            let (speed, push) = (sphere.velocity_after(delay), sphere.acceleration);
            delay +=
                delay_to_close_gap(distance - 0.5 * margin, inward.dot(speed), inward.dot(push));
            (delay <= to && delay.is_finite()).then_some(())?;
        }
        None
    }

    fn delay_to_rim(&self, feature: Feature, sphere: &Sphere<D>) -> Option<f64> {
        let [from, to, _] = self.corners_of(feature);
        let length = (to - from).norm();
        let axis = if length > 0.0 { (to - from) / length } else { Vector::ZERO };
        let (radius, acceleration) = (sphere.reach(), across(sphere.acceleration, axis));
        let is_curved = acceleration.abs_sum() > APPROACHING * sphere.acceleration.abs_sum();
        let passage = Passage {
            position: across(sphere.position - from, axis),
            velocity: across(sphere.velocity, axis),
            acceleration: if is_curved { acceleration } else { Vector::ZERO },
            radius,
            growth: sphere.growth,
            side: 1.0,
            tolerance: 0.25 * radius * sphere.skin(),
            least_rate: APPROACHING * radius * sphere.velocity.abs_sum(),
        };
        let along = |delay: f64| axis.dot(sphere.position_after(delay) - from);
        passage.delay(|delay| (-sphere.margin()..=length + sphere.margin()).contains(&along(delay)))
    }

    /// The delay until a sphere that slides on the face is `margin` past its border.
    pub fn delay_to_leave(&self, sphere: &Sphere<D>, margin: f64) -> f64 {
        let delays = self.borders().map(|(point, inward)| {
            let gap = greater(0.0, inward.dot(sphere.position - point) + margin);
            delay_to_close_gap(gap, -inward.dot(sphere.velocity), -inward.dot(sphere.acceleration))
        });
        delays.fold(f64::INFINITY, lesser)
    }
}

/// The part of a vector that is square to an axis.
pub(crate) fn across<const D: usize>(vector: Vector<D>, axis: Vector<D>) -> Vector<D> {
    vector - axis * vector.dot(axis)
}
