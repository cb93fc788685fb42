//! Every way in which a body enters or leaves the world's columns: creation, respawning, samples
//! and checkpoints.
//!
//! Each names every field of a body, so the compiler lists the places that a new one must reach.

use std::ops::Range;

use reprise_formats::snapshot::{BodyId, Point, Sample, Snapshot, SpeciesId, StoredBodies};

use super::{BodyProperties, Flags, Motion, World};
use crate::math::Vector;

/// A body that is about to get an id.
#[derive(Clone, Debug)]
pub(crate) struct NewBody<const D: usize> {
    pub name: Option<String>,
    pub species: SpeciesId,
    pub mass: f64,
    pub radius: f64,
    pub position: Vector<D>,
    pub velocity: Vector<D>,
    pub fixed: bool,
    pub bounces: u64,
}

impl<const D: usize> NewBody<D> {
    /// A free point mass at rest.
    pub fn point(species: SpeciesId, mass: f64, position: Vector<D>) -> Self {
        let velocity = Vector::ZERO;
        Self {
            name: None,
            species,
            mass,
            radius: 0.0,
            position,
            velocity,
            fixed: false,
            bounces: 0,
        }
    }
}

impl<const D: usize> World<D> {
    /// Adds a body as of now, and returns its slot.
    pub fn add(&mut self, body: NewBody<D>) -> usize {
        let NewBody { name, species, mass, radius, mut position, velocity, fixed, bounces } = body;
        let id = BodyId(self.next_id);
        self.next_id += 1;
        if let Some(name) = name {
            self.names.insert(id, name);
        }
        let (velocity, flags) =
            if fixed { (Vector::ZERO, Flags::FIXED) } else { (velocity, Flags::default()) };
        self.boundary.wrap(&mut position, &mut [0; D]);
        let slot = self.bodies.push(
            Motion { position, velocity, time: self.time, radius },
            BodyProperties { mass, bounces, id, species, flags },
            [0; D],
        );
        self.draw_thermostat_time(slot);
        slot
    }

    /// Adds bodies in a way that may fail part-way, and takes them back if it does.
    pub fn add_all_or_none<E>(
        &mut self,
        add: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let (first, next_id) = (self.bodies.motion.len(), self.next_id);
        add(self).inspect_err(|_| {
            self.bodies.truncate(first);
            self.names.split_off(&BodyId(next_id));
            self.next_id = next_id;
        })
    }

    /// What the body in `slot` comes back as, if it respawns at `position`.
    pub fn respawn_of(&self, slot: usize, position: Vector<D>) -> NewBody<D> {
        let BodyProperties { mass, id, species, bounces: _, flags: _ } =
            self.bodies.properties[slot];
        let Motion { radius, position: _, velocity: _, time: _ } = self.bodies.motion[slot];
        NewBody {
            name: self.names.get(&id).cloned(),
            radius,
            ..NewBody::point(species, mass, position)
        }
    }

    /// These rows exactly as they are held, each as of its own last event.
    pub fn store_bodies(&self, rows: Range<usize>) -> StoredBodies {
        let slots = &self.bodies.rows()[rows];
        let (count, mut stored) = (slots.len(), StoredBodies::default());
        let ids = scalars(&mut stored.ids, count);
        let all_species = scalars(&mut stored.species, count);
        let all_flags = scalars(&mut stored.flags, count);
        let masses = scalars(&mut stored.masses, count);
        let all_bounces = scalars(&mut stored.bounces, count);
        let radii = scalars(&mut stored.radii, count);
        let times = scalars(&mut stored.times, count);
        let positions = vectors(&mut stored.positions, count);
        let velocities = vectors(&mut stored.velocities, count);
        let images = vectors(&mut stored.images, count);
        for (row, &slot) in slots.iter().enumerate() {
            let (slot, flags) = (slot as usize, &mut Flags::default());
            BodyProperties {
                mass: masses[row],
                bounces: all_bounces[row],
                id: ids[row],
                species: all_species[row],
                flags: *flags,
            } = self.bodies.properties[slot];
            all_flags[row] = flags.0 as u8;
            Motion {
                position: Vector(positions[row]),
                velocity: Vector(velocities[row]),
                time: times[row],
                radius: radii[row],
            } = self.bodies.motion[slot];
            images[row] = self.bodies.images[slot];
        }
        stored
    }

