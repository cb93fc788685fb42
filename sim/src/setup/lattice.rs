//! Lattices.
//!
//! The close-packed ones are checkerboard lattices, the sites whose coordinates have an even sum:
//! triangular in two dimensions (with rows `sqrt 3` times as far apart as columns), fcc in three
//! and D4 in four.

use std::array::from_fn;

use reprise_formats::scenario::{Region, Shape};

use super::uniform::{centers_box, centers_reach};
use crate::math::{Vector, greater, lesser};
use crate::world::{Boundary, ball_volume};

/// Calls `emit` with each of `count` sites for bodies up to `radius`, x running fastest.
pub(super) fn sites<const D: usize>(
    boundary: &Boundary<D>,
    region: Option<&Region>,
    spacing: Option<f64>,
    (count, radius): (usize, f64),
    emit: &mut dyn FnMut(Vector<D>),
) -> Result<(), String> {
    let Some(region) = region else {
        let spacing = spacing.ok_or("a lattice needs a spacing, a region or a [boundary]")?;
        return square_grid(Vector::ZERO, [count; D], spacing, count, emit);
    };
    let size = match region.shape {
        Shape::Box { size } => Vector::<D>::from_slice(&size),
        Shape::Sphere { radius: reach } => {
            let center = Vector::from_slice(&region.center);
            let limit = centers_reach(boundary, center, reach, radius);
            return in_sphere(center, [reach, limit], spacing, count, emit);
        }
    };
    let [low, high] = centers_box(boundary, region, radius);
    let axes: [Axis; D] = from_fn(|axis| {
        let period = boundary.period[axis];
        let wraps = period > 0.0 && size[axis] >= period;
        let leeway = greater(high[axis] - low[axis], 0.0);
        Axis { size: lesser(size[axis], leeway + 2.0 * radius), leeway, wraps }
    });
    let center = (low + high) / 2.0;
    let extended: Vec<usize> = (0..D).filter(|&axis| axes[axis].leeway > 0.0).collect();
    match (spacing, &extended[..]) {
        (Some(spacing), _) => {
            square_grid(center, axes.map(|axis| axis.capacity(spacing)), spacing, count, emit)
        }
        (None, []) => square_grid(center, [1; D], 0.0, count, emit),
        (None, &[line]) => {
            let most = from_fn(|axis| if axis == line { count } else { 1 });
            square_grid(center, most, axes[line].pitch(count), count, emit)
        }
        (None, _) => {
            let shape = best_checkerboard(&axes, &extended, count);
            let pitch = Vector::from_fn(|axis| axes[axis].pitch(shape[axis]));
            let total = cell_count(shape).div_ceil(2);
            let even = cells(shape).filter(is_even).zip(0u64..);
            // Vacancies are spread evenly.
            even.filter(|(_, site)| site * count as u64 % total < count as u64)
                .for_each(|(cell, _)| emit(center + offset(cell, shape, pitch)));
            Ok(())
        }
    }
}

/// `count` sites that are clear, evenly chosen from a lattice with just enough more than that. `sites`
/// emits a lattice of any count.
pub(super) fn clear_sites<const D: usize>(
    count: usize,
    sites: impl Fn(usize, &mut dyn FnMut(Vector<D>)) -> Result<(), String>,
    is_clear: impl Fn(Vector<D>) -> bool,
) -> Result<Vec<Vector<D>>, String> {
    /// The walls may take this many sites for each that they leave.
    const MOST_TAKEN: usize = 20;
    let mut total = count;
    for round in 0.. {
        let mut clear = Vec::new();
        let outcome = sites(total, &mut |site| clear.extend(Some(site).filter(|&it| is_clear(it))));
        if clear.len() >= count {
            let kept = |index: u64| (index * count as u64 % clear.len() as u64) < count as u64;
            return Ok(clear
                .iter()
                .zip(0..)
                .filter(|&(_, it)| kept(it))
                .map(|(&it, _)| it)
                .collect());
        } else if total == count {
            outcome?;
        } else if outcome.is_err() || total > MOST_TAKEN * count + 100 {
            break;
        }
        // The first rounds add no more than is missing, so that they find room that only just suffices.
        total += (count - clear.len()).max(if round < 16 { 1 } else { total / 8 });
    }
    Err(format!("the walls leave no room for {count} sites of the lattice"))
}

