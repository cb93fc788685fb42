//! The groups in which bodies take a step together, and the change from one step's to the next's.

use super::encounters::Encounters;
use super::orbits::{NO_GROUP, Orbit, Orbits};
use super::perturbation::{corrector, of_pair};
use crate::math::{LANES, Vector};
use crate::world::World;

/// Bodies that encounters connect, by index, ascending. So those with mass come first.
pub(super) type Group = Vec<usize>;

/// The groups of all bodies in an encounter. One that is only near an obstacle is alone in its.
pub(super) fn connect<const D: usize>(orbits: &Orbits<D>, encounters: &Encounters) -> Vec<Group> {
    // A tracer that is too fast for any kick goes with all masses.
    let with_all = encounters.too_fast.iter().map(|&index| [0, index]);
    let masses = (1..orbits.sources).filter(|_| !encounters.too_fast.is_empty());
    let pairs =
        encounters.pairs.iter().copied().chain(with_all).chain(masses.map(|index| [0, index]));
    let mut members: Vec<usize> =
        pairs.clone().flatten().chain(encounters.near_obstacles.iter().copied()).collect();
    members.sort_unstable();
    members.dedup();

    // Union-find, in which a root is the first of its group.
    let mut parents: Vec<usize> = (0..members.len()).collect();
    for pair in pairs {
        let [a, b] =
            pair.map(|index| root(&mut parents, members.partition_point(|&other| other < index)));
        parents[a.max(b)] = a.min(b);
    }
    let (mut groups, mut numbers) = (Vec::<Group>::new(), vec![0; members.len()]);
    for (place, &index) in members.iter().enumerate() {
        let root = root(&mut parents, place);
        if root == place {
            numbers[place] = groups.len();
            groups.push(Vec::new());
        }
        groups[numbers[root]].push(index);
    }
    groups
}

fn root(parents: &mut [usize], mut place: usize) -> usize {
    while parents[place] != place {
        parents[place] = parents[parents[place]];
        place = parents[place];
    }
    place
}

/// The group of a body that is with no other.
pub(super) fn own_group<const D: usize>(world: &World<D>, slot: usize) -> f64 {
    let properties = &world.bodies.properties[slot];
    if properties.mass > 0.0 { f64::from(properties.id.0) } else { NO_GROUP }
}

/// Puts the bodies of `grouped` back on their own, and then those of `groups` together.
pub(super) fn assign<const D: usize>(
    world: &World<D>,
    orbits: &mut Orbits<D>,
    grouped: &[usize],
    groups: &[Group],
) {
    let mut set = |index: usize, like: usize| {
        let group = own_group(world, orbits.get(like).slot);
        orbits.blocks[index / LANES].group.0[index % LANES] = group;
    };
    grouped.iter().for_each(|&index| set(index, index));
    groups.iter().for_each(|group| group.iter().for_each(|&index| set(index, group[0])));
}

/// Like [`assign`], for a map that is under way. A pair that is no longer kicked gets its part of
/// the corrector, and one that is kicked again has it undone. So a change of groups leaves an error
/// of the fourth order in the step, not the second.
pub(super) fn switch<const D: usize>(
    world: &World<D>,
    orbits: &mut Orbits<D>,
    grouped: &[usize],
    groups: &[Group],
    dt: f64,
) {
    let mut affected: Vec<usize> = grouped.iter().chain(groups.iter().flatten()).copied().collect();
    affected.sort_unstable();
    affected.dedup();
    let group_of =
        |orbits: &Orbits<D>, index: usize| orbits.blocks[index / LANES].group.0[index % LANES];
    let before: Vec<f64> = affected.iter().map(|&index| group_of(orbits, index)).collect();
    assign(world, orbits, grouped, groups);
    let bodies = affected
        .iter()
        .zip(before)
        .map(|(&index, before)| (index, before, group_of(orbits, index)));
    let bodies: Vec<_> = bodies.collect();
    let sources = &bodies[..affected.partition_point(|&index| orbits.is_source(index))];

    let mut changed = Vec::new();
    for &(index, before, after) in &bodies {
        let (orbit, mut gains) = (orbits.get(index), None);
        for &(source, ..) in sources.iter().filter(|it| (it.1 == before) != (it.2 == after)) {
            let sign = if group_of(orbits, source) == after { -1.0 } else { 1.0 };
            let [perturbation, rate] = of_pair(orbits, &orbit, source);
            let [sum, rate_sum] = gains.get_or_insert([Vector::ZERO; 2]);
            *sum += perturbation * sign;
            *rate_sum += rate * sign;
        }
        changed.extend(gains.map(|[perturbation, rate]| {
            let orbit = Orbit {
                position: orbit.position - perturbation * corrector(dt),
                velocity: orbit.velocity + rate * corrector(dt),
                perturbation: orbit.perturbation + perturbation,
                ..orbit
            };
            (index, orbit)
        }));
    }
    changed.into_iter().for_each(|(index, orbit)| orbits.set_motion(index, orbit));
}
