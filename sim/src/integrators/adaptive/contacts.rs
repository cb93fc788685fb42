//! The first contact within a step, on the curved paths that the step has computed.

use rayon::prelude::*;

use super::accelerations::{ForceParameters, PAIRS_PER_TASK};
use super::faces::first_contact_with;
use super::path::{Path, Surface};
use super::state::Body;
use crate::flight::{IN_WALL, Partner, ROUND_OFF};
use crate::integrators::near_pairs::{Mover, near_pairs};
use crate::math::{Vector, greater, lesser};
use crate::world::World;

/// What ends a step early.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Contact {
    /// Of the step.
    pub(super) fraction: f64,
    pub row: usize,
    /// None where the body crosses an attractor's reach, at which the force jumps.
    pub partner: Option<Partner>,
}

impl Contact {
    /// The same row twice, unless the contact is with a body.
    pub fn rows(self) -> [usize; 2] {
        [self.row, if let Some(Partner::Body(other)) = self.partner { other } else { self.row }]
    }
}

fn earlier(a: Option<Contact>, b: Option<Contact>) -> Option<Contact> {
    if b.is_some() && (a.is_none() || b < a) { b } else { a }
}

pub(super) struct Search<'a, const D: usize> {
    /// For the rules only: its bodies may be a sample from another time.
    pub world: &'a World<D>,
    pub parameters: &'a ForceParameters<D>,
    pub bodies: &'a [Body<D>],
    /// The bodies after the step, and its length. Without it, only the present instant is searched.
    pub step: Option<(&'a [Body<D>], f64)>,
}

