//! The field of a group's interaction lists at each of its bodies.
//!
//! Nearly all pairs are computed in f32 lanes. The few for which f32 has too few digits (close
//! ones) or too little range (remote ones) are computed here in f64.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::Particle;
use super::field::Field;
use super::frame::LocalFrame;
use super::fused::{Fused, Precise};
use super::lanes::{Lanes, squared_distance};
use super::moments::Multipole;
use super::walk::InteractionLists;
use crate::math::Vector;

/// Sources summed in f32 before the sum moves to f64.
const BATCH: usize = 2048;

/// Fills `fields` with the potential or the acceleration at each body of `group`.
pub(super) fn evaluate<const D: usize, const POTENTIAL: bool>(
    level: Level,
    frame: &LocalFrame<D>,
    lists: &InteractionLists<D>,
    group: &[Particle<D>],
    fields: &mut Vec<Field<D>>,
) {
    #[cfg(all(feature = "relaxed-simd", target_feature = "simd128"))]
    if let Some(simd) = level.as_wasm_simd128().filter(|_| super::fused::relaxed::is_fused()) {
        return evaluate_relaxed::<D, POTENTIAL>(simd, frame, lists, group, fields);
    }
    dispatch!(level, simd => {
        evaluate_in_lanes::<_, Precise, D, POTENTIAL>(simd, frame, lists, group, fields)
    });
}

/// Only here is the feature on: elsewhere, fearless_simd would relax `min`, `max` and `select` too.
#[cfg(all(feature = "relaxed-simd", target_feature = "simd128"))]
#[target_feature(enable = "relaxed-simd")]
fn evaluate_relaxed<const D: usize, const POTENTIAL: bool>(
    simd: fearless_simd::WasmSimd128,
    frame: &LocalFrame<D>,
    lists: &InteractionLists<D>,
    group: &[Particle<D>],
    fields: &mut Vec<Field<D>>,
) {
    use super::fused::relaxed::Relaxed;
    evaluate_in_lanes::<_, Relaxed, D, POTENTIAL>(simd, frame, lists, group, fields);
}

#[inline(always)]
fn evaluate_in_lanes<S: Simd, F: Fused<S>, const D: usize, const POTENTIAL: bool>(
    simd: S,
    frame: &LocalFrame<D>,
    lists: &InteractionLists<D>,
    group: &[Particle<D>],
    fields: &mut Vec<Field<D>>,
) {
    fields.clear();
    fields.resize(group.len(), Field::ZERO);
    // With enough softening no pair is close, and a body's force on itself is zero.
    let is_soft = !POTENTIAL && frame.softening > 16.0 * frame.close;
    let (apart, maybe_close) = lists.bodies.split_at(if is_soft { lists.bodies.len() } else { 0 });
    let width = S::f32s::LEN;
    for (targets, fields) in group.chunks(width).zip(fields.chunks_mut(width)) {
        let mut lanes = Lanes::<S, F, D, POTENTIAL>::new(simd, frame, targets);
        for batch in lists.quadrupoles.chunks(BATCH) {
            lanes.add_quadrupoles(batch, fields);
        }
        for batch in lists.monopoles.chunks(BATCH).chain(apart.chunks(BATCH)) {
            lanes.add_monopoles::<false>(batch, fields);
        }
        for batch in maybe_close.chunks(BATCH) {
            lanes.add_monopoles::<true>(batch, fields);
        }
        for (lane, (target, field)) in targets.iter().zip(fields).enumerate() {
            // A body with mass is close to itself. Where the whole group is at one point, the
            // source that is close may stand for other bodies too.
            let itself = f32::from(target.mass > 0.0 && frame.close > 0.0);
            let has_close = lanes.close_count(lane) > itself;
            if has_close || !lists.remote.is_empty() {
                add_in_f64(field, target, frame, lists, has_close);
            }
        }
    }
}

#[cold]
fn add_in_f64<const D: usize>(
    field: &mut Field<D>,
    target: &Particle<D>,
    frame: &LocalFrame<D>,
    lists: &InteractionLists<D>,
    has_close: bool,
) {
    // The target itself is among the sources, so the mass at its position is counted apart.
    let mut mass_here = 0.0;
    let mut add = |source: &Multipole<D>| {
        let d = source.monopole.position - target.position;
        if d == Vector::ZERO {
            mass_here += source.monopole.mass;
        } else {
            field.add(d, source, frame.softening);
        }
    };
    if has_close {
        let (here, close) = (frame.point(target), frame.close_square());
        for (body, point) in lists.leaves.iter().copied().flatten().zip(&lists.bodies) {
            if squared_distance(&here, point) <= close {
                add(&Multipole::of_body(*body));
            }
        }
    }
    lists.remote.iter().for_each(add);
    if mass_here > target.mass {
        let others = Particle { mass: mass_here - target.mass, ..*target };
        field.add(Vector::ZERO, &Multipole::of_body(others), frame.softening);
    }
}