    /// Appends bodies that [`Self::store_bodies`] gave, or says what is wrong with them.
    pub fn restore_bodies(&mut self, stored: &StoredBodies) -> Result<(), String> {
        let StoredBodies {
            ids,
            species,
            flags,
            masses,
            bounces,
            radii,
            times,
            positions,
            velocities,
            images,
        } = stored;
        let count = ids.len();
        let scalars =
            [species.len(), flags.len(), masses.len(), bounces.len(), radii.len(), times.len()];
        let vectors = [positions.len(), velocities.len(), images.len()];
        if scalars.iter().any(|&len| len != count) || vectors.iter().any(|&len| len != count * D) {
            return Err("its columns differ in length".into());
        }
        for row in 0..count {
            let properties = BodyProperties {
                mass: masses[row],
                bounces: bounces[row],
                id: ids[row],
                species: species[row],
                flags: Flags(flags[row].into()),
            };
            let motion = Motion {
                position: Vector::from_slice(&positions[row * D..]),
                velocity: Vector::from_slice(&velocities[row * D..]),
                time: times[row],
                radius: radii[row],
            };
            if !self.can_restore(motion, properties) {
                return Err(format!("body {} is impossible", properties.id));
            }
            self.bodies.push(motion, properties, images.as_chunks().0[row]);
        }
        Ok(())
    }

    /// Whether a run could have stored this body after those that the world has so far.
    fn can_restore(&self, motion: Motion<D>, properties: BodyProperties) -> bool {
        let Motion { position, velocity, time, radius } = motion;
        let BodyProperties { mass, id, species, flags, bounces: _ } = properties;
        position.is_finite()
            && velocity.is_finite()
            && [radius, mass].iter().all(|&size| size.is_finite() && size >= 0.0)
            // The event queue sorts times by their bits, so not even -0 will do.
            && time.is_sign_positive()
            && time <= self.time
            && species.index() < self.rules.species.len()
            && !flags.has(Flags::REMOVED)
            && id.0 < self.next_id
            && self.bodies.properties.last().is_none_or(|last| last.id < id)
    }
}

/// Sampling never changes the world.
impl<const D: usize> Sample for World<D> {
    fn time(&self) -> f64 {
        self.time
    }

    fn body_count(&self) -> usize {
        self.bodies.len()
    }

    fn row_of(&self, id: BodyId) -> Option<usize> {
        self.bodies.row_of(id)
    }

    fn periods(&self) -> Option<Point> {
        Some(self.rules.periods())
    }

    fn read(&self, rows: Range<usize>, into: &mut Snapshot) {
        let slots = &self.bodies.rows()[rows];
        let count = slots.len();
        let swelling = self.swelling(self.time);
        into.time = self.time;
        into.dimensions = D;
        let ids = scalars(&mut into.ids, count);
        let all_species = scalars(&mut into.species, count);
        let masses = scalars(&mut into.masses, count);
        let radii = scalars(&mut into.radii, count);
        let fixed = scalars(&mut into.fixed, count);
        let all_bounces = scalars(&mut into.bounces, count);
        let positions = vectors(&mut into.positions, count);
        let velocities = vectors(&mut into.velocities, count);
        let images = vectors(&mut into.images, count);
        for (row, &slot) in slots.iter().enumerate() {
            let slot = slot as usize;
            let BodyProperties { mass, bounces, id, species, flags } = self.bodies.properties[slot];
            let Motion { mut position, velocity, radius, time: _ } =
                self.motion_at(slot, self.time);
            let mut image = self.bodies.images[slot];
            self.boundary.wrap(&mut position, &mut image);
            ids[row] = id;
            all_species[row] = species;
            masses[row] = mass;
            radii[row] = radius * swelling;
            fixed[row] = flags.is_pinned();
            all_bounces[row] = bounces;
            positions[row] = position.0;
            velocities[row] = velocity.0;
            images[row] = image;
        }
    }
}

/// Resizes a column to `count` rows. Its known length spares the loops above their bounds checks.
fn scalars<T: Clone + Default>(column: &mut Vec<T>, count: usize) -> &mut [T] {
    column.resize(count, T::default());
    &mut column[..count]
}

fn vectors<T: Clone + Default, const D: usize>(column: &mut Vec<T>, count: usize) -> &mut [[T; D]] {
    &mut scalars(column, count * D).as_chunks_mut().0[..count]
}
