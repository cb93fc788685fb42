//! The energy of a merger that its subsystem cannot see: that of the masses outside the group.

use reprise_formats::snapshot::{BodyId, Happening};

use super::orbits::Orbits;
use crate::math::Vector;
use crate::world::World;

/// The potential energy between a group's `sources` and all other masses that its mergers take out.
/// The kicks act on the parts for half the step and on the whole for the rest, so it is taken at
/// mid-step.
pub(super) fn potential_lost_outside<const D: usize>(
    world: &World<D>,
    orbits: &Orbits<D>,
    sources: &[usize],
    events: impl Iterator<Item = Happening>,
    dt: f64,
) -> f64 {
    let middle =
        |index: usize| orbits.get(index).position + orbits.get(index).velocity * (0.5 * dt);
    let id = |index: usize| world.bodies.properties[orbits.get(index).slot].id;
    let place = |body: BodyId| sources.partition_point(|&index| id(index) < body);
    let depth = |position: Vector<D>| {
        let others = (0..orbits.sources).filter(|index| sources.binary_search(index).is_err());
        others.fold(0.0, |sum, index| sum + orbits.gm(index) / (middle(index) - position).norm())
    };
    let (mut positions, mut lost): (Vec<_>, _) =
        (sources.iter().map(|&it| middle(it)).collect(), 0.0);
    for event in events {
        if let Happening::Merge { survivor, absorbed, masses: [kept, gone], .. } = event {
            let [a, b] = [survivor, absorbed].map(|body| positions[place(body)]);
            let merged = a + (b - a) * (gone / (kept + gone));
            lost += (kept + gone) * depth(merged) - (kept * depth(a) + gone * depth(b));
            positions[place(survivor)] = merged;
        }
    }
    lost
}
