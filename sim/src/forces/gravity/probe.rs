//! The potential energy of single bodies, for the ledger of a merger or a removal.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use rayon::prelude::*;
use reprise_formats::scenario::Gravity;

use super::{Particle, ROWS_PER_TASK};
use crate::math::Vector;
use crate::world::{Flags, Slot, World};

/// Rows gathered before the vector loop reads them. A multiple of its eight lanes.
const BATCH: usize = 64;

/// The potential energy between the body in `slot` and all others as of `world.time`, which may be
/// in the middle of a flight, with removed rows still present.
pub(crate) fn potential_energy_of<const D: usize>(
    world: &World<D>,
    gravity: &Gravity,
    slot: usize,
) -> f64 {
    let [energy] = energies(world, gravity, [Particle::in_slot(world, slot)], [slot; 2]);
    energy
}

/// The potential energy that goes when two bodies become one at `position`, in one pass.
pub(crate) fn potential_lost_by_merging<const D: usize>(
    world: &World<D>,
    gravity: &Gravity,
    slots: [usize; 2],
    position: Vector<D>,
) -> f64 {
    let [a, b] = slots.map(|slot| Particle::in_slot(world, slot));
    let squared = (b.position - a.position).norm_squared() + gravity.softening * gravity.softening;
    let mutual = if squared > 0.0 { -gravity.g * a.mass * (b.mass / squared.sqrt()) } else { 0.0 };
    let merged = Particle { position, mass: a.mass + b.mass };
    let [a, b, merged] = energies(world, gravity, [a, b, merged], slots);
    mutual + (a + b - merged)
}

/// The energy between each probe and all bodies but those in `absent`.
fn energies<const D: usize, const N: usize>(
    world: &World<D>,
    gravity: &Gravity,
    probes: [Particle<D>; N],
    absent: [usize; 2],
) -> [f64; N] {
    if probes.iter().all(|probe| probe.mass <= 0.0) {
        return [0.0; N];
    }
    let level = Level::new();
    let part = |rows: &[Slot]| dispatch!(level, simd => depths(simd, world, rows, &probes, absent, gravity.softening));
    let rows = world.bodies.rows();
    let depths = if rows.len() <= ROWS_PER_TASK {
        part(rows)
    } else {
        let parts: Vec<[f64; N]> = rows.par_chunks(ROWS_PER_TASK).map(part).collect();
        std::array::from_fn(|probe| parts.iter().fold(0.0, |sum, part| sum + part[probe]))
    };
    std::array::from_fn(|probe| -gravity.g * probes[probe].mass * depths[probe])
}

/// `sum m / sqrt(|d|^2 + eps^2)` at each probe, in eight interleaved sums on every machine.
#[inline(always)]
fn depths<S: Simd, const D: usize, const N: usize>(
    simd: S,
    world: &World<D>,
    rows: &[Slot],
    probes: &[Particle<D>; N],
    absent: [usize; 2],
    softening: f64,
) -> [f64; N] {
    let zero = f64x8::splat(simd, 0.0);
    let mut sums = [zero; N];
    let (mut positions, mut masses) = ([[0.0; BATCH]; D], [0.0; BATCH]);
    for rows in rows.chunks(BATCH) {
        masses[rows.len()..].fill(0.0);
        for (place, &slot) in rows.iter().enumerate() {
            let slot = slot as usize;
            let Particle { position, mass } = Particle::in_slot(world, slot);
            let is_gone = world.bodies.traits[slot].flags.has(Flags::REMOVED);
            masses[place] = if is_gone || absent.contains(&slot) { 0.0 } else { mass };
            for axis in 0..D {
                positions[axis][place] = position[axis];
            }
        }
        for start in (0..rows.len()).step_by(8) {
            let mass = f64x8::from_slice(simd, &masses[start..start + 8]);
            for (sum, probe) in sums.iter_mut().zip(probes) {
                let mut squared = f64x8::splat(simd, softening * softening);
                for axis in 0..D {
                    let position = f64x8::from_slice(simd, &positions[axis][start..start + 8]);
                    let d = position - probe.position[axis];
                    squared += d * d;
                }
                // A removed body is at NaN, and so fails this too.
                *sum += squared.simd_gt(zero).select(mass / squared.sqrt(), zero);
            }
        }
    }
    sums.map(|sum| sum.to_array().iter().fold(0.0, |total, lane| total + lane))
}
