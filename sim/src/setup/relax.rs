//! Moves overlapping balls apart. They repel as soft springs, and FIRE (the fast inertial relaxation
//! engine) minimises the energy. Results depend on every constant here, and on the order of the pairs.

use std::cell::RefCell;
use std::cmp::Reverse;

use super::ball::Ball;
use super::occupancy::Occupancy;
use crate::machine::Cancellation;
use crate::math::{Vector, greater, lesser};
use crate::world::World;

/// The balls repel as if they were larger by these shares, so that they get clear of each other in a
/// finite time. The second is for a packing at which the first jams.
const SWELLINGS: [f64; 2] = [2e-3, 1e-4];

/// Pairs are listed while their gap is under this share of their radii.
const SKIN: f64 = 0.2;

/// They are jammed if the energy has not fallen to this share in so many steps.
const PROGRESS: f64 = 0.9;
const PATIENCE: usize = 150;

const LONGEST_STEP: f64 = 0.6;
const FIRST_STEERING: f64 = 0.15;

/// What a ball must stay wholly inside.
pub(super) struct Container<const D: usize> {
    pub low: Vector<D>,
    pub high: Vector<D>,
    /// The axes along which the box is the periodic one, and so has no sides.
    pub wraps: [bool; D],
    /// Centres and radii.
    pub spheres: Vec<(Vector<D>, f64)>,
}

pub(super) struct Relaxation<'a, const D: usize> {
    world: &'a World<D>,
    /// Of the movable balls, and then of the obstacles.
    positions: Vec<Vector<D>>,
    radii: Vec<f64>,
    /// Each with the number of the ball after its last.
    containers: Vec<(Container<D>, usize)>,
    pairs: Vec<[u32; 2]>,
    /// Of the movable balls: where they were when the pairs were listed, and their inertia.
    listed_at: Vec<Vector<D>>,
    masses: Vec<f64>,
    /// The movable balls that a `[[wall]]` was then near.
    near_walls: Vec<usize>,
}

/// The springs at one step.
struct Strain<const D: usize> {
    forces: Vec<Vector<D>>,
    energy: f64,
    /// Some ball overlaps at its real size.
    overlaps: bool,
}

impl<const D: usize> Strain<D> {
    /// The force of a spring whose ends are `gap` apart when balls of this `size` touch there.
    fn spring(&mut self, gap: f64, size: f64, swelling: f64) -> f64 {
        let depth = greater(0.0, swelling * size - gap);
        self.energy += depth * depth;
        self.overlaps |= gap < 1e-9 * size;
        depth
    }
}

impl<'a, const D: usize> Relaxation<'a, D> {
    pub fn new(world: &'a World<D>) -> Self {
        let (positions, radii, containers, pairs, listed_at, masses, near_walls) =
            Default::default();
        Self { world, positions, radii, containers, pairs, listed_at, masses, near_walls }
    }

    /// Centres and radii. Call before [`Self::add_obstacles`].
    pub fn add_movable(&mut self, balls: Vec<(Vector<D>, f64)>, container: Container<D>) {
        self.add_obstacles(balls.into_iter());
        self.containers.push((container, self.positions.len()));
    }

    pub fn add_obstacles(&mut self, balls: impl Iterator<Item = (Vector<D>, f64)>) {
        for (position, radius) in balls {
            self.positions.push(position);
            self.radii.push(radius);
        }
    }

    fn movable(&self) -> usize {
        self.containers.last().map_or(0, |&(_, end)| end)
    }

    /// The positions of the movable balls once none overlaps, or nothing if they jam first or
    /// the cancellation is set.
    pub fn solve(mut self, cancellation: &Cancellation) -> Option<Vec<Vector<D>>> {
        self.list_pairs();
        SWELLINGS.into_iter().any(|swelling| self.minimize(swelling, cancellation)).then(|| {
            self.positions.truncate(self.movable());
            self.positions
        })
    }

