//! A tree of oriented boxes around the faces, eight to a node. No result depends on it.
//!
//! A box around a patch of a smooth surface is thin. A search advances a sphere to the plane that
//! separates it from each box, which is as near as a fine mesh lets it get, however large the sphere is.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::face::{Face, Sphere, across, delay_to_close_gap};
use crate::math::{LANES, Vector, greater, lesser, set_bits};
use crate::prefetch::prefetch;

/// Of the coordinates: far above the round-off of a search, and the margins of a contact.
const MARGIN: f64 = 1e-9;

/// The advances towards each box.
const ADVANCES: usize = 2;

/// With more nodes than this, a search waits for memory.
const CACHED_NODES: usize = 256;

/// Marks a child that is a face, not a node.
const FACE: u32 = 1 << 31;

/// Seven children wait at each level, and a million faces make seven levels.
const STACK: usize = 64;

/// The boxes of the children, a child in each lane.
#[derive(Debug)]
#[repr(C, align(64))]
struct Node<const D: usize> {
    /// By axis of the box, and by component.
    axes: [[[f64; LANES]; D]; D],
    /// Where the box starts and ends along each of its axes.
    low: [[f64; LANES]; D],
    high: [[f64; LANES]; D],
    children: [u32; LANES],
    /// A bit for each lane in use.
    used: u8,
}

#[derive(Debug)]
pub(super) struct Tree<const D: usize> {
    pub faces: Vec<Face<D>>,
    /// The root is the last.
    nodes: Vec<Node<D>>,
    level: Level,
}

impl<const D: usize> Tree<D> {
    pub fn new(faces: Vec<Face<D>>) -> Self {
        let mut tree = Self { faces: Vec::new(), nodes: Vec::new(), level: Level::new() };
        let center =
            |face: &Face<D>| face.corners[..D].iter().fold(Vector::ZERO, |sum, &it| sum + it);
        let mut members: Vec<_> = faces.iter().map(center).zip(0..).collect();
        if !members.is_empty() {
            tree.add_node(&faces, &mut members);
        }
        Self { faces, ..tree }
    }

