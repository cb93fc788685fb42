//! Sampling a world, which never changes it.

use std::ops::Range;

use reprise_formats::snapshot::{BodyId, Sample, Snapshot};

use super::World;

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

    fn read(&self, rows: Range<usize>, into: &mut Snapshot) {
        let slots = &self.bodies.rows()[rows];
        let count = slots.len();
        into.time = self.time;
        into.dimensions = D;
        let ids = resized(&mut into.ids, count);
        let species = resized(&mut into.species, count);
        let masses = resized(&mut into.masses, count);
        let radii = resized(&mut into.radii, count);
        let fixed = resized(&mut into.fixed, count);
        let bounces = resized(&mut into.bounces, count);
        let positions =
            &mut resized(&mut into.positions, count * D).as_chunks_mut::<D>().0[..count];
        let velocities =
            &mut resized(&mut into.velocities, count * D).as_chunks_mut::<D>().0[..count];
        let images = &mut resized(&mut into.images, count * D).as_chunks_mut::<D>().0[..count];
        for (row, &slot) in slots.iter().enumerate() {
            let slot = slot as usize;
            let properties = self.bodies.properties[slot];
            let mut motion = self.motion_at(slot, self.time);
            let mut image = self.bodies.images[slot];
            self.boundary.wrap(&mut motion.position, &mut image);
            ids[row] = properties.id;
            species[row] = properties.species;
            masses[row] = properties.mass;
            radii[row] = motion.radius;
            fixed[row] = properties.flags.is_immovable();
            bounces[row] = properties.bounces;
            positions[row] = motion.position.0;
            velocities[row] = motion.velocity.0;
            images[row] = image;
        }
    }
}

fn resized<T: Clone + Default>(column: &mut Vec<T>, len: usize) -> &mut [T] {
    column.resize(len, T::default());
    &mut column[..len]
}
