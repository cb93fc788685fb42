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
/// the corrector, and one that is kicked again has it undone. So a change of groups leaves
/// none of the error that the corrector takes out.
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
    let members = affected.iter().zip(before).map(|(&index, before)| Member {
        index,
        before,
        after: group_of(orbits, index),
    });
    let members: Vec<_> = members.collect();
    let sources = &members[..affected.partition_point(|&index| orbits.is_source(index))];
    let pairs = |is_changed: fn(&Member, &Member) -> bool| -> Vec<[usize; 2]> {
        let of_body = |&body: &Member| {
            sources
                .iter()
                .filter(move |it| is_changed(&body, it))
                .map(move |it| [body.index, it.index])
        };
        members.iter().flat_map(of_body).collect()
    };
    let joining = pairs(|a, b| a.before != b.before && a.after == b.after);
    let parting = pairs(|a, b| a.before == b.before && a.after != b.after);
    correct(orbits, &joining, -1.0, dt, 1);
    // Parting must be the inverse of joining, or each encounter adds to a drift. So its terms are
    // taken at the state that it leads to, which one more pass finds.
    correct(orbits, &parting, 1.0, dt, 2);
}

#[derive(Clone, Copy)]
struct Member {
    index: usize,
    /// Its groups.
    before: f64,
    after: f64,
}

/// Adds `sign` times the perturbation of each pair's body by its source, and takes as much of the
/// corrector away. The pairs are sorted.
fn correct<const D: usize>(
    orbits: &mut Orbits<D>,
    pairs: &[[usize; 2]],
    sign: f64,
    dt: f64,
    passes: usize,
) {
    let by_body = || pairs.chunk_by(|a, b| a[0] == b[0]);
    let starts: Vec<_> = by_body().map(|pairs| orbits.get(pairs[0][0])).collect();
    for _ in 0..passes {
        let corrected = by_body().zip(&starts).map(|(pairs, start)| {
            let (index, [mut perturbation, mut rate]) = (pairs[0][0], [Vector::ZERO; 2]);
            for &[_, source] in pairs {
                let terms = of_pair(orbits, &orbits.get(index), source);
                perturbation += terms[0] * sign;
                rate += terms[1] * sign;
            }
            let orbit = Orbit {
                position: start.position - perturbation * corrector(dt),
                velocity: start.velocity + rate * corrector(dt),
                perturbation: start.perturbation + perturbation,
                ..*start
            };
            (index, orbit)
        });
        corrected
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|(index, orbit)| orbits.set_motion(index, orbit));
    }
}
