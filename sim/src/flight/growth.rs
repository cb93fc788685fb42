//! Where growth ends: at a packing, at a pressure, or in a jam.

use reprise_formats::export::report::PercentG;
use reprise_formats::snapshot::Happening;

use crate::error::Error;
use crate::event_sink::EventSink;
use crate::world::{WIDEST, World};

/// Near a jam at the packing `p`, the compressibility factor is `D / (1 - packing / p)`. Past this
/// one, a jam is taken to lie within [`JAM_MARGIN`] times the distance that this gives.
const JAMMING: f64 = 1000.0;
const JAM_MARGIN: f64 = 10.0;

/// In place of [`JAMMING`] under forces: a cold pile bears its weight at a high factor, far from a jam.
const JAMMING_UNDER_LOAD: f64 = 1e8;

/// The ledger's work at which [`check_pressure`] is due.
pub(super) fn next_check<const D: usize>(world: &World<D>) -> u64 {
    world.growth.map_or(u64::MAX, |growth| growth.window.last_work)
}

/// Takes the mean pressure of the window that ends now. If that is past the limit, growth ends with
/// this instant.
#[cold]
pub(super) fn check_pressure<const D: usize>(
    world: &mut World<D>,
    sink: &mut EventSink,
) -> Result<(), Error> {
    let (Some(mut growth), Some(rules)) = (world.growth, world.rules.growth) else { return Ok(()) };
    let (window, now) =
        (std::mem::replace(&mut growth.window, world.new_pressure_window()), world.time);
    let twice_kinetic =
        world.bodies.rows().iter().map(|&slot| slot as usize).fold(0.0, |sum, slot| {
            sum + world.bodies.properties[slot].mass
                * world.motion_at(slot, now).velocity.norm_squared()
        });
    let factor =
        1.0 + (world.ledger.virial - window.virial) / (twice_kinetic * (now - window.start));
    // Bodies that start in touch have many events in no time.
    let counts = factor.is_finite() && now < growth.end;
    let has_passed = counts && rules.until_pressure.is_some_and(|limit| factor > limit);
    growth.end = if has_passed { now } else { growth.end };
    world.growth = Some(growth);
    if has_passed {
        sink.emit(world, Happening::Pressure);
    }
    let jamming = if world.rules.has_driving_force() { JAMMING_UNDER_LOAD } else { JAMMING };
    if !counts || factor <= jamming || rules.until_pressure.is_some() {
        return Ok(());
    }
    let packing = world.packing();
    let most = packing.map(|packing| packing * (1.0 + JAM_MARGIN * D as f64 / factor));
    let remedy = match rules.until_packing.zip(most) {
        Some((target, most)) if target <= most => return Ok(()),
        Some((target, _)) => format!("growth.until_packing = {target} cannot be reached; lower it"),
        None => "they cannot grow much more; set growth.until_packing".to_owned(),
    };
    let place = packing.map_or(String::new(), |packing| format!(" at a packing of {packing:.3}"));
    let reason = format!(
        "the bodies jam{place}, with a pressure of {} times an ideal gas's, so {remedy}, or set \
         growth.until_pressure",
        PercentG(factor.round())
    );
    Err(Error::Stopped { time: now, reason })
}

/// Call at the end of the growth.
pub(super) fn finish<const D: usize>(world: &mut World<D>) -> Result<(), Error> {
    world.store_grown_radii();
    world.growth = None;
    if 2.0 * world.largest_radius() < (1.0 - 1e-9) * WIDEST * world.boundary.shortest_period {
        return Ok(());
    }
    let reason = "a body has grown as wide as the periodic box; set a lower growth.until_packing";
    Err(Error::Stopped { time: world.time, reason: reason.to_owned() })
}