    fn add_node(&mut self, faces: &[Face<D>], members: &mut [(Vector<D>, u32)]) -> u32 {
        // Full subtrees leave few lanes empty.
        let capacity = LANES.pow((members.len().max(2) - 1).ilog(LANES));
        split(members, capacity);
        let zero = [[0.0; LANES]; D];
        let mut node = Node { axes: [zero; D], low: zero, high: zero, children: [0; _], used: 0 };
        for (lane, group) in members.chunks_mut(capacity).enumerate() {
            let patch = group.iter().map(|&(_, face)| &faces[face as usize]);
            for (number, axis) in box_axes(patch.clone()).into_iter().enumerate() {
                let places = patch.clone().flat_map(|face| face.corners).map(|it| it.dot(axis));
                let widen = |(low, high), place| (lesser(low, place), greater(high, place));
                (node.low[number][lane], node.high[number][lane]) =
                    places.fold((f64::INFINITY, f64::NEG_INFINITY), widen);
                (0..D).for_each(|component| node.axes[number][component][lane] = axis[component]);
            }
            node.children[lane] =
                if let [(_, face)] = *group { face | FACE } else { self.add_node(faces, group) };
            node.used |= 1 << lane;
        }
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    /// Visits each face that may be within `reach` of a position.
    pub fn near(
        &self,
        position: Vector<D>,
        reach: f64,
        coordinates: f64,
        visit: &mut dyn FnMut(usize),
    ) {
        let (velocity, acceleration) = (Vector::ZERO, Vector::ZERO);
        let ball =
            Sphere { position, velocity, acceleration, radius: reach, growth: 0.0, coordinates };
        self.cast(&ball, [0.0, 0.0], &mut |face, _| {
            visit(face);
            0.0
        });
    }

    /// Visits each face that a sphere may touch between two delays, roughly in order, with a delay
    /// before which it does not. `visit` returns the delay after which no more are wanted.
    pub fn cast(
        &self,
        sphere: &Sphere<D>,
        span: [f64; 2],
        visit: &mut dyn FnMut(usize, f64) -> f64,
    ) {
        if D < 4 && !self.nodes.is_empty() {
            dispatch!(self.level, simd => self.cast_with(simd, sphere, span, visit));
        }
    }

    #[inline(always)]
    fn prefetch(&self, child: u32) {
        if child & FACE != 0 {
            let face = &self.faces[(child & !FACE) as usize];
            [&face.corners[0][0], &face.corners[2][D - 1], &face.axis[D - 1]]
                .into_iter()
                .for_each(prefetch);
        } else {
            let node = &self.nodes[child as usize];
            node.axes.as_flattened().iter().chain(&node.low).chain(&node.high).for_each(prefetch);
            prefetch(&node.children);
        }
    }

    #[inline(always)]
    fn cast_with<S: Simd>(
        &self,
        simd: S,
        sphere: &Sphere<D>,
        [from, mut limit]: [f64; 2],
        visit: &mut dyn FnMut(usize, f64) -> f64,
    ) {
        let (mut stack, mut len) = ([(from, self.nodes.len() as u32 - 1); STACK], 1);
        while len > 0 {
            len -= 1;
            let (delay, child) = stack[len];
            if delay > limit {
                continue;
            } else if child & FACE != 0 {
                limit = visit((child & !FACE) as usize, delay);
                continue;
            }
            let node = &self.nodes[child as usize];
            let delays = if sphere.acceleration == Vector::ZERO {
                node.delays::<S, false>(simd, sphere, delay)
            } else {
                node.delays::<S, true>(simd, sphere, delay)
            };
            let reached = delays.simd_le(lesser(limit, f64::MAX)).to_bitmask() as u8 & node.used;
            let (delays, first) = (delays.to_array(), len);
            for lane in set_bits(reached) {
                if self.nodes.len() > CACHED_NODES {
                    self.prefetch(node.children[lane]);
                }
                // The nearest goes on top.
                let mut place = len;
                while place > first && stack[place - 1].0 < delays[lane] {
                    stack[place] = stack[place - 1];
                    place -= 1;
                }
                stack[place] = (delays[lane], node.children[lane]);
                len += 1;
            }
        }
    }
}

/// The radius with which a search errs on the safe side.
fn padded_radius<const D: usize>(sphere: &Sphere<D>, delay: f64) -> f64 {
    let travel = sphere.velocity.abs_sum() * delay;
    sphere.radius + sphere.growth * delay + MARGIN * (sphere.coordinates + sphere.radius + travel)
}

/// A delay, from `from` on, before which a sphere does not touch a convex shape. `foot` gives the
/// shape's nearest point.
pub(super) fn least_delay<const D: usize>(
    sphere: &Sphere<D>,
    from: f64,
    foot: impl Fn(Vector<D>) -> Vector<D>,
) -> f64 {
    let position = sphere.position_after(from);
    let toward = foot(position) - position;
    let distance = toward.norm();
    let gap = distance - padded_radius(sphere, from);
    if gap <= 0.0 {
        return from;
    }
    let speed = toward.dot(sphere.velocity_after(from)) / distance + sphere.growth;
    from + delay_to_close_gap(gap, speed, toward.dot(sphere.acceleration) / distance)
}

impl<const D: usize> Node<D> {
    /// [`least_delay`] for each box. NaN is never, as infinity is.
    #[inline(always)]
    fn delays<S: Simd, const IS_CURVED: bool>(
        &self,
        simd: S,
        sphere: &Sphere<D>,
        from: f64,
    ) -> f64x8<S> {
        let zero = f64x8::splat(simd, 0.0);
        let (start, pace) = (sphere.position_after(from), sphere.velocity_after(from));
        let (mut position, mut velocity, mut acceleration) = ([zero; D], [zero; D], [zero; D]);
        for axis in 0..D {
            for component in 0..D {
                let share = f64x8::load_array_ref(simd, &self.axes[axis][component]);
                position[axis] += share * start[component];
                velocity[axis] += share * pace[component];
                acceleration[axis] += share * sphere.acceleration[component];
            }
        }
        let (radius, mut delay) = (padded_radius(sphere, from), zero);
        for _ in 0..ADVANCES {
            let (mut squared, mut speed, mut push) = (zero, zero, zero);
            for axis in 0..D {
                let gain = acceleration[axis] * delay;
                let [mean, last] = match IS_CURVED {
                    true => [velocity[axis] + gain * 0.5, velocity[axis] + gain],
                    false => [velocity[axis]; 2],
                };
                let place = position[axis] + mean * delay;
                let low = f64x8::load_array_ref(simd, &self.low[axis]);
                let toward =
                    place.max(low).min(f64x8::load_array_ref(simd, &self.high[axis])) - place;
                squared += toward * toward;
                speed += toward * last;
                push += toward * acceleration[axis];
            }
            // The gap, the speed and the push are all times the distance.
            let distance = squared.sqrt();
            let gap = (distance - delay * sphere.growth - radius) * distance;
            let speed = speed + distance * sphere.growth;
            let is_closing = speed.simd_gt(0.0);
            let (stride, arrives) = if IS_CURVED {
                let discriminant = speed * speed + push * gap * 2.0;
                let root = discriminant.abs().sqrt();
                let stride = is_closing.select(gap * 2.0, root - speed)
                    / is_closing.select(speed + root, push);
                (stride, (is_closing & discriminant.simd_ge(0.0)) | push.simd_gt(0.0))
            } else {
                (gap / speed, is_closing)
            };
            delay += gap.simd_le(0.0).select(zero, arrives.select(stride, zero + f64::INFINITY));
        }
        delay + from
    }
}

/// Orders members so that each run of `capacity` lies close together.
fn split<const D: usize>(members: &mut [(Vector<D>, u32)], capacity: usize) {
    if members.len() <= capacity {
        return;
    }
    let extent = |axis: usize| {
        let places = members.iter().map(|(center, _)| center[axis]);
        places.clone().fold(f64::NEG_INFINITY, greater) - places.fold(f64::INFINITY, lesser)
    };
    let extents: [f64; D] = from_fn(extent);
    let axis = (1..D).fold(0, |best, axis| if extents[axis] > extents[best] { axis } else { best });
    let middle = members.len().div_ceil(capacity) / 2 * capacity;
    members.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = members.split_at_mut(middle);
    split(low, capacity);
    split(high, capacity);
}

/// Orthonormal axes in which a patch is thin, and narrow if its faces are: its mean normal, and the
/// mean of their long sides.
fn box_axes<'a, const D: usize>(
    patch: impl Iterator<Item = &'a Face<D>> + Clone,
) -> [Vector<D>; D] {
    let first = patch.clone().next().expect("no group is empty");
    let mean = |direction: &dyn Fn(&Face<D>) -> Vector<D>| {
        let add =
            |sum: Vector<D>, it: Vector<D>| if sum.dot(it) < 0.0 { sum - it } else { sum + it };
        let sum = patch.clone().map(direction).fold(Vector::ZERO, add);
        sum / sum.norm()
    };
    let normal = mean(&|face| face.normal);
    let long = across(mean(&|face| across(face.axis, normal)), normal);
    let axes =
        if (long.norm() - 1.0).abs() < 1e-12 { [normal, long] } else { [first.normal, first.axis] };
    from_fn(|number| if number < 2 { axes[number] } else { axes[0].cross(axes[1]) })
}
