//! The definition of particle life to the bit, one pair at a time.

use reprise_formats::scenario::{Matrix, Rules, Shape, Wall};
use reprise_formats::snapshot::{Point, Snapshot};

/// Each body's acceleration from particle life, in id order.
pub fn accelerations(rules: &Rules, bodies: &Snapshot) -> Vec<Point> {
    let Some(life) = &rules.life else { return vec![Point::default(); bodies.len()] };
    let Matrix::Rows(matrix) = &life.matrix else { panic!("setup turns generators into rows") };
    let (corner, period) = periodic_box(rules, bodies.dimensions);

    let species = 0..rules.species.len();
    let pairs = species.clone().flat_map(|a| species.clone().map(move |b| (a, b)));
    let widest = largest(0.0, pairs.clone().map(|(a, b)| life.radius.get(a, b)));
    let strongest = largest(1.0, pairs.map(|(a, b)| matrix[a][b]));
    let heaviest = largest(f64::MIN_POSITIVE, bodies.masses.iter().copied());

    // Positions are whole numbers of steps, and accelerations whole numbers of quanta.
    let step = power_of_two(largest(widest / two_to(22), period.map(|side| side / two_to(49))));
    let scale = life.strength * heaviest;
    let quantum = power_of_two(scale.abs() * strongest * largest(widest, [step]) / two_to(20));
    let gain = scale * step / quantum;
    let period = period.map(|side| (side / step).ceil());
    let edge = two_to(120);
    let snap = |x: f64, corner: f64| ((x - corner) / step).round_ties_even();
    let sites: Vec<Point> = (0..bodies.len())
        .map(|row| {
            let snapped = |axis| bodies.position(row).get(axis).map(|&x| snap(x, corner[axis]));
            [0, 1, 2, 3].map(|axis| snapped(axis).unwrap_or(0.0).clamp(-edge, edge))
        })
        .collect();

    let mut sums = vec![[0i64; 4]; bodies.len()];
    for (i, j) in (0..bodies.len()).flat_map(|i| (0..bodies.len()).map(move |j| (i, j))) {
        let (target, source) = (bodies.species[i].index(), bodies.species[j].index());
        let d = [0, 1, 2, 3].map(|axis| shortest(sites[j][axis] - sites[i][axis], period[axis]));
        let distance = (d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + d[3] * d[3]).sqrt();
        let inverse_distance = (life.radius.get(target, source) / step) as f32 / distance;
        if distance == 0.0 || inverse_distance <= 1.0 {
            continue;
        }
        let beta = largest(two_to(-24), [life.beta.get(target, source)]) as f32;
        let (rising, falling) = (1.0 - beta * inverse_distance, inverse_distance - 1.0);
        let slope = if rising < 0.0 {
            gain / f64::from(beta)
        } else {
            gain * matrix[target][source] * 2.0 / (1.0 - f64::from(beta))
        };
        let weight = (bodies.masses[j] / heaviest) as f32;
        let factor = if rising < falling { rising } else { falling } * (slope as f32 * weight);
        for axis in 0..4 {
            sums[i][axis] += (factor * d[axis]).round_ties_even() as i64;
        }
    }
    sums.into_iter().map(|sum| sum.map(|quanta| quanta as f64 * quantum)).collect()
}

/// The low corner and the size of the box along periodic axes, and 0 along the others.
fn periodic_box(rules: &Rules, dimensions: usize) -> (Point, Point) {
    let (mut corner, mut period) = (Point::default(), Point::default());
    if let Some(boundary) = &rules.boundary
        && let Shape::Box { size } = boundary.region.shape
    {
        for axis in (0..dimensions).filter(|&axis| boundary.walls[axis] == Wall::Periodic) {
            corner[axis] = boundary.region.center[axis] - size[axis] * 0.5;
            period[axis] = size[axis];
        }
    }
    (corner, period)
}

fn shortest(separation: f64, period: f64) -> f32 {
    let images = if period > 0.0 { (separation / period).round() } else { 0.0 };
    (separation - images * period) as f32
}

/// The largest magnitude, but at least `floor`.
fn largest(floor: f64, values: impl IntoIterator<Item = f64>) -> f64 {
    values
        .into_iter()
        .fold(floor, |most, value| if value.abs() > most { value.abs() } else { most })
}

/// The greatest normal power of two that is at most `value`.
fn power_of_two(value: f64) -> f64 {
    two_to(libm::ilogb(largest(f64::MIN_POSITIVE, [value])))
}

fn two_to(exponent: i32) -> f64 {
    libm::scalbn(1.0, exponent)
}
