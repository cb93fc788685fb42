//! Detects an endless series of events at one instant.

use crate::error::Error;
use crate::world::World;

/// Counts the events since time last moved by more than round-off.
#[derive(Clone, Default)]
pub(crate) struct StallGuard {
    instant_end: f64,
    events: usize,
    /// The slots in the last events of a long burst.
    recent_slots: Vec<usize>,
}

impl StallGuard {
    #[inline(always)]
    pub fn count<const D: usize>(
        &mut self,
        world: &World<D>,
        slots: [usize; 2],
    ) -> Result<(), Error> {
        /// The limit on events at one instant, before the allowance for each body.
        const BASE_LIMIT: usize = 1_000_000;
        if world.time > self.instant_end {
            (self.instant_end, self.events) = (world.time * (1.0 + 1e-12), 0);
        }
        self.events += 1;
        if self.events > BASE_LIMIT { self.check(world, slots, BASE_LIMIT) } else { Ok(()) }
    }

    #[cold]
    fn check<const D: usize>(
        &mut self,
        world: &World<D>,
        slots: [usize; 2],
        base_limit: usize,
    ) -> Result<(), Error> {
        const NAMED_EVENTS: usize = 16;
        // A shock that crosses a packed crystal takes many events for each body, all at one
        // instant.
        let limit = base_limit + 100 * world.bodies.len();
        if self.events <= limit {
            self.recent_slots.clear();
            return Ok(());
        }
        self.recent_slots.extend(slots);
        if self.events < limit + NAMED_EVENTS {
            return Ok(());
        }
        let mut ids: Vec<_> = self
            .recent_slots
            .iter()
            .filter_map(|&slot| world.bodies.properties.get(slot))
            .map(|properties| properties.id)
            .collect();
        ids.sort_unstable();
        ids.dedup();
        let names: Vec<_> = ids.iter().take(6).map(|&id| world.describe(id)).collect();
        let cause = if world.growth.is_some() {
            "have probably grown too large for the room that they are in; end the growth earlier"
        } else {
            "are probably jammed, or slide along a curved wall or an edge; leave more room, or set a larger \
             collisions.rest_speed"
        };
        let names = names.join(", ");
        let reason =
            format!("events without end at one instant, involving {names}. The bodies {cause}");
        Err(Error::Stopped { time: world.time, reason })
    }
}
