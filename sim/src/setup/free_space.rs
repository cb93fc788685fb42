//! Where a body may be put: inside the walls, and clear of other bodies and of what would remove
//! it.

use std::cmp::Reverse;
use std::sync::Arc;

use reprise_formats::scenario::Wall;

use super::ball::Ball;
use super::occupancy::{Occupancy, Occupant};
use crate::geometry::Walls;
use crate::machine::Cancellation;
use crate::math::{Key, Purpose, Random, Vector, greater, lesser};
use crate::world::{Absorber, Boundary, Flags, World};

/// A body that is pushed aside leaves this fraction of the contact distance free, and one at a
/// given position may overlap by as much. It covers round-off, as in radii of 0.05 at 0.2 and 0.3.
pub(super) const CLEARANCE: f64 = 1e-9;

/// Directions tried at each distance in the search for a free spot, for each of `D - 1` dimensions.
const DIRECTIONS: usize = 64;

pub(crate) struct FreeSpace<const D: usize> {
    pub boundary: Boundary<D>,
    /// None where there are none to avoid.
    walls: Option<Arc<Walls<D>>>,
    absorbers: Vec<Absorber<D>>,
    /// None where bodies need not avoid each other.
    bodies: Option<Occupancy<D>>,
    /// Ends a search for random places, which may take minutes.
    pub cancellation: Option<Cancellation>,
}

impl<const D: usize> FreeSpace<D> {
    /// With no body in it yet. If `bodies_collide`, any of the world's bodies can then take up
    /// space.
    pub fn empty(world: &World<D>, bodies_collide: bool) -> Self {
        let radii = world.bodies.iter().map(|(motion, _)| motion.radius);
        Self {
            boundary: world.boundary,
            walls: (!world.walls.is_empty()).then(|| Arc::clone(&world.walls)),
            absorbers: world.absorbers().filter(|absorber| absorber.radius > 0.0).collect(),
            bodies: bodies_collide.then(|| Occupancy::new(world.boundary, radii)),
            cancellation: None,
        }
    }

    /// With the bodies whose slots are `present`.
    pub fn holding(
        world: &World<D>,
        bodies_collide: bool,
        present: impl Fn(usize) -> bool,
    ) -> Self {
        let mut space = Self::empty(world, bodies_collide);
        let slots = world.bodies.rows().iter().map(|&slot| slot as usize);
        for slot in slots.take_while(|_| bodies_collide).filter(|&slot| present(slot)) {
            if !world.bodies.properties[slot].flags.has(Flags::REMOVED) {
                space.occupy(Ball::of(world, slot), slot);
            }
        }
        space
    }

    /// With the bodies in `slots`, for which `occupancy` has room.
    pub(super) fn of(world: &World<D>, occupancy: Occupancy<D>, slots: Vec<usize>) -> Self {
        let mut space = Self { bodies: Some(occupancy), ..Self::empty(world, false) };
        slots.into_iter().for_each(|slot| space.occupy(Ball::of(world, slot), slot));
        space
    }

    /// For bodies that are moved on purpose, perhaps into a zone.
    pub fn without_absorbers(self) -> Self {
        Self { absorbers: Vec::new(), ..self }
    }

    pub fn without_walls(self) -> Self {
        Self { walls: None, ..self }
    }

    /// The number of a `[[wall]]` that is nearer than `fraction` of the radius.
    pub fn wall_at(&self, ball: Ball<D>, fraction: f64) -> Option<usize> {
        let walls = self.walls.as_ref().filter(|_| !ball.is_fixed)?;
        walls.overlap(ball.position, ball.radius, fraction).map(|(face, _)| face.wall as usize)
    }

    pub fn occupy(&mut self, ball: Ball<D>, slot: usize) {
        if let Some(bodies) = &mut self.bodies {
            bodies.insert(ball, slot);
        }
    }

    /// The slot of a body that is nearer than `fraction` of the contact distance.
    pub fn overlapping(&self, ball: Ball<D>, fraction: f64) -> Option<usize> {
        self.occupant(ball, fraction).map(Occupant::slot)
    }

    fn occupant(&self, ball: Ball<D>, fraction: f64) -> Option<&Occupant<D>> {
        self.bodies
            .as_ref()?
            .overlapping(ball, fraction, |other| !(ball.is_fixed && other.is_fixed()))
    }

    /// The centre and radius of something in the ball's way.
    fn obstacle(&self, ball: Ball<D>) -> Option<(Vector<D>, f64)> {
        let absorber = self.absorbers.iter().find(|Absorber { position, radius, .. }| {
            let contact = radius + ball.radius;
            let separation = self.boundary.shortest(*position - ball.position);
            !ball.is_fixed && separation.norm_squared() <= contact * contact
        });
        let body =
            || self.occupant(ball, 1.0 - CLEARANCE).map(|other| (other.position, other.radius));
        let wall = || {
            let walls = self.walls.as_ref().filter(|_| !ball.is_fixed)?;
            let (_, toward) = walls.overlap(ball.position, ball.radius, 1.0 - CLEARANCE)?;
            Some((ball.position + toward, 2.0 * walls.ball(ball.position, 0.0).skin()))
        };
        absorber.map(|absorber| (absorber.position, absorber.radius)).or_else(body).or_else(wall)
    }

