//! The bodies between two frames.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use reprise_formats::scenario::{Rules, Shape};
use reprise_formats::snapshot::{BodyId, Point, Snapshot};

use crate::scene::frame::Frame;

/// Blends frames into buffers that it reuses.
#[derive(Default)]
pub struct Blender {
    /// The window still holds one while the other is written.
    buffers: [Arc<Snapshot>; 2],
}

/// One frame's term of the interpolation: it adds `weight` times a body's displacement to the
/// position, and `slope` times it to the velocity.
struct Term<'a> {
    bodies: &'a Snapshot,
    weight: f64,
    slope: f64,
}

impl Blender {
    /// The bodies of `base` at `time`, on the polynomial through it and the `others`. The first of
    /// those is the frame next to it.
    pub fn blend(&mut self, base: &Frame, others: &[&Frame], time: f64, velocities: bool) -> Frame {
        self.buffers.swap(0, 1);
        if Arc::get_mut(&mut self.buffers[0]).is_none() {
            self.buffers[0] = Arc::default();
        }
        let into = Arc::make_mut(&mut self.buffers[0]);
        let from = &*base.bodies;
        copy(from, into, velocities);
        into.time = time;
        let periods = base.rules.periods();
        if others.iter().all(|other| other.bodies.ids == from.ids) {
            for term in terms(from, others, time) {
                term.add_to_all(from, into, periods);
            }
        } else {
            add_by_id(from, others, into, periods);
        }
        if periods != [0.0; 4] {
            wrap(into, &base.rules);
        }
        let bodies = Arc::clone(&self.buffers[0]);
        Frame { bodies, is_exact: false, ..base.clone() }
    }

    /// Frees the buffers.
    pub fn release(&mut self) {
        self.buffers = Default::default();
    }
}

/// Whether most bodies go over a quarter of the way round the heaviest between two frames. Blending
/// those would draw them through it.
pub fn skips_orbits(base: &Frame, next: &Frame) -> bool {
    const SAMPLES: usize = 64;
    let Some(gravity) = base.rules.gravity else { return false };
    let bodies = &*base.bodies;
    let heaviest = (0..bodies.len()).max_by(|&a, &b| bodies.masses[a].total_cmp(&bodies.masses[b]));
    let Some(star) = heaviest else { return false };
    let span = (next.time() - base.time()) / FRAC_PI_2;
    let is_fast = |&row: &usize| {
        let offsets = bodies.position(row).iter().zip(bodies.position(star)).map(|(a, b)| a - b);
        let square = offsets.chain([gravity.softening]).map(|it| it * it).sum::<f64>();
        gravity.g * bodies.masses[star] * span * span > square * square.sqrt()
    };
    let rows = (0..bodies.len()).step_by(bodies.len().div_ceil(SAMPLES)).filter(|&row| row != star);
    2 * rows.clone().filter(is_fast).count() > rows.count()
}

fn copy(from: &Snapshot, into: &mut Snapshot, velocities: bool) {
    into.dimensions = from.dimensions;
    into.ids.clone_from(&from.ids);
    into.species.clone_from(&from.species);
    into.masses.clone_from(&from.masses);
    into.radii.clone_from(&from.radii);
    into.fixed.clone_from(&from.fixed);
    into.positions.clone_from(&from.positions);
    into.images.clone_from(&from.images);
    into.bounces.clone_from(&from.bounces);
    into.velocities.clone_from(&from.velocities);
    if velocities {
        into.velocities.resize(from.positions.len(), 0.0);
    }
}

/// Lagrange's weights and their derivatives.
fn terms<'a>(base: &Snapshot, others: &[&'a Frame], time: f64) -> Vec<Term<'a>> {
    let times = || others.iter().map(|other| other.time()).chain([base.time]);
    let term = |frame: &&'a Frame| {
        let own = frame.time();
        let (weight, slope) =
            times().filter(|&node| node != own).fold((1.0, 0.0), |(w, s), node| {
                (w * (time - node) / (own - node), (s * (time - node) + w) / (own - node))
            });
        Term { bodies: &frame.bodies, weight, slope }
    };
    others.iter().map(term).collect()
}

