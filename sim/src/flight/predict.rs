//! The narrow phase: when two spheres touch. These functions define contact times; the broad phase
//! only decides which pairs to test.

use reprise_formats::scenario::CollisionMode;

use crate::geometry::Passage;
use crate::math::roots::first_crossing;
use crate::math::{Vector, greater};
use crate::world::{Boundary, Motion, SLOW_DEPTH, World};

/// A pair touches if `|d|^2 - s^2` is within this fraction of `s^2`. With 0, contacts that are
/// simultaneous on paper are ordered by round-off.
pub(crate) const TOUCHING: f64 = 1e-13;

/// Far from the origin, the round-off of coordinates widens "touches" by this fraction of their
/// size.
pub(crate) const ROUND_OFF: f64 = 1.0 / (1u64 << 50) as f64;

/// A touching pair approaches if it closes by more than this fraction of its speeds. With 0,
/// round-off makes tangent balls collide for ever.
pub(crate) const APPROACHING: f64 = 1.0 / (1u64 << 48) as f64;

/// Contacts slower than this many rest speeds happen at [`SLOW_DEPTH`].
pub(super) const SLOW_CONTACT: f64 = 2.0;

/// One sphere as seen from another, at the later of their last events.
#[derive(Clone, Copy)]
pub(super) struct Relative<const D: usize> {
    pub position: Vector<D>,
    pub velocity: Vector<D>,
    pub acceleration: Vector<D>,
    /// The share by which the contact distance grows in a unit of time.
    growth: f64,
    /// The sums of both spheres' absolute coordinates and velocity components: scales of round-off.
    coordinates: f64,
    speeds: f64,
}

impl<const D: usize> Relative<D> {
    pub fn new(from: &Motion<D>, to: &Motion<D>, acceleration: Vector<D>) -> Self {
        Self {
            position: to.position - from.position,
            velocity: to.velocity - from.velocity,
            acceleration,
            growth: 0.0,
            coordinates: from.position.abs_sum() + to.position.abs_sum(),
            speeds: from.velocity.abs_sum() + to.velocity.abs_sum(),
        }
    }

    /// A body as seen from a point that stands still.
    pub fn to_point(point: Vector<D>, body: &Motion<D>, acceleration: Vector<D>) -> Self {
        Self::new(&Motion { position: point, velocity: Vector::ZERO, ..*body }, body, acceleration)
    }

    /// With a contact distance that grows by this share in a unit of time.
    #[inline(always)]
    pub fn growing(self, growth: f64) -> Self {
        Self { growth, ..self }
    }

    #[inline(never)]
    fn delay_while_growing(&self, radius: f64, side: f64) -> Option<f64> {
        let Self { position, velocity, acceleration, .. } = *self;
        let (growth, tolerance) = (radius * self.growth, self.tolerance(radius));
        let least_rate = APPROACHING * radius * (self.speeds + growth.abs());
        Passage { position, velocity, acceleration, radius, growth, side, tolerance, least_rate }
            .delay(|_| true)
    }

    #[inline(always)]
    fn position_after(&self, delay: f64) -> Vector<D> {
        self.position + (self.velocity + self.acceleration * (0.5 * delay)) * delay
    }

    #[inline(always)]
    fn velocity_after(&self, delay: f64) -> Vector<D> {
        self.velocity + self.acceleration * delay
    }

    fn tolerance(&self, distance: f64) -> f64 {
        distance * (TOUCHING * distance + ROUND_OFF * self.coordinates)
    }

    /// `|v|^2 (s^2 - |d - (b / |v|^2) v|^2)`, which unlike `b^2 - |v|^2 (|d|^2 - s^2)` does not
    /// cancel when the spheres start far apart.
    fn discriminant(&self, distance: f64) -> f64 {
        let speed_squared = self.velocity.norm_squared();
        let miss =
            self.position - self.velocity * (self.position.dot(self.velocity) / speed_squared);
        speed_squared * (distance * distance - miss.norm_squared())
    }

