//! The stepped forces. Each reads a world whose moving bodies are all stored as of now, and adds
//! to accelerations by row.

pub(crate) mod external;
pub(crate) mod gravity;
pub(crate) mod life;
mod sum;

use gravity::{GravitySolver, TreeSnapshot};
use life::LifeSolver;
use reprise_formats::scenario::Gravity;
use sum::{Change, Sum};

use crate::error::Error;
use crate::machine::Machine;
use crate::math::Vector;
use crate::world::World;

/// All the stepped forces of a world, and their last sum.
pub(crate) struct Forces<const D: usize> {
    machine: Machine,
    /// Made when life first appears, since it may open a GPU.
    life: Option<LifeSolver<D>>,
    pub gravity: GravitySolver<D>,
    accelerations: Vec<Vector<D>>,
    is_current: bool,
    /// The world's at the last sum. With the same count of bodies too, the rows are the same.
    next_id: u32,
    /// Whether each sum is compared with the one before it.
    pub finds_change: bool,
    /// What the last sum found. With life, or after bodies have come or gone, it finds nothing.
    pub largest_change: Option<Change>,
}

impl<const D: usize> Forces<D> {
    pub fn new(world: &World<D>, machine: &Machine) -> Result<Self, Error> {
        Ok(Self {
            machine: machine.clone(),
            life: world
                .rules
                .life
                .as_ref()
                .map(|_| LifeSolver::for_bodies(world.bodies.len(), machine))
                .transpose()?,
            gravity: GravitySolver::new(machine),
            accelerations: Vec::new(),
            is_current: false,
            next_id: 0,
            finds_change: false,
            largest_change: None,
        })
    }

    /// Call when bodies have moved or rules have changed.
    pub fn invalidate(&mut self) {
        self.is_current = false;
    }

    /// Life, plus gravity, plus attractors, by row. A closing kick and the next opening kick share
    /// one evaluation.
    pub fn accelerations(&mut self, world: &World<D>) -> Result<&[Vector<D>], Error> {
        if self.is_current {
            return Ok(&self.accelerations);
        }
        let accelerations = &mut self.accelerations;
        let has_same_rows =
            (accelerations.len(), self.next_id) == (world.bodies.len(), world.next_id);
        let compares = self.finds_change && has_same_rows && world.rules.life.is_none();
        (self.next_id, self.largest_change) = (world.next_id, None);
        accelerations.resize(world.bodies.len(), Vector::ZERO);
        if let Some(life) = &world.rules.life {
            let solver = match &mut self.life {
                Some(solver) => solver,
                none => none.insert(LifeSolver::new(&self.machine)?),
            };
            solver.set_accelerations(world, life, accelerations)?;
        }
        if let Some(gravity) = &world.rules.gravity {
            self.gravity.compute(world, gravity);
        }
        if world.rules.has_point_forces() {
            let sum = Sum { world, gravity: &self.gravity };
            let outcome = if compares {
                sum.write::<true>(accelerations)
            } else {
                sum.write::<false>(accelerations)
            };
            let change =
                outcome.map_err(|row| self.gravity.explain_infinite_acceleration(world, row))?;
            self.largest_change = compares.then_some(change);
        } else if world.rules.life.is_none() {
            accelerations.fill(Vector::ZERO);
        }
        self.is_current = true;
        Ok(&self.accelerations)
    }
}

/// One body's acceleration by gravity and the attractors, where all are stored as of now.
pub(crate) fn acceleration_of<const D: usize>(world: &World<D>, slot: usize) -> Vector<D> {
    let (position, mut sum) = (world.bodies.motion[slot].position, Vector::ZERO);
    if let Some(rules) = &world.rules.gravity {
        for (motion, properties) in world.bodies.iter() {
            let toward = motion.position - position;
            let distance = toward.norm();
            if distance > 0.0 {
                sum += toward
                    * (properties.mass * gravity::unit_pair_force(rules, distance) / distance);
            }
        }
    }
    external::add_attraction(world, position, &mut sum);
    sum
}

/// The rules of gravity, if its potential energy is accounted for.
pub(crate) fn gravity_in_ledger<const D: usize>(world: &World<D>) -> Option<Gravity> {
    world.rules.gravity.filter(|_| world.rules.has_ledger())
}

/// The energy that the world would lose with this body; 0 if it keeps no ledger.
pub(crate) fn energy_of<const D: usize>(world: &World<D>, slot: usize) -> f64 {
    own_energy(world, slot)
        + gravity_in_ledger(world)
            .map_or(0.0, |rules| gravity::potential_energy_of(world, &rules, slot))
}

/// The part of [`energy_of`] that involves no other body.
pub(crate) fn own_energy<const D: usize>(world: &World<D>, slot: usize) -> f64 {
    if !world.rules.has_ledger() {
        return 0.0;
    }
    let [kinetic, potential] = external::energies(world, slot);
    kinetic + potential
}

/// What the ledger of a merger needs to know of the present step.
#[derive(Default)]
pub(crate) struct StepContext<const D: usize> {
    /// The gravity tree from the start of the step.
    pub tree_snapshot: Option<TreeSnapshot<D>>,
    /// The middle of a leapfrog step. Velocities in flight are those of that time, so only a
    /// potential energy of that time adds up with them to the second order.
    pub middle: Option<f64>,
}

/// The energy that the world loses when two bodies become one, plus that one's [`own_energy`]. It
/// lies `share` of the way from the first to the second, which is now at `position`.
pub(crate) fn energy_before_merging<const D: usize>(
    world: &mut World<D>,
    slots: [usize; 2],
    share: f64,
    position: Vector<D>,
    step: &StepContext<D>,
) -> f64 {
    let own = own_energy(world, slots[0]) + own_energy(world, slots[1]);
    let Some(rules) = gravity_in_ledger(world) else { return own + 0.0 };
    let snapshot = step.tree_snapshot.as_ref();
    let Some(middle) = step.middle else {
        return own
            + gravity::potential_lost_by_merging(world, &rules, slots, position, 0.0, snapshot);
    };
    let positions = |time| slots.map(|slot| world.motion_at(slot, time).position);
    let (now, [first, second], [first_now, second_now]) =
        (world.time, positions(middle), positions(world.time));
    let position = first + (second - first) * share;
    // Paths that are carried on past their contact may cross.
    let closest = 0.5 * (second_now - first_now).norm();
    world.time = middle;
    let lost =
        gravity::potential_lost_by_merging(world, &rules, slots, position, closest, snapshot);
    world.time = now;
    own + lost
}