impl Term<'_> {
    fn add_to_all(&self, base: &Snapshot, into: &mut Snapshot, periods: Point) {
        if into.velocities.is_empty() {
            let pairs = self.bodies.positions.iter().zip(&base.positions);
            for (position, (other, own)) in into.positions.iter_mut().zip(pairs) {
                *position += self.weight * (other - own);
            }
            let crossings = self.bodies.images.iter().zip(&base.images).enumerate();
            for (index, (other, own)) in crossings.filter(|(_, (other, own))| other != own) {
                let apart =
                    (f64::from(*other) - f64::from(*own)) * periods[index % base.dimensions];
                into.positions[index] += self.weight * apart;
            }
        } else {
            (0..base.len()).for_each(|row| self.add(base, [row, row], into, periods));
        }
    }

    #[inline]
    fn add(&self, base: &Snapshot, rows: [usize; 2], into: &mut Snapshot, periods: Point) {
        for axis in 0..base.dimensions {
            let [own, other] = rows.map(|row| row * base.dimensions + axis);
            let crossings = f64::from(self.bodies.images[other]) - f64::from(base.images[own]);
            let apart =
                self.bodies.positions[other] - base.positions[own] + crossings * periods[axis];
            into.positions[own] += self.weight * apart;
            if let Some(velocity) = into.velocities.get_mut(own) {
                *velocity += match (base.velocities.get(own), self.bodies.velocities.get(other)) {
                    (Some(own), Some(other)) => self.weight * (other - own),
                    // A fork may store velocities from some frame on.
                    (Some(_), None) => 0.0,
                    (None, _) => self.slope * apart,
                };
            }
        }
    }
}

/// A body that some frames lack moves on a line to the next frame, or stays if that lacks it too.
fn add_by_id(base: &Snapshot, others: &[&Frame], into: &mut Snapshot, periods: Point) {
    let (curve, line) = (terms(base, others, into.time), terms(base, &others[..1], into.time));
    let mut cursors = vec![0; others.len()];
    for (row, &id) in base.ids.iter().enumerate() {
        let found = others.iter().zip(&mut cursors);
        let count = found.map(|(other, cursor)| walk_to(&other.bodies.ids, id, cursor));
        let terms = match count.take_while(|&is_there| is_there).count() {
            0 => continue,
            count if count == others.len() => &curve,
            _ => &line,
        };
        for (term, &cursor) in terms.iter().zip(&cursors) {
            term.add(base, [row, cursor], into, periods);
        }
    }
}

/// Moves `cursor` on through ascending ids, and returns whether it stops at `id`.
#[inline]
pub fn walk_to(ids: &[BodyId], id: BodyId, cursor: &mut usize) -> bool {
    while ids.get(*cursor).is_some_and(|&other| other < id) {
        *cursor += 1;
    }
    ids.get(*cursor) == Some(&id)
}

fn wrap(bodies: &mut Snapshot, rules: &Rules) {
    let Some(region) = rules.boundary.map(|boundary| boundary.region) else { return };
    let Shape::Box { size } = region.shape else { return };
    let periods = rules.periods();
    for axis in (0..bodies.dimensions).filter(|&axis| periods[axis] > 0.0) {
        for index in (axis..bodies.positions.len()).step_by(bodies.dimensions) {
            let offset = bodies.positions[index] - region.center[axis];
            if offset.abs() > size[axis] / 2.0 {
                let crossings = (offset / size[axis]).round();
                bodies.positions[index] -= crossings * size[axis];
                bodies.images[index] = bodies.images[index].wrapping_add(crossings as i32);
            }
        }
    }
}
