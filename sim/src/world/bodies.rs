//! The bodies of a world, each stored as of its own last event.

use std::collections::TryReserveError;

use reprise_formats::snapshot::{BodyId, SpeciesId};

use super::anchor::Anchor;
use super::contact_history::ContactHistory;
use super::flags::Flags;
use super::on_demand::OnDemand;
use super::slide::Slide;
use crate::math::Vector;

/// Where a body is stored. Flight moves bodies between slots to keep neighbours close in memory,
/// so no result may depend on a slot.
pub(crate) type Slot = u32;

/// All that a contact time depends on: one cache line in two and three dimensions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
pub(crate) struct Motion<const D: usize> {
    pub position: Vector<D>,
    pub velocity: Vector<D>,
    /// When the body had that position and velocity.
    pub time: f64,
    pub radius: f64,
}

impl<const D: usize> Motion<D> {
    /// The position and velocity after flying for `elapsed`, on a parabola or a straight line.
    #[inline(always)]
    pub fn after(&self, elapsed: f64, acceleration: Option<Vector<D>>) -> Self {
        let Some(acceleration) = acceleration else {
            return Self { position: self.position + self.velocity * elapsed, ..*self };
        };
        let gain = acceleration * elapsed;
        Self {
            position: self.position + (self.velocity + gain * 0.5) * elapsed,
            velocity: self.velocity + gain,
            ..*self
        }
    }
}

/// What a body has besides its motion. A new column is a field here; see `columns.rs`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BodyProperties {
    pub mass: f64,
    pub bounces: u64,
    pub id: BodyId,
    pub species: SpeciesId,
    pub flags: Flags,
}

/// Columns by slot, and the slots in id order. A body's *row* is its place in id order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bodies<const D: usize> {
    pub motion: Vec<Motion<D>>,
    pub properties: Vec<BodyProperties>,
    /// Net periodic crossings, as of the body's last event.
    pub images: Vec<[i32; D]>,
    histories: OnDemand<ContactHistory<D>>,
    anchors: OnDemand<Anchor<D>>,
    slides: OnDemand<Slide<D>>,
    thermostat_times: OnDemand<f64>,
    rows: Vec<Slot>,
    /// The removed bodies that still have a row.
    removed: Vec<Slot>,
    is_out_of_order: bool,
    arrangements: u64,
}