#[derive(Clone, Copy)]
struct Axis {
    size: f64,
    /// How far apart the walls let the outermost centres be.
    leeway: f64,
    /// Whether the lattice meets itself through a periodic wall.
    wraps: bool,
}

impl Axis {
    fn pitch(self, planes: usize) -> f64 {
        let pitch = if self.wraps { self.leeway } else { self.size } / planes as f64;
        if planes > 1 { lesser(pitch, self.leeway / (planes - 1) as f64) } else { pitch }
    }

    fn capacity(self, spacing: f64) -> usize {
        ((self.leeway / spacing + 1e-9) as usize).saturating_add(usize::from(!self.wraps))
    }
}

/// In 64 bits, because a long, thin candidate has many times more cells than there are bodies.
fn cell_count<const D: usize>(shape: [usize; D]) -> u64 {
    shape.iter().map(|&planes| planes as u64).product()
}

fn cells<const D: usize>(shape: [usize; D]) -> impl Iterator<Item = [usize; D]> {
    std::iter::successors(Some([0; D]), move |cell| {
        let axis = (0..D).find(|&axis| cell[axis] + 1 < shape[axis])?;
        Some(from_fn(
            |other| if other < axis { 0 } else { cell[other] + usize::from(other == axis) },
        ))
    })
}

fn is_even<const D: usize>(cell: &[usize; D]) -> bool {
    cell.iter().sum::<usize>().is_multiple_of(2)
}

fn offset<const D: usize>(cell: [usize; D], shape: [usize; D], pitch: Vector<D>) -> Vector<D> {
    Vector::from_fn(|axis| (cell[axis] as f64 - (shape[axis] - 1) as f64 / 2.0) * pitch[axis])
}

/// The most cube-like block of a square grid that has at `most` so many sites along each axis.
fn square_grid<const D: usize>(
    center: Vector<D>,
    most: [usize; D],
    spacing: f64,
    count: usize,
    emit: &mut dyn FnMut(Vector<D>),
) -> Result<(), String> {
    let capacity = most.iter().fold(1usize, |product, &sites| product.saturating_mul(sites));
    if capacity < count {
        return Err(format!(
            "the region has room for {capacity} sites of the lattice, not {count}"
        ));
    }
    let mut shape = [1; D];
    while cell_count(shape) < count as u64 {
        let open = (0..D).filter(|&axis| shape[axis] < most[axis]);
        shape[open.min_by_key(|&axis| shape[axis]).expect("the capacity suffices")] += 1;
    }
    cells(shape)
        .take(count)
        .for_each(|cell| emit(center + offset(cell, shape, Vector([spacing; D]))));
    Ok(())
}

