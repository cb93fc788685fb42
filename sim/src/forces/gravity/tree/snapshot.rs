//! The mass around a merger, without a pass over every body.
//!
//! A merger keeps its centre of mass, so only the tidal field of the others changes the energy, and
//! that falls as the cube of the distance. Near bodies count as they are now; for the rest, the
//! cells from the start of the step are enough.

use reprise_formats::snapshot::BodyId;

use super::Particle;
use super::build::{Content, SortedBodies};
use crate::math::{Vector, set_bits};
use crate::world::World;

/// A cell is opened within the root of `CELL_OPENING * radius^2 + PAIR_OPENING * span^2`.
const CELL_OPENING: f64 = 2.0;
const PAIR_OPENING: f64 = 9.0;

/// The tree from the start of a step.
pub(crate) struct TreeSnapshot<const D: usize> {
    cells: SortedBodies<D>,
    time: f64,
    /// By row, as of `time`.
    ids: Vec<BodyId>,
}

impl<const D: usize> TreeSnapshot<D> {
    pub(super) fn new(cells: SortedBodies<D>, world: &World<D>) -> Self {
        let ids = (0..world.bodies.len()).map(|row| world.bodies.row(row).1.id).collect();
        Self { cells, time: world.time, ids }
    }

    pub(super) fn into_cells(self) -> SortedBodies<D> {
        self.cells
    }

    /// Point masses that stand for all bodies but the pair in `slots`, the heavier first.
    pub(in super::super) fn of_pair(
        &self,
        world: &World<D>,
        slots: [usize; 2],
    ) -> Vec<Particle<D>> {
        let [first, second] = slots.map(|slot| world.motion_at(slot, world.time));
        let elapsed = world.time - self.time;
        let span = (second.position - first.position).norm()
            + (second.velocity - first.velocity).norm() * elapsed;
        // The cells move along with the pair, as its neighbours in a disc do.
        let shift = first.velocity * elapsed;
        let position_at_start = first.position - shift;

        let mut sources = Vec::with_capacity(512);
        let mut branches = vec![&self.cells.root];
        while let Some(branch) = branches.pop() {
            for digit in set_bits(branch.occupied) {
                let center = Vector::from_fn(|axis| branch.centers[axis][digit]);
                let limit =
                    CELL_OPENING * branch.radius_squared[digit] + PAIR_OPENING * span * span;
                if (center - position_at_start).norm_squared() > limit {
                    let mass = branch.multipoles[digit].monopole.mass;
                    sources.push(Particle { position: center + shift, mass });
                } else if let Content::Branch(branch) = &branch.contents[digit] {
                    branches.push(branch);
                } else {
                    let indices = branch.starts[digit] as usize..branch.starts[digit + 1] as usize;
                    let near =
                        self.cells.keys[indices].iter().map(|key| self.slot(world, key.row()));
                    let present = |slot| Particle::unless_absent(world, slot, slots);
                    sources.extend(near.map(|slot| slot.map_or(Particle::NONE, present)));
                }
            }
        }
        sources
    }

    /// Where the body of a row is now. Rows move up if a flight is interrupted after a removal.
    #[inline(always)]
    fn slot(&self, world: &World<D>, row: usize) -> Option<usize> {
        let (id, bodies) = (self.ids[row], &world.bodies);
        let unmoved = bodies.rows().get(row).map(|&slot| slot as usize);
        unmoved.filter(|&slot| bodies.properties[slot].id == id).or_else(|| bodies.slot_of(id))
    }
}
