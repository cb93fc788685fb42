//! Space cut into boxes, the *cores* of the domains, with about as many bodies in each.

use std::array::from_fn;

use crate::flight::broad_phase::Survey;
use crate::math::{Vector, greater, lesser};
use crate::world::{Boundary, World};

pub(super) struct Partition<const D: usize> {
    boundary: Boundary<D>,
    /// The cuts move with a common drift.
    pub drift: Vector<D>,
    epoch: f64,
    /// By axis, the faces of the slabs in ascending order.
    faces: [Vec<f64>; D],
}

/// The slabs along each axis for a count of domains in that range, and the speed-up that their halos leave.
pub(super) fn best_shape<const D: usize>(
    boundary: &Boundary<D>,
    extent: Vector<D>,
    halo: f64,
    domains: std::ops::RangeInclusive<usize>,
) -> ([usize; D], f64) {
    let speed_up = |shape: &[usize; D]| {
        let share = |axis: usize| {
            let is_whole = shape[axis] == 1;
            let has_two_faces = shape[axis] > 2 || boundary.period[axis] > 0.0;
            let halos = if has_two_faces { 2.0 * halo } else { halo };
            if is_whole { 1.0 } else { 1.0 / shape[axis] as f64 + halos / extent[axis] }
        };
        1.0 / (0..D).map(share).product::<f64>()
    };
    let mut shapes = vec![[1; D]];
    for axis in 0..D {
        let extend = |shape: [usize; D]| {
            let most = domains.end() / shape.iter().product::<usize>();
            (1..=most).map(move |slabs| from_fn(|it| if it == axis { slabs } else { shape[it] }))
        };
        shapes = shapes.into_iter().flat_map(extend).collect();
    }
    shapes.retain(|shape| domains.contains(&shape.iter().product()));
    let best = shapes.into_iter().map(|shape| (shape, speed_up(&shape)));
    best.reduce(|a, b| if b.1 > a.1 { b } else { a }).unwrap_or(([1; D], 1.0))
}

impl<const D: usize> Partition<D> {
    pub fn new(world: &World<D>, survey: &Survey<D>, shape: [usize; D]) -> Self {
        let boundary = world.boundary;
        let faces = from_fn(|axis| {
            let mut places: Vec<f64> = survey.sample.iter().map(|it| it.position[axis]).collect();
            places.sort_unstable_by(f64::total_cmp);
            let [first, last] = match boundary.period[axis] > 0.0 && shape[axis] > 1 {
                true => [boundary.low[axis], boundary.high[axis]],
                false => [f64::NEG_INFINITY, f64::INFINITY],
            };
            let cuts = (1..shape[axis]).map(|slab| places[slab * places.len() / shape[axis]]);
            [first].into_iter().chain(cuts).chain([last]).collect()
        });
        Self { boundary, drift: survey.drift, epoch: world.time, faces }
    }

    pub fn len(&self) -> usize {
        self.faces.iter().map(|faces| faces.len() - 1).product()
    }

    /// A position as the other methods take it.
    #[inline(always)]
    pub fn locate(&self, position: Vector<D>, time: f64) -> Vector<D> {
        let mut point = position - self.drift * (time - self.epoch);
        self.boundary.wrap(&mut point, &mut [0; D]);
        point
    }

    /// The corners of the part of a core that is in no halo.
    pub fn interior(&self, mut domain: usize, halo: f64) -> [Vector<D>; 2] {
        let mut corners = [Vector::ZERO; 2];
        for (axis, faces) in self.faces.iter().enumerate().rev() {
            let slab = domain % (faces.len() - 1);
            domain /= faces.len() - 1;
            (corners[0][axis], corners[1][axis]) = (faces[slab] + halo, faces[slab + 1] - halo);
        }
        corners
    }

    pub fn owner(&self, point: Vector<D>) -> usize {
        self.faces.iter().enumerate().fold(0, |domain, (axis, faces)| {
            let cuts = &faces[1..faces.len() - 1];
            domain * (cuts.len() + 1) + cuts.iter().filter(|&&cut| cut <= point[axis]).count()
        })
    }

    /// Lists each domain whose core is nearer than `halo`, with the square of that distance.
    #[inline]
    pub fn list_near(&self, point: Vector<D>, halo: f64, near: &mut Vec<(usize, f64)>) {
        near.clear();
        near.push((0, 0.0));
        for (axis, faces) in self.faces.iter().enumerate().filter(|(_, faces)| faces.len() > 2) {
            let (x, period, known) = (point[axis], self.boundary.period[axis], near.len());
            for (slab, pair) in faces.windows(2).enumerate() {
                let outside = |x: f64| greater(0.0, greater(pair[0] - x, x - pair[1]));
                let distance = lesser(outside(x), lesser(outside(x - period), outside(x + period)));
                for index in 0..if distance < halo { known } else { 0 } {
                    let (domain, squared) = (near[index].0, near[index].1 + distance * distance);
                    if squared < halo * halo {
                        near.push((domain * (faces.len() - 1) + slab, squared));
                    }
                }
            }
            near.drain(..known);
        }
    }
}
