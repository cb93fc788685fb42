//! The bodies between two frames.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;
use std::sync::{Arc, Weak};

use reprise_formats::scenario::Rules;
use reprise_formats::snapshot::{BodyId, Point, Snapshot};

use crate::scene::frame::Frame;

/// Blends frames into buffers that it reuses.
#[derive(Default)]
pub struct Blender {
    /// The window still holds one while the other is written.
    buffers: [Buffer; 2],
}

#[derive(Default)]
struct Buffer {
    bodies: Arc<Snapshot>,
    /// The frame whose ids, masses and other still columns it holds.
    base: Weak<Snapshot>,
}

/// Coordinates are blended this many at a time, so that they stay in the cache from term to term.
/// It is a whole number of bodies in 2, 3 and 4 dimensions.
const BLOCK: usize = 768;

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
        let buffer = &mut self.buffers[0];
        if Arc::get_mut(&mut buffer.bodies).is_none() {
            *buffer = Buffer::default();
        }
        let (from, into) = (&*base.bodies, Arc::make_mut(&mut buffer.bodies));
        if buffer.base.as_ptr() != Arc::as_ptr(&base.bodies) {
            buffer.base = Arc::downgrade(&base.bodies);
            copy_still_columns(from, into);
        }
        into.time = time;
        let has_velocities = velocities || !from.velocities.is_empty();
        into.velocities.resize(if has_velocities { from.positions.len() } else { 0 }, 0.0);

        let cell = Cell::of(&base.rules, from.dimensions);
        let blocks = (0..from.positions.len()).step_by(BLOCK);
        let blocks = blocks.map(|start| start..from.positions.len().min(start + BLOCK));
        if others.iter().all(|other| other.bodies.ids == from.ids) {
            let terms = terms(from, others, time);
            for block in blocks {
                copy_block(from, into, &block);
                terms.iter().for_each(|term| term.add_to_block(from, into, &block, &cell));
                cell.wrap(into, &block);
            }
        } else {
            blocks.clone().for_each(|block| copy_block(from, into, &block));
            add_by_id(from, others, into, base.rules.periods());
            blocks.for_each(|block| cell.wrap(into, &block));
        }
        let bodies = Arc::clone(&buffer.bodies);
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

fn copy_still_columns(from: &Snapshot, into: &mut Snapshot) {
    into.dimensions = from.dimensions;
    into.ids.clone_from(&from.ids);
    into.species.clone_from(&from.species);
    into.masses.clone_from(&from.masses);
    into.radii.clone_from(&from.radii);
    into.fixed.clone_from(&from.fixed);
    into.bounces.clone_from(&from.bounces);
    into.positions.resize(from.positions.len(), 0.0);
    into.images.resize(from.images.len(), 0);
}

fn copy_block(from: &Snapshot, into: &mut Snapshot, block: &Range<usize>) {
    into.positions[block.clone()].copy_from_slice(&from.positions[block.clone()]);
    into.images[block.clone()].copy_from_slice(&from.images[block.clone()]);
    match (into.velocities.get_mut(block.clone()), from.velocities.get(block.clone())) {
        (Some(velocities), Some(stored)) => velocities.copy_from_slice(stored),
        (Some(velocities), None) => velocities.fill(0.0),
        (None, _) => {}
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
    /// [`Self::add`] for frames with the same bodies, in loops that the compiler vectorises.
    fn add_to_block(
        &self,
        base: &Snapshot,
        into: &mut Snapshot,
        block: &Range<usize>,
        cell: &Cell,
    ) {
        let (mut apart, block) = ([0.0; BLOCK], || block.clone());
        let positions = self.bodies.positions[block()].iter().zip(&base.positions[block()]);
        let images =
            self.bodies.images[block()].iter().zip(&base.images[block()]).zip(&cell.periods);
        for (apart, ((other, own), ((to, from), period))) in
            apart.iter_mut().zip(positions.zip(images))
        {
            *apart = other - own + (f64::from(*to) - f64::from(*from)) * period;
        }
        into.positions[block()]
            .iter_mut()
            .zip(&apart)
            .for_each(|(it, apart)| *it += self.weight * apart);
        let Some(velocities) = into.velocities.get_mut(block()) else { return };
        match (base.velocities.get(block()), self.bodies.velocities.get(block())) {
            (Some(own), Some(other)) => {
                let pairs = velocities.iter_mut().zip(own.iter().zip(other));
                pairs.for_each(|(it, (own, other))| *it += self.weight * (other - own));
            }
            (Some(_), None) => {}
            (None, _) => {
                velocities.iter_mut().zip(&apart).for_each(|(it, apart)| *it += self.slope * apart)
            }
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

/// The periodic box, for each coordinate of a block.
struct Cell {
    /// 0 along an axis that is not periodic.
    periods: [f64; BLOCK],
    centers: [f64; BLOCK],
    /// From the centre to a periodic wall.
    reaches: [f64; BLOCK],
}

impl Cell {
    fn of(rules: &Rules, dimensions: usize) -> Self {
        let center = rules.boundary.map_or([0.0; 4], |boundary| boundary.region.center);
        let repeated = |point: Point| std::array::from_fn(|index| point[index % dimensions.max(1)]);
        let reach =
            rules.periods().map(|period| if period > 0.0 { period / 2.0 } else { f64::INFINITY });
        Self {
            periods: repeated(rules.periods()),
            centers: repeated(center),
            reaches: repeated(reach),
        }
    }

    fn wrap(&self, bodies: &mut Snapshot, block: &Range<usize>) {
        let (positions, images) =
            (&mut bodies.positions[block.clone()], &mut bodies.images[block.clone()]);
        let is_outside = |index: usize, position: f64| {
            (position - self.centers[index]).abs() > self.reaches[index]
        };
        // Few bodies cross, and a test without branches is vectorised.
        if !(0..BLOCK).zip(&*positions).fold(false, |any, (index, &it)| any | is_outside(index, it))
        {
            return;
        }
        for (index, (position, image)) in (0..BLOCK).zip(positions.iter_mut().zip(images)) {
            if is_outside(index, *position) {
                let crossings = ((*position - self.centers[index]) / self.periods[index]).round();
                *position -= crossings * self.periods[index];
                *image = image.wrapping_add(crossings as i32);
            }
        }
    }
}
