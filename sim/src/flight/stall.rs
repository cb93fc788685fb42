//! Noticing events without end.

use crate::error::Error;
use crate::world::World;

/// Counts the events since time last moved by more than round-off.
#[derive(Default)]
pub(super) struct StallGuard {
    instant_end: f64,
    events: usize,
    /// The slots in the last events of a long burst.
    suspects: Vec<usize>,
}

impl StallGuard {
    #[inline(always)]
    pub fn count<const D: usize>(
        &mut self,
        world: &World<D>,
        slots: [usize; 2],
    ) -> Result<(), Error> {
        /// Shorter bursts are not even compared with the limit.
        const HARMLESS: usize = 1_000_000;
        if world.time > self.instant_end {
            (self.instant_end, self.events) = (world.time * (1.0 + 1e-12), 0);
        }
        self.events += 1;
        if self.events > HARMLESS { self.check(world, slots, HARMLESS) } else { Ok(()) }
    }

    #[cold]
    fn check<const D: usize>(
        &mut self,
        world: &World<D>,
        slots: [usize; 2],
        harmless: usize,
    ) -> Result<(), Error> {
        const NAMED_EVENTS: usize = 16;
        // A shock that crosses a packed crystal takes many events a body, all at one instant.
        let limit = harmless + 100 * world.bodies.len();
        if self.events <= limit {
            self.suspects.clear();
            return Ok(());
        }
        self.suspects.extend(slots);
        if self.events < limit + NAMED_EVENTS {
            return Ok(());
        }
        let mut ids: Vec<_> = self
            .suspects
            .iter()
            .filter_map(|&slot| world.bodies.traits.get(slot))
            .map(|traits| traits.id)
            .collect();
        ids.sort_unstable();
        ids.dedup();
        let names: Vec<_> = ids.iter().take(6).map(|&id| world.describe(id)).collect();
        Err(Error::Stopped {
            time: world.time,
            reason: format!(
                "events without end at one instant, involving {}. The bodies are probably jammed, or slide along a \
                 curved wall; leave more room, or set a larger collisions.rest_speed",
                names.join(", ")
            ),
        })
    }
}