/// The number of planes along each axis of the checkerboard that keeps `count` sites furthest
/// apart.
fn best_checkerboard<const D: usize>(
    axes: &[Axis; D],
    extended: &[usize],
    count: usize,
) -> [usize; D] {
    let last = extended[extended.len() - 1];
    let stretch = |axis| if extended.len() == 2 && axis == last { 3f64.sqrt() } else { 1.0 };
    let planes_at = |pitch: f64| -> [f64; D] {
        from_fn(|axis| match extended.contains(&axis) {
            true => greater((axes[axis].size / (pitch * stretch(axis))).floor(), 1.0),
            false => 1.0,
        })
    };
    let mut pitch = axes.iter().map(|axis| axis.size).fold(0.0, greater);
    while planes_at(pitch).iter().product::<f64>() < 2.0 * count as f64 {
        pitch *= 0.999;
    }
    let guess = planes_at(pitch);
    const SPREAD: usize = 4;
    let choices =
        from_fn(|axis| if axis != last && extended.contains(&axis) { 2 * SPREAD } else { 1 });
    let candidates = cells::<D>(choices).map(|choice| {
        let fitted = |axis: usize, planes: usize| match axes[axis].wraps {
            true => planes.max(1).next_multiple_of(2),
            false => planes.max(1),
        };
        let mut shape: [usize; D] = from_fn(|axis| match choices[axis] {
            1 => 1,
            _ => fitted(axis, (guess[axis] as usize + choice[axis]).saturating_sub(SPREAD)),
        });
        shape[last] = fitted(last, (2 * count as u64 - 1).div_ceil(cell_count(shape)) as usize);
        (shape, nearest_squared(axes, shape))
    });
    // Of equally good shapes, the one with the fewest vacancies.
    let is_better = |a: &([usize; D], f64), b: &([usize; D], f64)| {
        let is_smaller = cell_count(a.0) < cell_count(b.0);
        a.1 > b.1 * if is_smaller { 1.0 - 1e-9 } else { 1.0 + 1e-9 }
    };
    candidates
        .reduce(|best, next| if is_better(&next, &best) { next } else { best })
        .expect("some")
        .0
}

/// The square of the distance between nearest sites: two planes along one axis, or one along two.
fn nearest_squared<const D: usize>(axes: &[Axis; D], shape: [usize; D]) -> f64 {
    let square = |axis: usize| axes[axis].pitch(shape[axis]) * axes[axis].pitch(shape[axis]);
    let mut nearest = f64::MAX;
    for axis in (0..D).filter(|&axis| shape[axis] > 1) {
        if shape[axis] > 2 || axes[axis].wraps {
            nearest = lesser(nearest, 4.0 * square(axis));
        }
        for other in (0..axis).filter(|&other| shape[other] > 1) {
            nearest = lesser(nearest, square(axis) + square(other));
        }
    }
    nearest
}

/// The sites nearest to the centre of a sphere of radius `reach`, none further out than `limit`.
fn in_sphere<const D: usize>(
    center: Vector<D>,
    [reach, limit]: [f64; 2],
    spacing: Option<f64>,
    count: usize,
    emit: &mut dyn FnMut(Vector<D>),
) -> Result<(), String> {
    let is_triangular = D == 2 && spacing.is_none();
    let pitch = Vector::from_fn(|axis| if is_triangular && axis == 1 { 3f64.sqrt() } else { 1.0 });
    let site_volume = pitch[1] * if spacing.is_none() { 2.0 } else { 1.0 };
    let enough =
        libm::pow(count as f64 * site_volume / ball_volume::<D>(1.0), 1.0 / D as f64) + 2.0;
    let half = (enough as usize + 1).next_multiple_of(2);
    let shape = [2 * half + 1; D];
    let candidates = || {
        let kept = cells(shape).filter(|cell| spacing.is_some() || is_even(cell));
        kept.map(|cell| offset(cell, shape, pitch)).filter(|site| site.norm() <= enough)
    };
    let mut distances: Vec<f64> = candidates().map(Vector::norm).collect();
    let (inner, &mut outermost, _) = distances.select_nth_unstable_by(count - 1, f64::total_cmp);
    let mut left_on_surface = 1 + inner.iter().filter(|&&distance| distance == outermost).count();
    let scale =
        spacing.unwrap_or(lesser(reach / (outermost + 0.5), limit / greater(outermost, 1.0)));
    if outermost * scale > limit * (1.0 + 1e-9) {
        return Err(format!("the region has no room for {count} sites of the lattice"));
    }
    for site in candidates().filter(|site| site.norm() <= outermost) {
        if site.norm() < outermost || left_on_surface > 0 {
            left_on_surface -= usize::from(site.norm() == outermost);
            emit(center + site * scale);
        }
    }
    Ok(())
}
