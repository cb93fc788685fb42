//! Whole copies of bodies, for halos and for undoing a window.

use reprise_formats::snapshot::BodyId;

use crate::math::Vector;
use crate::world::{BodyProperties, ContactHistory, Flags, Motion, World};

/// A motion without its alignment, and the other columns. It is not marked as a ghost.
#[derive(Clone, Copy, PartialEq)]
struct Columns<const D: usize> {
    position: Vector<D>,
    velocity: Vector<D>,
    time: f64,
    radius: f64,
    properties: BodyProperties,
    image: [i32; D],
}

impl<const D: usize> Columns<D> {
    #[inline(always)]
    fn of(world: &World<D>, slot: usize) -> Self {
        let Motion { position, velocity, time, radius } = world.bodies.motion[slot];
        let mut properties = world.bodies.properties[slot];
        properties.flags.set(Flags::GHOST, false);
        Self { position, velocity, time, radius, properties, image: world.bodies.images[slot] }
    }

    #[inline(always)]
    fn motion(&self) -> Motion<D> {
        let Self { position, velocity, time, radius, .. } = *self;
        Motion { position, velocity, time, radius }
    }
}

#[derive(Clone, Default)]
pub(super) struct Copies<const D: usize> {
    columns: Vec<Columns<D>>,
    /// Up to the last body that has one.
    histories: Vec<ContactHistory<D>>,
}

impl<const D: usize> Copies<D> {
    pub fn clear(&mut self) {
        self.columns.clear();
        self.histories.clear();
    }

    pub fn len(&self) -> usize {
        self.columns.len()
    }

    #[inline(always)]
    pub fn push(&mut self, world: &World<D>, slot: usize) {
        if world.bodies.has_histories() {
            self.histories.resize(self.columns.len(), ContactHistory::NONE);
            self.histories.push(*world.bodies.history(slot));
        }
        self.columns.push(Columns::of(world, slot));
    }

    #[inline(always)]
    pub fn id(&self, index: usize) -> BodyId {
        self.columns[index].properties.id
    }

    #[inline(always)]
    fn history(&self, index: usize) -> &ContactHistory<D> {
        self.histories.get(index).unwrap_or(&ContactHistory::NONE)
    }

    #[inline(always)]
    pub fn equals(&self, index: usize, world: &World<D>, slot: usize) -> bool {
        self.columns[index] == Columns::of(world, slot)
            && (!world.bodies.has_histories() && self.histories.is_empty()
                || self.history(index) == world.bodies.history(slot))
    }

    /// Overwrites the body in `slot`, or with none adds one. Returns its slot.
    #[inline(always)]
    pub fn write(&self, index: usize, world: &mut World<D>, slot: Option<usize>) -> usize {
        let (columns, bodies) = (&self.columns[index], &mut world.bodies);
        let slot = slot
            .unwrap_or_else(|| bodies.push(columns.motion(), columns.properties, columns.image));
        (bodies.motion[slot], bodies.properties[slot], bodies.images[slot]) =
            (columns.motion(), columns.properties, columns.image);
        if bodies.has_histories() || index < self.histories.len() {
            *bodies.history_mut(slot) = *self.history(index);
        }
        slot
    }
}
