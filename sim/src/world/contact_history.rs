//! What the Rest rules remember of each body's contacts, and how a checkpoint stores it.

use reprise_formats::snapshot::BodyId;

use super::World;
use super::on_demand::Blank;
use crate::math::Vector;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ContactHistory<const D: usize> {
    /// When its last contact was.
    pub time: f64,
    /// The acceleration that pressed that contact together.
    pub load: f64,
    /// The fastest approach since it last travelled at all: the scale of a collapse without a load.
    pub speed: f64,
    /// How many contacts in a row came after almost no travel, up to [`Self::COLLAPSE`].
    pub quick_contacts: u8,
    /// By the stepped forces. Each opening kick sets it, so no checkpoint holds it.
    pub acceleration: Vector<D>,
}

impl<const D: usize> Blank for ContactHistory<D> {
    const BLANK: &'static Self = &Self::NONE;
}

impl<const D: usize> ContactHistory<D> {
    pub const NONE: Self = Self {
        time: f64::NEG_INFINITY,
        load: 0.0,
        speed: 0.0,
        quick_contacts: 0,
        acceleration: Vector::ZERO,
    };

    /// The quick contacts in a row that make a collapse. Fewer happen by chance in a dense gas.
    pub const COLLAPSE: u8 = 4;

    /// On a clock that is `offset` ahead.
    pub fn shifted(self, offset: f64) -> Self {
        Self { time: self.time + offset, ..self }
    }

    #[inline(always)]
    pub fn is_collapsing(&self) -> bool {
        self.quick_contacts >= Self::COLLAPSE
    }
}

impl<const D: usize> World<D> {
    /// Notes the accelerations of an opening kick, which are by row.
    #[inline]
    pub fn note_accelerations(&mut self, accelerations: &[Vector<D>]) {
        if !self.needs_rest_speed() || self.rest_speed() == 0.0 {
            return;
        }
        for (row, &acceleration) in accelerations.iter().enumerate() {
            let slot = self.bodies.rows()[row] as usize;
            self.bodies.history_mut(slot).acceleration = acceleration;
        }
    }

    /// The id, time, load, speed and quick contacts of each body that has had a contact. Histories that
    /// only serve warnings are left out.
    pub fn store_histories(&self) -> impl Iterator<Item = f64> {
        let slots = if self.rests_only_in_collapse() { self.bodies.rows() } else { &[] };
        let histories = slots.iter().map(|&slot| {
            (self.bodies.properties[slot as usize].id, self.bodies.history(slot as usize))
        });
        histories.filter(|(_, history)| history.time >= 0.0).flat_map(|(id, history)| {
            let ContactHistory { time, load, speed, quick_contacts, acceleration: _ } = *history;
            [f64::from(id.0), time, load, speed, f64::from(quick_contacts)]
        })
    }

    /// Adopts what [`Self::store_histories`] gave, if a run could have stored it.
    pub fn restore_histories(&mut self, stored: &[f64]) -> Option<()> {
        let (entries, []) = stored.as_chunks() else { return None };
        for &[id, time, load, speed, quick_contacts] in entries {
            let slot = self.bodies.slot_of(BodyId(id as u32))?;
            ((0.0..=self.time).contains(&time) && load >= 0.0 && speed >= 0.0).then_some(())?;
            let quick_contacts = (quick_contacts as u8).min(ContactHistory::<D>::COLLAPSE);
            *self.bodies.history_mut(slot) =
                ContactHistory { time, load, speed, quick_contacts, ..ContactHistory::NONE };
        }
        Some(())
    }
}
