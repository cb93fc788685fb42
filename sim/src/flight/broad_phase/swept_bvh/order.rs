//! Sorting the bodies in memory so that each run of 8, 64, 512 and so on lies close together.

use super::boxes::FANOUT;
use crate::machine::BODIES_PER_TASK;
use crate::math::{Vector, greater, lesser};
use crate::world::World;

/// Bodies sampled to find the longest side of a set.
const SAMPLES: usize = 32;

struct Member<const D: usize> {
    position: Vector<D>,
    row: usize,
}

/// Reclaims empty slots too. Returns a point among the bodies.
pub(super) fn arrange<const D: usize>(world: &mut World<D>) -> Vector<D> {
    world.bodies.drop_removed_rows();
    let member = |(row, &slot)| Member {
        position: world.motion_at(slot as usize, world.time).position,
        row,
    };
    let mut members: Vec<_> = world.bodies.rows().iter().enumerate().map(member).collect();
    split(&mut members);
    let mut destinations = vec![0; members.len()];
    for (destination, member) in members.iter().enumerate() {
        destinations[member.row] = destination as u32;
    }
    let center = members.get(members.len() / 3).map_or(Vector::ZERO, |member| member.position);
    drop(members);
    // `arrange_by` asks for the keys in row order.
    let mut destinations = destinations.into_iter();
    world.bodies.arrange_by(|_, _| destinations.next());
    center
}

/// Splits recursively across the longest side, with a power of two of the members in the first
/// part.
fn split<const D: usize>(members: &mut [Member<D>]) {
    let count = members.len();
    if count <= FANOUT {
        return;
    }
    let (mut low, mut high) = (members[0].position, members[0].position);
    for member in members.iter().step_by(count.div_ceil(SAMPLES)) {
        low = Vector::from_fn(|axis| lesser(low[axis], member.position[axis]));
        high = Vector::from_fn(|axis| greater(high[axis], member.position[axis]));
    }
    let sides = high - low;
    let axis = (1..D).fold(0, |best, axis| if sides[axis] > sides[best] { axis } else { best });
    let middle = count.next_power_of_two() / 2;
    members.select_nth_unstable_by(middle, |a, b| a.position[axis].total_cmp(&b.position[axis]));
    let (before, after) = members.split_at_mut(middle);
    if count > BODIES_PER_TASK {
        rayon::join(|| split(before), || split(after));
    } else {
        split(before);
        split(after);
    }
}