    pub fn is_free(&self, ball: Ball<D>) -> bool {
        self.is_inside(ball, 0.0) && self.obstacle(ball).is_none()
    }

    /// Whether the ball is inside the solid walls, but for `slack` and round-off.
    pub fn is_inside(&self, ball: Ball<D>, slack: f64) -> bool {
        let Boundary { center, low, high, sphere, walls, .. } = &self.boundary;
        let offset = ball.position - *center;
        let fits = |axis: usize, distance: f64| {
            let round_off = 1e-14 * (low[axis].abs() + high[axis].abs());
            distance + ball.radius <= (high[axis] - low[axis]) / 2.0 + slack + round_off
        };
        match sphere {
            _ if ball.is_fixed => true,
            Some(_) => !walls[0].is_solid() || fits(0, offset.norm()),
            None => (0..D).all(|axis| !walls[axis].is_solid() || fits(axis, offset[axis].abs())),
        }
    }

    /// The nearest position inside the solid walls. Where the ball is past one, it ends up `margin`
    /// of the free width clear of it.
    pub fn brought_inside(&self, ball: Ball<D>, margin: f64) -> Vector<D> {
        let Boundary { center, low, high, sphere, walls, .. } = &self.boundary;
        if self.is_inside(ball, 0.0) {
            return ball.position;
        }
        let offset = ball.position - *center;
        let leeway = |axis: usize| greater((high[axis] - low[axis]) / 2.0 - ball.radius, 0.0);
        if sphere.is_some() {
            return *center + offset * (leeway(0) * (1.0 - margin) / offset.norm());
        }
        Vector::from_fn(|axis| {
            if walls[axis].is_solid() && offset[axis].abs() > leeway(axis) {
                center[axis] + (leeway(axis) * (1.0 - margin)).copysign(offset[axis])
            } else {
                ball.position[axis]
            }
        })
    }

    /// The ball's own position if that is free, or else the nearest free one that a search on
    /// widening spheres finds. The search crosses no wall, and the result is not wrapped.
    pub fn nearest_free(&self, ball: Ball<D>) -> Option<Vector<D>> {
        let start = self.brought_inside(ball, CLEARANCE);
        let Some((center, radius)) = self.obstacle(ball.at(start)) else { return Some(start) };
        // Nothing is free before the surface of the first obstacle, and straight out is nearest.
        let outwards = self.boundary.shortest(start - center);
        let contact = (radius + ball.radius) * (1.0 + CLEARANCE);
        let mut distance = contact - outwards.norm();
        let straight_out = Some(outwards / outwards.norm()).filter(|unit| unit.is_finite());
        let mut random = Random::new(Key::Group { seed: 0, number: 0 }, Purpose::Directions);
        let is_closed = !self.boundary.walls.contains(&Wall::Open);
        let diagonal = (self.boundary.high - self.boundary.low).norm();
        let least_step = lesser(contact, greater(ball.radius, contact / 16.0)) / 4.0;
        while distance.is_finite() && !(is_closed && distance > diagonal) {
            // Axes before random directions, so that a scene that lies in a plane tends to stay in
            // it.
            let axes = (0..2 * D).map(|side| {
                Vector::from_fn(|axis| if axis == side / 2 { [1.0, -1.0][side % 2] } else { 0.0 })
            });
            let others = (0..DIRECTIONS * (D - 1)).map(|_| random.direction());
            let mut spots = (straight_out.into_iter().chain(axes).chain(others)).map(|direction| {
                self.brought_inside(ball.at(start + direction * distance), CLEARANCE)
            });
            let mut is_enclosed = self.walls.is_some();
            let found = spots.find(|&spot| {
                let is_cut_off = !ball.is_fixed
                    && self.walls.as_ref().is_some_and(|it| it.separates(start, spot));
                is_enclosed &= is_cut_off;
                !is_cut_off && self.obstacle(ball.at(spot)).is_none()
            });
            if found.is_some() || is_enclosed {
                return found;
            }
            distance += greater(least_step, distance / 32.0);
        }
        None
    }
}

/// These slots from the largest body to the smallest, and otherwise in the order given.
pub(crate) fn largest_first<const D: usize>(
    world: &World<D>,
    slots: impl Iterator<Item = usize>,
) -> Vec<u32> {
    let mut slots: Vec<u32> = slots.map(|slot| slot as u32).collect();
    let key = |slot: &u32| Reverse(world.bodies.motion[*slot as usize].radius.abs().to_bits());
    if !slots.is_sorted_by_key(key) {
        slots.sort_by_cached_key(key);
    }
    slots
}
