//! How crowded a scene is and how it moves, from which the broad phase is chosen and sized. It
//! affects only speed.

use std::array::from_fn;
use std::f64::consts::{FRAC_1_SQRT_2, PI};

use crate::math::{Vector, greater, lesser};
use crate::world::{Motion, World, ball_volume};

/// The spacing is measured in cells that hold about this many bodies, as a neighbour list does.
const BODIES_PER_CELL: [f64; 3] = [7.0, 14.0, 26.0];

/// The sample is this times the square root of the count, which fixes the pairs that it finds.
const SAMPLE_FACTOR: f64 = 12.0;

/// The share of the sample on each side that does not count towards the extent.
const OUTLIERS: f64 = 0.01;

/// Radii up to this many times the median count as one size.
const SIMILAR_RADIUS: f64 = 1.4;

/// The share by which radii may grow before the broad phase is built anew.
const GROWTH: f64 = 0.02;

pub(crate) struct Survey<const D: usize> {
    /// Until `outgrown`, stored radii times this are no less than the real ones. The radii here are such.
    pub swelling: f64,
    pub outgrown: f64,
    /// Some of the bodies as of now, wrapped.
    pub sample: Vec<Motion<D>>,
    /// The side of a cube that holds one body, at the density around the average body.
    pub spacing: f64,
    /// The largest of the radii that are near the median of the bodies that are free to move.
    pub typical_radius: f64,
    pub largest_radius: f64,
    /// The median of the fixed and held bodies, if they are many.
    pub fixed_radius: Option<f64>,
    /// A velocity that most bodies share, or zero. An immovable body predicts no events, so with one
    /// the broad phase must stand still.
    pub drift: Vector<D>,
    /// The mean speed about the drift.
    speed: f64,
    /// The box around most bodies. It may reach across a periodic wall.
    pub low: Vector<D>,
    pub extent: Vector<D>,
}

impl<const D: usize> Survey<D> {
    pub fn of(world: &World<D>) -> Self {
        let (sample, [free_radii, fixed_radii]) = sample(world);
        let middle = median(free_radii.iter().copied());
        let similar = free_radii.into_iter().filter(|&radius| radius <= SIMILAR_RADIUS * middle);
        let (mut largest_radius, mut has_immovable) = (0.0, false);
        for (motion, properties) in world.bodies.motion.iter().zip(&world.bodies.properties) {
            largest_radius = greater(largest_radius, motion.radius);
            has_immovable |= properties.flags.is_immovable();
        }
        let speed_about = |velocity: Vector<D>| {
            let speeds = sample.iter().map(|motion| (motion.velocity - velocity).norm());
            speeds.sum::<f64>() / sample.len().max(1) as f64
        };
        let common = Vector::from_fn(|axis| median(sample.iter().map(|it| it.velocity[axis])));
        let is_drifting = !has_immovable && speed_about(common) < 0.8 * speed_about(Vector::ZERO);
        let drift = if is_drifting { common } else { Vector::ZERO };
        let ranges: [_; D] = from_fn(|axis| range(&sample, axis, world.boundary.period[axis]));
        let extent = Vector::from_fn(|axis| ranges[axis][1]);
        let outgrown = world.growth.map_or(f64::INFINITY, |growth| {
            greater(
                world.time + GROWTH * world.swelling(world.time) / growth.rate,
                world.time.next_up(),
            )
        });
        let swelling = world.swelling(lesser(outgrown, world.growth_end()));
        Self {
            swelling,
            outgrown: if outgrown < world.growth_end() { outgrown } else { f64::INFINITY },
            spacing: spacing(&sample, world.bodies.len(), extent),
            typical_radius: similar.fold(0.0, greater) * swelling,
            largest_radius: largest_radius * swelling,
            fixed_radius: (8 * fixed_radii.len() > sample.len())
                .then(|| median(fixed_radii.into_iter()) * swelling),
            drift,
            speed: speed_about(drift),
            low: Vector::from_fn(|axis| ranges[axis][0]),
            extent,
            sample,
        }
    }

    /// The share of space that typical bodies would fill at this spacing.
    pub fn packing(&self) -> f64 {
        ball_volume::<D>(self.typical_radius / self.spacing)
    }

