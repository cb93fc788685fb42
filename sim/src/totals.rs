//! Totals over a world, added in id order.

use reprise_formats::snapshot::Stats;

use crate::forces::gravity::GravitySolver;
use crate::forces::{external, gravity_in_ledger};
use crate::math::Vector;
use crate::world::World;

pub(crate) fn stats<const D: usize>(world: &World<D>, gravity: &mut GravitySolver<D>) -> Stats {
    let mut stats = Stats::default();
    let (mut kinetic, mut potential, mut momentum) = (0.0, 0.0, Vector::<D>::ZERO);
    let mut angular_momentum = [0.0; 3];
    let mut dissipated = world.ledger.dissipated;
    let has_ledger = world.rules.has_ledger();
    let has_external_potential = has_ledger && external::has_potential(world);
    for &slot in world.bodies.rows() {
        let slot = slot as usize;
        let mut motion = world.motion_at(slot, world.time);
        world.boundary.wrap(&mut motion.position, &mut [0; D]);
        let own = motion.velocity * world.bodies.properties[slot].mass;
        kinetic += 0.5 * own.dot(motion.velocity);
        momentum += own;
        let (x, p) = (motion.position.to_point(), own.to_point());
        for axis in 0..3 {
            let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
            angular_momentum[axis] += x[next] * p[last] - x[last] * p[next];
        }
        if world.is_sliding(slot) {
            dissipated += world.friction_work(slot);
        }
        if has_external_potential {
            potential += external::energies(world, slot)[1];
        }
    }
    if let Some(rules) = gravity_in_ledger(world) {
        potential += gravity.potential_energy(world, &rules);
    }
    stats.time = world.time;
    stats.bodies = world.bodies.len() as u64;
    stats.kinetic = kinetic;
    stats.potential = has_ledger.then_some(potential);
    stats.dissipated = has_ledger.then_some(dissipated);
    stats.momentum = momentum.to_point();
    stats.angular_momentum = angular_momentum;
    stats.collisions = world.ledger.collisions;
    stats.virial = world.ledger.virial;
    stats.volume = world.boundary.volume();
    stats.score = world.ledger.score;
    stats
}

/// Kinetic plus potential energy, unless the scene has life.
pub(crate) fn total_energy<const D: usize>(
    world: &World<D>,
    gravity: &mut GravitySolver<D>,
) -> Option<f64> {
    world.rules.has_ledger().then(|| {
        let stats = stats(world, gravity);
        stats.kinetic + stats.potential.unwrap_or(0.0)
    })
}