    /// The delay until the centres are `distance` apart or less, and closing.
    fn delay_to_enter(&self, distance: f64) -> Option<f64> {
        if self.growth != 0.0 {
            return self.delay_while_growing(distance, 1.0);
        }
        let gap = self.position.norm_squared() - distance * distance;
        let b = self.position.dot(self.velocity);
        let touches = gap <= self.tolerance(distance);
        if touches && b < -APPROACHING * distance * self.speeds {
            return Some(0.0);
        }
        if self.acceleration != Vector::ZERO {
            return self.delay_on_parabola(distance, 1.0);
        }
        if touches || b >= 0.0 {
            return None;
        }
        let discriminant = self.discriminant(distance);
        (discriminant > 0.0).then(|| gap / (discriminant.sqrt() - b))
    }

    /// The delay until the centres are `distance` apart or more, and parting.
    pub fn delay_to_leave(&self, distance: f64) -> Option<f64> {
        if self.growth != 0.0 {
            return self.delay_while_growing(distance, -1.0);
        }
        let gap = distance * distance - self.position.norm_squared();
        let b = self.position.dot(self.velocity);
        if gap <= self.tolerance(distance) && b > 0.0 {
            return Some(0.0);
        }
        if self.acceleration != Vector::ZERO {
            return self.delay_on_parabola(distance, -1.0);
        }
        let speed_squared = self.velocity.norm_squared();
        (speed_squared > 0.0).then(|| {
            let root = greater(0.0, self.discriminant(distance)).sqrt();
            if b > 0.0 { gap / (root + b) } else { (root - b) / speed_squared }
        })
    }

    /// The first time at which `side * (|d(t)|^2 - s^2) / 2` falls to 0.
    fn delay_on_parabola(&self, distance: f64, side: f64) -> Option<f64> {
        let (d, v, a) = (self.position, self.velocity, self.acceleration);
        let gap = |delay| {
            let (d, v) = (self.position_after(delay), self.velocity_after(delay));
            let value = 0.5 * (d.norm_squared() - distance * distance);
            [side * value, side * d.dot(v), side * (v.norm_squared() + d.dot(a))]
        };
        // The second derivative is 1.5 |a|^2 t^2 + 3 (v.a) t + |v|^2 + d.a. Without roots these are
        // NaN.
        let vertex = -v.dot(a) / a.norm_squared();
        let half_width =
            (vertex * vertex - (v.norm_squared() + d.dot(a)) / (1.5 * a.norm_squared())).sqrt();
        // After half this time the acceleration has separated the spheres for good.
        let end = 2.0
            * (v.norm() + (v.norm_squared() + 2.0 * a.norm() * (d.norm() + distance)).sqrt())
            / a.norm();
        first_crossing(gap, [vertex - half_width, vertex + half_width], end)
    }

    /// The delay until a bounce.
    pub fn delay_to_bounce(&self, distance: f64, rest_speed: f64) -> Option<f64> {
        let delay = self.delay_to_enter(distance)?;
        let spread = distance * self.growth;
        let reached = distance + spread * delay;
        let closing = reached * spread - self.position_after(delay).dot(self.velocity_after(delay));
        let is_slow = rest_speed > 0.0 && closing < SLOW_CONTACT * rest_speed * reached;
        if is_slow { self.delay_to_enter(SLOW_DEPTH * distance) } else { Some(delay) }
    }

    /// The delay until a merger or a capture; 0 if the spheres overlap.
    pub fn delay_to_touch(&self, distance: f64) -> Option<f64> {
        let overlaps =
            distance * distance - self.position.norm_squared() > self.tolerance(distance);
        if overlaps { Some(0.0) } else { self.delay_to_enter(distance) }
    }

    /// Whether the centres surely stay more than `distance` apart from `from` to `to`. It saves
    /// solving quartics, and has a margin so that it changes no result.
    fn stays_clear(&self, distance: f64, from: f64, to: f64) -> bool {
        let (d, v, span) = (self.position_after(from), self.velocity_after(from), to - from);
        // The parabola strays from its chord by at most |a| t^2 / 8.
        let chord = (v + self.acceleration * (0.5 * span)) * span;
        let along = (-d.dot(chord) / chord.norm_squared()).clamp(0.0, 1.0);
        let slack = 1e-6 * (distance + chord.abs_sum()) + 1e3 * ROUND_OFF * self.coordinates;
        let clearance = distance * (1.0 + self.growth * to)
            + slack
            + self.acceleration.norm() * span * span / 8.0;
        (d + chord * along).norm_squared() > clearance * clearance
    }
}