impl<const D: usize> Bodies<D> {
    /// The slots of the bodies in id order.
    #[inline(always)]
    pub fn rows(&self) -> &[Slot] {
        &self.rows
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> (&Motion<D>, &BodyProperties) {
        let slot = self.rows[row] as usize;
        (&self.motion[slot], &self.properties[slot])
    }

    /// The bodies in id order, without removed ones.
    pub fn iter(&self) -> impl Iterator<Item = (&Motion<D>, &BodyProperties)> + Clone {
        (0..self.len())
            .map(|row| self.row(row))
            .filter(|(_, properties)| !properties.flags.has(Flags::REMOVED))
    }

    /// Whether each body's slot is its row.
    pub fn is_in_id_order(&self) -> bool {
        !self.is_out_of_order
    }

    /// How many times bodies have been moved to other slots.
    pub fn arrangements(&self) -> u64 {
        self.arrangements
    }

    #[inline(always)]
    pub fn has_histories(&self) -> bool {
        !self.histories.is_unused()
    }

    pub fn row_of(&self, id: BodyId) -> Option<usize> {
        let row =
            self.rows.binary_search_by_key(&id, |&slot| self.properties[slot as usize].id).ok()?;
        (!self.row(row).1.flags.has(Flags::REMOVED)).then_some(row)
    }

    pub fn slot_of(&self, id: BodyId) -> Option<usize> {
        self.row_of(id).map(|row| self.rows[row] as usize)
    }

    #[inline(always)]
    pub fn history(&self, slot: usize) -> &ContactHistory<D> {
        self.histories.get(slot)
    }

    #[inline(always)]
    pub fn history_mut(&mut self, slot: usize) -> &mut ContactHistory<D> {
        self.histories.get_mut(slot, self.motion.len())
    }

    pub fn anchor(&self, slot: usize) -> &Anchor<D> {
        self.anchors.get(slot)
    }

    pub fn anchor_mut(&mut self, slot: usize) -> &mut Anchor<D> {
        self.anchors.get_mut(slot, self.motion.len())
    }

    pub fn clear_anchors(&mut self) {
        self.anchors.truncate(0);
    }

    /// False only if no body slides.
    #[inline(always)]
    pub fn has_slides(&self) -> bool {
        !self.slides.is_unused()
    }

    #[inline(always)]
    pub fn slide(&self, slot: usize) -> &Slide<D> {
        self.slides.get(slot)
    }

    pub fn slide_mut(&mut self, slot: usize) -> &mut Slide<D> {
        self.slides.get_mut(slot, self.motion.len())
    }

    /// When the thermostat next gives a body a velocity.
    pub fn thermostat_time(&self, slot: usize) -> f64 {
        *self.thermostat_times.get(slot)
    }

    pub fn thermostat_time_mut(&mut self, slot: usize) -> &mut f64 {
        self.thermostat_times.get_mut(slot, self.motion.len())
    }

    /// Forgets a body's contacts and its anchor.
    pub fn clear_history(&mut self, slot: usize) {
        self.histories.reset(slot);
        self.anchors.reset(slot);
    }

    /// Call when the integrator changes: the next one may never overwrite them.
    pub fn clear_stepped_accelerations(&mut self) {
        self.histories.iter_mut().for_each(|history| history.acceleration = Vector::ZERO);
    }

    /// Drops all bodies, and keeps the memory.
    pub fn clear(&mut self) {
        self.truncate_columns(0);
        self.rows.clear();
        self.removed.clear();
        self.is_out_of_order = false;
    }

    pub fn try_reserve(&mut self, additional: usize) -> Result<(), TryReserveError> {
        self.motion.try_reserve(additional)?;
        self.properties.try_reserve(additional)?;
        self.images.try_reserve(additional)?;
        self.rows.try_reserve(additional)
    }

    /// Leaves room for exactly this many more bodies.
    pub fn fit_capacity(&mut self, spare: usize) {
        fn fit<T>(column: &mut Vec<T>, spare: usize) {
            column.reserve_exact(spare);
            column.shrink_to(column.len() + spare);
        }
        fit(&mut self.motion, spare);
        fit(&mut self.properties, spare);
        fit(&mut self.images, spare);
    }

    /// Adds a body, and returns its slot. Its id must be above all others wherever rows matter, which
    /// they do not in a domain.
    pub fn push(
        &mut self,
        motion: Motion<D>,
        properties: BodyProperties,
        image: [i32; D],
    ) -> usize {
        let slot = self.motion.len();
        self.motion.push(motion);
        self.properties.push(properties);
        self.images.push(image);
        self.rows.push(slot as Slot);
        slot
    }

    /// Marks a body as gone. Its row stays until [`Self::drop_removed_rows`].
    pub fn remove(&mut self, slot: usize) {
        self.properties[slot].flags.set(Flags::REMOVED, true);
        // Neighbour lists may still name the slot; this fails every contact test.
        self.motion[slot].position = Vector([f64::NAN; D]);
        self.removed.push(slot as Slot);
        self.is_out_of_order = true;
    }

    /// The engine calls this before forces, samples and inputs, so those never see a removed row.
    pub fn drop_removed_rows(&mut self) {
        /// Moving the rows up is this much cheaper than a look at each body.
        const FEW: usize = 16;
        let id = |slot: &Slot| self.properties[*slot as usize].id;
        while self.removed.len() <= FEW
            && let Some(slot) = self.removed.last()
            && let Ok(row) = self.rows.binary_search_by_key(&id(slot), id)
            && self.rows[row] == *slot
        {
            self.rows.remove(row);
            self.removed.pop();
        }
        if !self.removed.is_empty() {
            self.rows.retain(|&slot| !self.properties[slot as usize].flags.has(Flags::REMOVED));
            self.removed.clear();
        }
    }

    /// Takes back the bodies that were pushed last, from the slot `first` on.
    pub fn truncate(&mut self, first: usize) {
        self.rows.truncate(self.rows.len() - (self.motion.len() - first));
        self.truncate_columns(first);
    }

    fn truncate_columns(&mut self, slots: usize) {
        self.motion.truncate(slots);
        self.properties.truncate(slots);
        self.images.truncate(slots);
        self.histories.truncate(slots);
        self.anchors.truncate(slots);
        self.slides.truncate(slots);
        self.thermostat_times.truncate(slots);
    }

    /// Reclaims the slots of removed bodies and stores the others in the order of `key`.
    pub fn arrange_by<K: Ord>(&mut self, mut key: impl FnMut(&Motion<D>, &BodyProperties) -> K) {
        self.drop_removed_rows();
        self.arrangements += 1;
        let mut order: Vec<(K, Slot)> = self
            .rows
            .iter()
            .map(|&slot| (key(&self.motion[slot as usize], &self.properties[slot as usize]), slot))
            .collect();
        order.sort_unstable();
        let mut destinations = vec![Slot::MAX; self.motion.len()];
        for (destination, (_, slot)) in order.into_iter().enumerate() {
            destinations[slot as usize] = destination as Slot;
        }
        self.rows.iter_mut().for_each(|slot| *slot = destinations[*slot as usize]);
        self.is_out_of_order = !self.rows.is_sorted();
        let slots = self.motion.len();
        // In place, because a second copy of the bodies would set the peak memory of a large run.
        for slot in 0..destinations.len() {
            while destinations[slot] != Slot::MAX && destinations[slot] as usize != slot {
                let destination = destinations[slot] as usize;
                self.motion.swap(slot, destination);
                self.properties.swap(slot, destination);
                self.images.swap(slot, destination);
                self.histories.swap(slot, destination, slots);
                self.anchors.swap(slot, destination, slots);
                self.slides.swap(slot, destination, slots);
                self.thermostat_times.swap(slot, destination, slots);
                destinations.swap(slot, destination);
            }
        }
        self.truncate_columns(self.rows.len());
    }
}
