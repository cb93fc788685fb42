//! Bodies that lie on walls: their state, what they add to the ledger as time passes, and how a
//! checkpoint stores them.

use reprise_formats::snapshot::BodyId;

use super::gauge::Surface;
use super::on_demand::Blank;
use super::{Flags, World};
use crate::math::{Vector, greater};

/// A plane that bears a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Support<const D: usize> {
    pub surface: Surface,
    /// It points at the body.
    pub normal: Vector<D>,
    /// Of the body's centre.
    pub height: f64,
    /// The normal force over the mass.
    pub load: f64,
}

/// Of a body with [`Flags::SLIDING`]. One of its supports at least is a `[[wall]]`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slide<const D: usize> {
    /// At most `D`.
    pub supports: Vec<Support<D>>,
    pub acceleration: Vector<D>,
    /// The part of that which is friction.
    pub friction: Vector<D>,
    /// When it leaves a face, stops, or has turned.
    pub until: f64,
}

impl<const D: usize> Blank for Slide<D> {
    const BLANK: &'static Self = &Self {
        supports: Vec::new(),
        acceleration: Vector::ZERO,
        friction: Vector::ZERO,
        until: f64::INFINITY,
    };
}

impl<const D: usize> World<D> {
    #[inline(always)]
    pub fn is_sliding(&self, slot: usize) -> bool {
        self.bodies.properties[slot].flags.has(Flags::SLIDING)
    }

    /// The planes that a body lies on, be they of walls or of the boundary.
    pub fn supports(&self, slot: usize) -> Vec<Support<D>> {
        let flags = self.bodies.properties[slot].flags;
        if self.is_sliding(slot) {
            return self.bodies.slide(slot).supports.clone();
        }
        let acceleration = self.field + self.bodies.history(slot).acceleration;
        let support = |axis: usize| {
            let outward = 1f64.copysign(self.field[axis]);
            let load = greater(0.0, outward * acceleration[axis]);
            Support { load, ..self.boundary_support(slot, axis, outward) }
        };
        let axes =
            (0..D).filter(|&axis| flags.has(Flags::resting_on(axis)) && !flags.is_immovable());
        axes.map(support).collect()
    }

    /// The side of the box that a body touches, with no load. `outward` is 1 for the high one, or -1.
    pub fn boundary_support(&self, slot: usize, axis: usize, outward: f64) -> Support<D> {
        Support {
            surface: Surface::side(axis, outward),
            normal: Vector::from_fn(|other| if other == axis { -outward } else { 0.0 }),
            height: self.bodies.motion[slot].radius,
            load: 0.0,
        }
    }

    /// The energy that friction has taken from a sliding body since its last event.
    pub fn friction_work(&self, slot: usize) -> f64 {
        let (motion, slide) = (&self.bodies.motion[slot], self.bodies.slide(slot));
        let elapsed = self.time - motion.time;
        let travel = (motion.velocity + slide.acceleration * (0.5 * elapsed)) * elapsed;
        -self.bodies.properties[slot].mass * slide.friction.dot(travel)
    }

    /// Books what the walls under a body have done since its last event. Call when that flight ends.
    #[inline(always)]
    pub fn book_supports(&mut self, slot: usize) {
        if self.has_field()
            && self.bodies.properties[slot].flags.has(Flags::RESTING)
            && (self.is_sliding(slot) || self.gauge.is_some())
        {
            self.book_friction_and_loads(slot);
        }
    }

    #[inline(never)]
    fn book_friction_and_loads(&mut self, slot: usize) {
        if self.is_sliding(slot) && self.rules.has_ledger() {
            self.ledger.dissipated += self.friction_work(slot);
        }
        if self.gauge.is_some() {
            for (surface, impulse) in self.resting_impulses(slot) {
                self.note_impulse(surface, impulse);
            }
        }
    }

    /// With walls: the count of sliding bodies. Then for each its id, its count of supports, `until`,
    /// the acceleration, the friction, and each support's surface, height, load and normal.
    pub(super) fn store_slides(&self, stored: &mut Vec<f64>) {
        if self.walls.is_empty() {
            return;
        }
        let slots = self.bodies.rows().iter().map(|&slot| slot as usize);
        let slots: Vec<usize> = slots.filter(|&slot| self.is_sliding(slot)).collect();
        stored.push(slots.len() as f64);
        for slot in slots {
            let Slide { supports, acceleration, friction, until } = self.bodies.slide(slot);
            stored.extend([
                self.bodies.properties[slot].id.0.into(),
                supports.len() as f64,
                *until,
            ]);
            stored.extend(acceleration.0.into_iter().chain(friction.0));
            for &Support { surface, normal, height, load } in supports {
                stored.extend([surface.0.into(), height, load].into_iter().chain(normal.0));
            }
        }
    }

    /// Adopts what [`Self::store_slides`] gave, if a run could have stored it, and returns the rest.
    pub(super) fn restore_slides<'a>(&mut self, stored: &'a [f64]) -> Option<&'a [f64]> {
        if self.walls.is_empty() {
            return Some(stored);
        }
        let (&count, mut rest) = stored.split_first()?;
        for _ in 0..count as usize {
            let (&[id, supports, until], numbers) = rest.split_first_chunk()?;
            (until >= self.time && until > 0.0 && (1.0..=D as f64).contains(&supports))
                .then_some(())?;
            let entry;
            (entry, rest) = numbers.split_at_checked(2 * D + supports as usize * (3 + D))?;
            entry.iter().all(|number| number.is_finite()).then_some(())?;
            let support = |numbers: &[f64]| {
                let surface = Surface(numbers[0] as u32);
                let exists = match surface.wall() {
                    Some(wall) => wall < self.rules.walls.len(),
                    None => surface.axis() < D,
                };
                let normal = Vector::from_slice(&numbers[3..]);
                exists.then_some(Support { surface, normal, height: numbers[1], load: numbers[2] })
            };
            let supports = entry[2 * D..].chunks(3 + D).map(support).collect::<Option<_>>()?;
            let [acceleration, friction] = [0, D].map(|start| Vector::from_slice(&entry[start..]));
            let slot = self.bodies.slot_of(BodyId(id as u32)).filter(|_| self.has_field())?;
            *self.bodies.slide_mut(slot) = Slide { supports, acceleration, friction, until };
            self.bodies.properties[slot].flags.set(Flags::SLIDING, true);
        }
        Some(rest)
    }
}