    /// Roughly the collisions for each body in a unit of time, by kinetic theory.
    pub fn event_rate(&self) -> f64 {
        let (diameter, packing) = (2.0 * self.typical_radius, lesser(self.packing(), 0.6));
        let cross_section =
            [2.0, PI, 4.0 / 3.0 * PI][D - 2] * libm::pow(diameter / self.spacing, D as f64 - 1.0);
        let crowding = (1.0 - 0.5 * packing) / libm::pow(1.0 - packing, D as f64);
        FRAC_1_SQRT_2 * self.speed / self.spacing * cross_section * crowding
    }

    /// The side of a cube that holds this many bodies.
    pub fn side_for(&self, bodies: f64) -> f64 {
        self.spacing * libm::pow(bodies, 1.0 / D as f64)
    }
}

fn mix(bits: u64) -> u64 {
    let product = (bits ^ bits >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (product ^ product >> 32).wrapping_mul(0xc2b2_ae3d_27d4_eb4f)
}

/// One body from each run of rows, as of now, and the radii of those that are free to move and of
/// the others. A fixed stride would pick lines out of a lattice.
fn sample<const D: usize>(world: &World<D>) -> (Vec<Motion<D>>, [Vec<f64>; 2]) {
    let rows = world.bodies.rows();
    let stride = (((rows.len() as f64).sqrt() / SAMPLE_FACTOR) as usize).max(1);
    let (mut motions, mut radii) = (Vec::new(), [Vec::new(), Vec::new()]);
    for (number, run) in (1..).zip(rows.chunks(stride)) {
        let slot = run[(mix(number) >> 32) as usize % run.len()] as usize;
        let mut motion = world.motion_at(slot, world.time);
        world.boundary.wrap(&mut motion.position, &mut [0; D]);
        motions.push(motion);
        radii[usize::from(world.bodies.properties[slot].flags.is_pinned())].push(motion.radius);
    }
    (motions, radii)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

/// The start and length of what the sample covers along an axis.
fn range<const D: usize>(sample: &[Motion<D>], axis: usize, period: f64) -> [f64; 2] {
    let mut places: Vec<f64> = sample.iter().map(|motion| motion.position[axis]).collect();
    places.sort_unstable_by(f64::total_cmp);
    let (Some(&first), Some(&last)) = (places.first(), places.last()) else { return [0.0; 2] };
    if period == 0.0 {
        let skipped = (OUTLIERS * places.len() as f64) as usize;
        let (low, high) = (places[skipped], places[places.len() - 1 - skipped]);
        let margin = 2.0 * OUTLIERS * (high - low);
        return [low - margin, high - low + 2.0 * margin];
    }
    let gaps = places.windows(2).map(|pair| [pair[1], pair[1] - pair[0]]);
    let widest = |a: [f64; 2], b: [f64; 2]| if b[1] > a[1] { b } else { a };
    let [end, gap] = gaps.fold([first, first + period - last], widest);
    if gap < 0.15 * period { [0.0, period] } else { [end - 0.01 * period, 1.02 * period - gap] }
}

/// Finds the cell in which the average body has [`BODIES_PER_CELL`] others. So a dense clump counts
/// for as much as its pairs do, and a line or a sheet of bodies gets the spacing within it.
fn spacing<const D: usize>(sample: &[Motion<D>], count: usize, extent: Vector<D>) -> f64 {
    let widest = lesser(extent.0.into_iter().fold(0.0, greater), 1e150);
    if widest == 0.0 {
        return 1.0;
    }
    let (target, exponent) = (BODIES_PER_CELL[D - 2], 1.0 / D as f64);
    let mut keys = Vec::new();
    let mut others_in_cell = |side: f64| {
        let key = |motion: &Motion<D>| {
            // The offset keeps the faces of cells off the planes of a lattice.
            let cell = |axis: usize| (motion.position[axis] / side + 0.37).floor().to_bits();
            (0..D).fold(0, |key, axis| !mix(key ^ cell(axis).rotate_left(20)))
        };
        keys.clear();
        keys.extend(sample.iter().map(key));
        keys.sort_unstable();
        let pairs: usize = keys.chunk_by(u64::eq).map(|it| it.len() * (it.len() - 1)).sum();
        pairs as f64 * count as f64 / (sample.len() * sample.len()) as f64
    };
    let mut side = widest * libm::pow(target / count as f64, exponent);
    for _ in 0..24 {
        let ratio = target / greater(others_in_cell(side), target / 64.0);
        side = lesser(side * libm::pow(ratio, exponent), 2.0 * widest);
        if (0.8..1.25).contains(&ratio) || side == 2.0 * widest {
            break;
        }
    }
    // Bodies that lie on one another would take it to 0.
    greater(side, 1e-12 * widest) / libm::pow(target, exponent)
}