impl<const D: usize> Search<'_, D> {
    pub fn first(&self) -> Option<Contact> {
        let mut movers: Vec<Mover<D>> = (0..self.bodies.len()).map(|row| self.mover(row)).collect();
        let has_collisions = self.world.rules.collisions.is_some();
        let sources = if has_collisions { &self.parameters.sources[..] } else { &[] };
        let of_row = |row: usize| {
            let is_source = self.bodies[row].mass > 0.0;
            let others = sources.iter().take_while(|&&other| !is_source || other < row);
            let near = others.filter(|&&other| movers[row].is_near(&movers[other]));
            near.map(|&other| self.of_pair(row.min(other), row.max(other)))
                .fold(self.of_obstacles(&movers[row]), earlier)
        };
        let rows = 0..movers.len();
        let first = if rows.len().saturating_mul(sources.len() + 1) <= 4 * PAIRS_PER_TASK {
            rows.map(of_row).fold(None, earlier)
        } else {
            rows.into_par_iter().map(of_row).reduce(|| None, earlier)
        };

        // Pairs with a source cost as much for gravity. The others must not all be tested.
        let has_sources = !self.parameters.sources.is_empty();
        movers.retain(|mover| !(has_sources && self.bodies[mover.index].mass > 0.0));
        let bodies = || movers.iter().map(|mover| &self.bodies[mover.index]);
        let may_touch = has_collisions
            && bodies().any(|body| body.radius > 0.0)
            && (self.world.tracers_touch() || bodies().any(|body| body.mass > 0.0));
        let pairs = if may_touch { near_pairs(&mut movers) } else { Vec::new() };
        pairs.into_iter().map(|[a, b]| self.of_pair(a, b)).fold(first, earlier)
    }

    /// A pair can touch only if it is at most `radii + bends + relative travel` apart, and the
    /// square of that is less than `4 (radius + bend)^2` of each, plus twice that of the travel.
    fn mover(&self, row: usize) -> Mover<D> {
        let body = &self.bodies[row];
        let (length, bend) = self.step.map_or((0.0, 0.0), |(ends, length)| {
            (length, 0.5 * ends[row].acceleration.bound() * length * length)
        });
        let position = body.position();
        let reach = body.radius + bend + ROUND_OFF * position.abs_sum();
        let travel = body.velocity() * (1.5 * length);
        Mover { position, travel, reach_squared: 4.0 * reach * reach, index: row }
    }

    fn path(&self, row: usize) -> Path<D> {
        match self.step {
            Some((ends, length)) => Path::of(&self.bodies[row], &ends[row], length),
            None => Path::straight(&self.bodies[row], 1.0),
        }
    }

    /// When a path touches a surface. A start that is over `depth` beyond it touches at once.
    fn fraction(&self, path: Path<D>, surface: Surface, depth: f64) -> Option<f64> {
        if path.depth(surface) > depth + path.tolerance(surface) {
            return Some(0.0);
        }
        path.first_contact(surface, if self.step.is_some() { 1.0 } else { 0.0 })
    }

    /// Whether a pair touches before it can meet in a point. An attractor is the same row twice.
    pub fn has_surface(&self, [row, other]: [usize; 2]) -> bool {
        if row == other {
            return self.world.rules.attractors.iter().all(|site| site.radius > 0.0);
        }
        let [a, b] = [row, other].map(|row| &self.bodies[row]);
        a.radius + b.radius > 0.0 && self.world.can_touch(a.mass, b.mass)
    }

    fn of_pair(&self, row: usize, other: usize) -> Option<Contact> {
        let [a, b] = [row, other].map(|row| &self.bodies[row]);
        let distance = a.radius + b.radius;
        (self.has_surface([row, other]) && (a.moves || b.moves)).then_some(())?;
        let depth = if self.world.has_mergers() { 0.0 } else { f64::INFINITY };
        let fraction =
            self.fraction(self.path(other) - self.path(row), Surface::Outside(distance), depth)?;
        Some(Contact { fraction, row, partner: Some(Partner::Body(other)) })
    }

    fn of_obstacles(&self, mover: &Mover<D>) -> Option<Contact> {
        let (row, boundary) = (mover.index, &self.world.boundary);
        let Body { radius, moves, .. } = self.bodies[row];
        if !moves || !self.parameters.has_obstacles {
            return None;
        }
        let reach = mover.reach_squared.sqrt() + mover.travel.norm();
        let mut first = None;
        let mut test = |partner, origin: Vector<D>, surface, depth| {
            let start = Path::point(mover.position - origin);
            if start.depth(surface) + reach + ROUND_OFF * origin.abs_sum() >= 0.0 {
                let fraction = self.fraction(self.path(row) - Path::point(origin), surface, depth);
                first = earlier(first, fraction.map(|fraction| Contact { fraction, row, partner }));
            }
        };
        for axis in 0..if boundary.sphere.is_some() { 1 } else { D } {
            if !boundary.walls[axis].is_solid() {
                continue;
            }
            // Deeper than a merged body must be for it to be moved out.
            let [low, high] = [boundary.low[axis], boundary.high[axis]];
            let in_wall = 2.0 * IN_WALL * (high - low) + 8.0 * ROUND_OFF * (low.abs() + high.abs());
            let depth = if self.world.has_mergers() { in_wall } else { f64::INFINITY };
            let partner = Some(Partner::Wall { axis });
            if let Some(sphere) = boundary.sphere {
                test(partner, boundary.center, Surface::Inside(sphere - radius), depth);
                continue;
            }
            for (plane, sign) in [(low + radius, 1.0), (high - radius, -1.0)] {
                // Any point of the plane will do. This one gives the round-off a scale.
                let origin =
                    Vector::from_fn(|other| if other == axis { plane } else { high - low });
                test(partner, origin, Surface::Plane { axis, sign }, depth);
            }
        }
        for (number, absorber) in self.world.absorbers().enumerate() {
            let surface = Surface::Outside(absorber.radius + radius);
            test(Some(Partner::Absorber(number)), absorber.position, surface, 0.0);
        }
        for site in self.parameters.attractors.iter().filter(|site| site.reach < f64::INFINITY) {
            // The step ends just past the edge, so that the next one starts on the other side.
            let path = Path::point(mover.position) - Path::point(site.position);
            let margin = 8.0 * path.tolerance(Surface::Outside(site.reach));
            let surface = if site.reaches(mover.position) {
                Surface::Inside(site.reach + margin)
            } else {
                Surface::Outside(site.reach - margin)
            };
            test(None, site.position, surface, f64::INFINITY);
        }
        let (walls, limit) = (&self.world.walls, if self.step.is_some() { 1.0 } else { 0.0 });
        let mut path = None;
        walls.near(walls.ball(mover.position, radius), reach, |number, sphere| {
            let (face, path) = (&walls.faces()[number], path.get_or_insert_with(|| self.path(row)));
            for feature in face.features() {
                let partner = Some(Partner::Face(feature, number));
                let fraction = first_contact_with(path, sphere, (face, feature), limit);
                first = earlier(first, fraction.map(|fraction| Contact { fraction, row, partner }));
            }
        });
        first
    }

    /// The time in which a body could cross the scene. Where forces allow far longer steps, a
    /// contact would be a tiny fraction of one, and slow to find.
    pub fn crossing_time(&self) -> f64 {
        let Some(origin) = self.bodies.first().map(Body::position) else { return f64::INFINITY };
        let boundary = &self.world.boundary;
        let mut size = (boundary.high - boundary.low).abs_sum();
        let (walls, mut speed) = (&self.world.walls, 0.0);
        if !walls.is_empty() {
            size = greater(size, (walls.low - origin).abs_sum() + (walls.high - origin).abs_sum());
        }
        for body in self.bodies {
            size = greater(size, (body.position() - origin).abs_sum() + body.radius);
            speed = greater(speed, body.velocity().abs_sum());
        }
        let sites = self.parameters.attractors.iter().map(|site| (site.position, site.reach));
        for (position, radius) in
            self.world.absorbers().map(|it| (it.position, it.radius)).chain(sites)
        {
            let radius = if radius < f64::INFINITY { radius } else { 0.0 };
            size = greater(size, (position - origin).abs_sum() + radius);
        }
        if size == 0.0 {
            return f64::INFINITY;
        }
        lesser(size / speed, (size / self.parameters.field.abs_sum()).sqrt())
    }
}