    fn minimize(&mut self, swelling: f64, cancellation: &Cancellation) -> bool {
        let count = self.movable();
        let mut velocities = vec![Vector::<D>::ZERO; count];
        let mut strain = Strain { forces: Vec::new(), energy: 0.0, overlaps: true };
        let (mut step, mut steering, mut downhill) = (0.25 * LONGEST_STEP, FIRST_STEERING, 0);
        let (mut goal, mut steps_left) = (f64::INFINITY, PATIENCE);
        loop {
            self.measure(&mut strain, swelling);
            if strain.energy < goal {
                (goal, steps_left) = (PROGRESS * strain.energy, PATIENCE);
            }
            if !strain.overlaps || steps_left == 0 || cancellation.is_set() {
                return !strain.overlaps;
            }
            steps_left -= 1;

            let (mut power, mut speed, mut force) = (0.0, 0.0, 0.0);
            for (ball, velocity) in velocities.iter().enumerate() {
                power += strain.forces[ball].dot(*velocity);
                strain.forces[ball] = strain.forces[ball] / self.masses[ball];
                speed += velocity.norm_squared();
                force += strain.forces[ball].norm_squared();
            }
            let (mut kept, mut turned) = (1.0 - steering, steering * (speed / force).sqrt());
            downhill += 1;
            if power < 0.0 || force == 0.0 {
                (kept, turned, downhill) = (0.0, 0.0, 0);
                (step, steering) = (greater(0.5 * step, 0.02), FIRST_STEERING);
            } else if downhill > 5 {
                (step, steering) = (lesser(1.1 * step, LONGEST_STEP), 0.99 * steering);
            }
            let mut is_listed = true;
            for (ball, velocity) in velocities.iter_mut().enumerate() {
                *velocity = *velocity * kept + strain.forces[ball] * (turned + step);
                self.positions[ball] += *velocity * step;
                let leeway = (SKIN - SWELLINGS[0]) * self.radii[ball];
                is_listed &=
                    (self.positions[ball] - self.listed_at[ball]).norm_squared() <= leeway * leeway;
            }
            if !is_listed {
                self.list_pairs();
            }
        }
    }

    fn measure(&self, strain: &mut Strain<D>, swelling: f64) {
        let (positions, radii) = (&self.positions, &self.radii);
        strain.forces.clear();
        strain.forces.resize(positions.len(), Vector::ZERO);
        (strain.energy, strain.overlaps) = (0.0, false);
        for [first, second] in self.pairs.iter().map(|pair| pair.map(|ball| ball as usize)) {
            let apart = self.world.boundary.shortest(positions[second] - positions[first]);
            let size = radii[first] + radii[second];
            let (reach, squared) = (size * (1.0 + swelling), apart.norm_squared());
            if squared < reach * reach {
                let distance = greater(squared.sqrt(), f64::MIN_POSITIVE);
                let force = apart * (strain.spring(distance - size, size, swelling) / distance);
                strain.forces[first] -= force;
                strain.forces[second] += force;
            }
        }
        let mut start = 0;
        for (container, end) in &self.containers {
            for ball in std::mem::replace(&mut start, *end)..*end {
                let (position, radius) = (positions[ball], radii[ball]);
                for axis in (0..D).filter(|&axis| !container.wraps[axis]) {
                    let up = strain.spring(
                        position[axis] - container.low[axis] - radius,
                        radius,
                        swelling,
                    );
                    let down = strain.spring(
                        container.high[axis] - position[axis] - radius,
                        radius,
                        swelling,
                    );
                    strain.forces[ball][axis] += up - down;
                }
                for &(center, wall) in &container.spheres {
                    let distance = greater((center - position).norm(), f64::MIN_POSITIVE);
                    let depth = strain.spring(wall - distance - radius, radius, swelling);
                    strain.forces[ball] += (center - position) * (depth / distance);
                }
            }
        }
        for &ball in &self.near_walls {
            let radius = radii[ball];
            if let Some((_, toward)) =
                self.world.walls.overlap(positions[ball], radius, 1.0 + swelling)
            {
                let distance = greater(toward.norm(), f64::MIN_POSITIVE);
                let depth = strain.spring(distance - radius, radius, swelling);
                strain.forces[ball] -= toward * (depth / distance);
            }
        }
    }

    fn list_pairs(&mut self) {
        let count = self.movable();
        let padded = |ball: usize| self.radii[ball] * (1.0 + SKIN);
        let mut order: Vec<usize> = (0..self.positions.len()).collect();
        // By the power of two alone, which keeps neighbours together.
        order.sort_by_key(|&ball| Reverse(padded(ball).to_bits() >> 52));
        let mut occupancy = Occupancy::new(self.world.boundary, order.iter().map(|&it| padded(it)));
        let pairs = RefCell::new(Vec::new());
        for &number in &order {
            let ball =
                Ball { position: self.positions[number], radius: padded(number), is_fixed: false };
            occupancy.overlapping(ball, 1.0, |other| {
                let pair = [number.min(other.slot()), number.max(other.slot())];
                pairs.borrow_mut().extend((pair[0] < count).then_some(pair.map(|it| it as u32)));
                false
            });
            occupancy.insert(ball, number);
        }
        let walls = &self.world.walls;
        let is_near = |&it: &usize| walls.overlap(self.positions[it], padded(it), 1.0).is_some();
        self.near_walls = (0..count).filter(is_near).collect();
        self.pairs = pairs.into_inner();
        self.pairs.sort_unstable();
        self.pairs.dedup();
        self.listed_at = self.positions[..count].to_vec();
        // A ball with many springs needs more inertia for the same step.
        self.masses = vec![0.0; self.positions.len()];
        self.pairs
            .as_flattened()
            .iter()
            .for_each(|&ball| self.masses[ball as usize] += 0.25 / D as f64);
        self.masses.iter_mut().for_each(|mass| *mass = greater(*mass, 1.0));
    }
}
