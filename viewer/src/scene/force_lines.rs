//! Lines between the pairs that act on each other most strongly.

use std::collections::HashMap;

use super::frame::{Frame, sample_rows, to_world};
use super::geometry::Line;
use super::projection::BodyProjection;

const MAX_LINES: usize = 12_000;
/// Up to this many gravitating bodies, every pair is looked at. With more, the near pairs are,
/// and those with the heaviest bodies.
const ALL_PAIRS: usize = 1500;
const HEAVIEST: usize = 8;
/// A bound on the pairs that are looked at for one picture.
const MAX_PAIRS: usize = 20_000_000;
/// Bouncing bodies count as touching up to this many times the sum of their radii.
const TOUCHING: f64 = 1.05;

/// Pulls are blue and pushes red. Pairs across a periodic wall are left out.
pub fn force_lines(frame: &Frame, projection: &BodyProjection) -> Vec<Line> {
    let bodies = &*frame.bodies;
    let rows: Vec<usize> =
        (0..bodies.len()).filter(|&row| projection.ball(bodies, row).is_some()).collect();
    let mut strongest = Strongest::default();
    let mut consider = |a: usize, b: usize| strongest.offer(force(frame, a, b), [a, b]);
    if frame.rules.gravity.is_some() && rows.len() <= ALL_PAIRS {
        rows.iter()
            .enumerate()
            .for_each(|(index, &a)| rows[..index].iter().for_each(|&b| consider(a, b)));
    } else {
        near_pairs(frame, &rows, &mut consider);
        if frame.rules.gravity.is_some() {
            let mut by_mass = rows.clone();
            by_mass.select_nth_unstable_by(HEAVIEST, |&a, &b| {
                bodies.masses[b].total_cmp(&bodies.masses[a])
            });
            let (heavy, light) = by_mass.split_at(HEAVIEST);
            heavy.iter().for_each(|&a| light.iter().for_each(|&b| consider(a, b)));
        }
    }
    strongest.trim();
    let count = strongest.pairs.len();
    let boldest = (2500.0 / (count as f64).sqrt()).clamp(55.0, 230.0);
    strongest.pairs.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
    let line = |(rank, &(force, [a, b])): (usize, &(f64, [usize; 2]))| {
        let opacity = (boldest * (0.15 + 0.85 * ((rank + 1) as f64 / count as f64).powi(3))) as u8;
        let color = if force > 0.0 { [110, 200, 255, opacity] } else { [255, 110, 100, opacity] };
        Line {
            from: to_world(bodies.position(a)),
            to: to_world(bodies.position(b)),
            color,
            width: 1.0,
        }
    };
    strongest.pairs.iter().enumerate().map(line).collect()
}

/// Positive for a pull. Life is not symmetric, so the stronger direction stands for the pair.
fn force(frame: &Frame, a: usize, b: usize) -> f64 {
    let (bodies, rules) = (&*frame.bodies, &*frame.rules);
    let squared: f64 =
        bodies.position(a).iter().zip(bodies.position(b)).map(|(a, b)| (a - b) * (a - b)).sum();
    let (distance, masses) = (squared.sqrt(), bodies.masses[a] * bodies.masses[b]);
    let mut force = 0.0;
    if let Some(gravity) = &rules.gravity {
        let softened = squared + gravity.softening * gravity.softening;
        force += gravity.g * masses * distance / (softened * softened.sqrt());
    }
    if let Some(life) = &rules.life {
        let felt = |row: usize, column: usize| {
            let (radius, beta) = (life.radius.get(row, column), life.beta.get(row, column));
            let shape = match distance / radius {
                1.0.. => 0.0,
                near if near < beta => near / beta - 1.0,
                far => {
                    life.attraction(row, column)
                        * (1.0 - (2.0 * far - 1.0 - beta).abs() / (1.0 - beta))
                }
            };
            life.strength * radius * masses * shape
        };
        let [first, second] = [a, b].map(|row| bodies.species[row].index());
        force += std::cmp::max_by(felt(first, second), felt(second, first), |x, y| {
            x.abs().total_cmp(&y.abs())
        });
    }
    let contact = TOUCHING * (bodies.radii[a] + bodies.radii[b]);
    if force == 0.0
        && rules.collisions.is_some()
        && distance < contact
        && !(bodies.fixed[a] && bodies.fixed[b])
    {
        force = distance - contact;
    }
    force
}

/// Visits the pairs in the same or neighbouring cells of a grid as wide as the forces reach.
fn near_pairs(frame: &Frame, rows: &[usize], visit: &mut impl FnMut(usize, usize)) {
    let bodies = &*frame.bodies;
    let reach = match (&frame.rules.life, &frame.rules.gravity) {
        (Some(life), _) => life.radius.largest(),
        (_, Some(_)) => super::bounds::Bounds::of(frame).size() / (rows.len() as f64).sqrt(),
        _ => {
            2.0 * TOUCHING
                * sample_rows(bodies.len(), 1000).map(|row| bodies.radii[row]).fold(0.0, f64::max)
        }
    };
    if reach <= 0.0 {
        return;
    }
    let cell_of =
        |row| (to_world(bodies.position(row)) / reach).floor().to_array().map(|x| x as i64);
    let mut cells: HashMap<[i64; 3], Vec<usize>> = HashMap::new();
    rows.iter().for_each(|&row| cells.entry(cell_of(row)).or_default().push(row));
    let mut budget = MAX_PAIRS;
    for &a in rows {
        let [x, y, z] = cell_of(a);
        let around = (0..27).map(|n| {
            [x.wrapping_add(n % 3 - 1), y.wrapping_add(n / 3 % 3 - 1), z.wrapping_add(n / 9 - 1)]
        });
        for &b in around.filter_map(|cell| cells.get(&cell)).flatten().filter(|&&b| b > a) {
            visit(a, b);
            budget = budget.saturating_sub(1);
        }
        if budget == 0 {
            return;
        }
    }
}

#[derive(Default)]
struct Strongest {
    pairs: Vec<(f64, [usize; 2])>,
    weakest: f64,
}

impl Strongest {
    fn offer(&mut self, force: f64, pair: [usize; 2]) {
        if force.abs() > self.weakest {
            self.pairs.push((force, pair));
            if self.pairs.len() == 2 * MAX_LINES {
                self.trim();
            }
        }
    }

    fn trim(&mut self) {
        if self.pairs.len() > MAX_LINES {
            let cut = self
                .pairs
                .select_nth_unstable_by(MAX_LINES, |a, b| b.0.abs().total_cmp(&a.0.abs()));
            self.weakest = cut.1.0.abs();
            self.pairs.truncate(MAX_LINES);
        }
    }
}