/// A contact, and the periodic image that it is with.
#[derive(Clone, Copy)]
pub(super) struct Contact<const D: usize> {
    pub time: f64,
    pub image: Vector<D>,
}

/// How far a body may travel between two predictions, as a fraction of the shortest period. Two
/// bodies then close by at most a quarter of it.
pub(super) const TRAVEL_PER_PERIOD: f64 = 1.0 / 8.0;

/// The earliest contact over the periodic images that can be reached before the next prediction.
/// Contacts after `horizon` may be left out. `since` is the time that `relative` holds for.
pub(super) fn earliest_image<const D: usize>(
    boundary: &Boundary<D>,
    relative: Relative<D>,
    distance: f64,
    [since, now, horizon]: [f64; 3],
    delay: impl Fn(&Relative<D>) -> Option<f64>,
) -> Option<Contact<D>> {
    let contact_with = |image| {
        let relative =
            Relative { position: boundary.shifted(relative.position, image), ..relative };
        let is_curved = relative.acceleration != Vector::ZERO;
        if is_curved && relative.stays_clear(distance, now - since, horizon - since) {
            return None;
        }
        delay(&relative).map(|delay| Contact { time: since + delay, image })
    };
    let present = relative.position_after(now - since);
    let nearest = boundary.image_of(present);
    let reach = distance * (1.0 + relative.growth * (now - since));
    if reach <= single_image_distance(boundary) {
        return contact_with(nearest);
    }
    let is_within_reach = |image: &Vector<D>| {
        let offset = boundary.shifted(present, *image);
        (0..D).all(|axis| match boundary.period[axis] {
            0.0 => image[axis] == 0.0,
            period => offset[axis].abs() <= reach + 2.5 * TRAVEL_PER_PERIOD * period,
        })
    };
    (0..3usize.pow(D as u32))
        .map(|code| {
            nearest + Vector::from_fn(|axis| (code / 3usize.pow(axis as u32) % 3) as f64 - 1.0)
        })
        .filter(is_within_reach)
        .filter_map(contact_with)
        .reduce(|first, other| if other.time < first.time { other } else { first })
}

/// The contact distance up to which only the nearest image can be reached before the next
/// prediction.
pub(super) fn single_image_distance<const D: usize>(boundary: &Boundary<D>) -> f64 {
    (0.5 - 2.5 * TRAVEL_PER_PERIOD) * boundary.shortest_period
}

/// The next contact of two bodies, computed from the later of their last events.
pub(super) fn pair_contact<const D: usize>(
    world: &World<D>,
    [first, second]: [usize; 2],
    mode: CollisionMode,
    rest_speed: f64,
    horizon: f64,
) -> Option<Contact<D>> {
    let (motion, properties) = (&world.bodies.motion, &world.bodies.properties);
    let distance = motion[first].radius + motion[second].radius;
    let flags = [properties[first].flags, properties[second].flags];
    let passes = !world.can_touch(properties[first].mass, properties[second].mass);
    if distance == 0.0 || passes || flags.iter().all(|flags| flags.is_immovable()) {
        return None;
    }
    // Only a collapse needs the slack of a slow contact.
    let is_collapsing = |slot| world.bodies.history(slot).is_collapsing();
    let has_slack =
        !world.rests_only_in_collapse() || is_collapsing(first) || is_collapsing(second);
    let rest_speed = if has_slack { rest_speed } else { 0.0 };
    let since = greater(motion[first].time, motion[second].time);
    let acceleration = world.acceleration(second) - world.acceleration(first);
    let relative = Relative::new(
        &world.motion_at(first, since),
        &world.motion_at(second, since),
        acceleration,
    );
    let swelling = world.swelling(since);
    let (relative, distance) =
        (relative.growing(world.growth_rate() / swelling), distance * swelling);
    earliest_image(&world.boundary, relative, distance, [since, world.time, horizon], |relative| {
        match mode {
            CollisionMode::Bounce => relative.delay_to_bounce(distance, rest_speed),
            CollisionMode::Merge => relative.delay_to_touch(distance),
        }
    })
}
