//! The potential energy of single bodies, for the ledger of a merger or a removal.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use reprise_formats::scenario::Gravity;

use super::{Particle, TreeSnapshot};
use crate::math::{Vector, greater};
use crate::world::World;

/// Sources gathered before the vector loop reads them. A multiple of its eight lanes.
const BATCH: usize = 64;

/// The potential energy between the body in `slot` and all others as of `world.time`, which may be
/// in the middle of a flight, with removed rows still present.
pub(crate) fn potential_energy_of<const D: usize>(
    world: &World<D>,
    gravity: &Gravity,
    slot: usize,
) -> f64 {
    let probe = Particle::in_slot(world, slot);
    if probe.mass <= 0.0 {
        return 0.0;
    }
    let [energy] = energies(gravity, [probe], all_but(world, [slot; 2]));
    energy
}

/// The potential energy lost when two bodies, the survivor first, become one at `position`.
/// They count as no less than `closest` apart.
pub(crate) fn potential_lost_by_merging<const D: usize>(
    world: &World<D>,
    gravity: &Gravity,
    slots: [usize; 2],
    position: Vector<D>,
    closest: f64,
    tree_snapshot: Option<&TreeSnapshot<D>>,
) -> f64 {
    let [a, b] = slots.map(|slot| Particle::in_slot(world, slot));
    if b.mass <= 0.0 {
        return 0.0;
    }
    let squared = greater((b.position - a.position).norm_squared(), closest * closest)
        + gravity.softening * gravity.softening;
    let mutual = if squared > 0.0 { -gravity.g * a.mass * (b.mass / squared.sqrt()) } else { 0.0 };
    let probes = [a, b, Particle { position, mass: a.mass + b.mass }];
    let [a, b, merged] = match tree_snapshot {
        Some(around) => energies(gravity, probes, around.of_pair(world, slots).into_iter()),
        None => energies(gravity, probes, all_but(world, slots)),
    };
    mutual + (a + b - merged)
}

fn all_but<const D: usize>(
    world: &World<D>,
    absent: [usize; 2],
) -> impl Iterator<Item = Particle<D>> {
    let slots = world.bodies.rows().iter();
    slots.map(move |&slot| Particle::unless_absent(world, slot as usize, absent))
}

/// The energy between each probe and the sources.
fn energies<const D: usize, const N: usize>(
    gravity: &Gravity,
    probes: [Particle<D>; N],
    sources: impl Iterator<Item = Particle<D>>,
) -> [f64; N] {
    // Skips removed rows, so that the lane of each source does not depend on when they are dropped.
    let sources = sources.filter(|source| source.mass > 0.0);
    let potentials =
        dispatch!(Level::new(), simd => potentials(simd, sources, &probes, gravity.softening));
    from_fn(|probe| -gravity.g * probes[probe].mass * potentials[probe])
}

/// `sum m / sqrt(|d|^2 + eps^2)` at each probe, in eight interleaved sums on every machine.
#[inline(always)]
fn potentials<S: Simd, const D: usize, const N: usize>(
    simd: S,
    mut sources: impl Iterator<Item = Particle<D>>,
    probes: &[Particle<D>; N],
    softening: f64,
) -> [f64; N] {
    let zero = f64x8::splat(simd, 0.0);
    let mut sums = [zero; N];
    let (mut positions, mut masses, mut count) = ([[0.0; BATCH]; D], [0.0; BATCH], BATCH);
    while count == BATCH {
        count = 0;
        for source in sources.by_ref().take(BATCH) {
            masses[count] = source.mass;
            for axis in 0..D {
                positions[axis][count] = source.position[axis];
            }
            count += 1;
        }
        masses[count..].fill(0.0);
        for start in (0..count).step_by(8) {
            let mass = f64x8::from_slice(simd, &masses[start..start + 8]);
            for (sum, probe) in sums.iter_mut().zip(probes) {
                let mut squared = f64x8::splat(simd, softening * softening);
                for axis in 0..D {
                    let position = f64x8::from_slice(simd, &positions[axis][start..start + 8]);
                    let d = position - probe.position[axis];
                    squared += d * d;
                }
                *sum += squared.simd_gt(zero).select(mass / squared.sqrt(), zero);
            }
        }
    }
    sums.map(|sum| sum.to_array().iter().fold(0.0, |total, lane| total + lane))
}
