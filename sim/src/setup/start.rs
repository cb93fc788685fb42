//! The checks on bodies whose positions the scenario gives.

use super::ball::Ball;
use super::free_space::{FreeSpace, largest_first};
use crate::world::{CLOSE_PACKING, SLOW_DEPTH, World};

/// Slow bodies collide a little inside the contact distance, so a state from a run may overlap.
pub(crate) const DEEPEST_CONTACT: f64 = SLOW_DEPTH * (1.0 - 1e-9);

/// Refuses bodies that are outside the boundary or in a wall, or that bounce and overlap, and
/// returns the space that they leave free. Bodies that have no position yet are skipped.
pub(super) fn check<const D: usize>(world: &World<D>) -> Result<FreeSpace<D>, String> {
    let describe = |slot: usize| world.describe(world.bodies.properties[slot].id);
    let motion = &world.bodies.motion;
    let mut space = FreeSpace::empty(world, world.rules.has_bounces());
    let placed = (0..motion.len()).filter(|&slot| motion[slot].position.is_finite());
    for slot in largest_first(world, placed).into_iter().map(|slot| slot as usize) {
        let ball = Ball::of(world, slot);
        // A merger can leave a body bulging through a wall.
        let allowed_overlap = if world.has_mergers() { 1.0 } else { 1.0 - DEEPEST_CONTACT };
        if !space.is_inside(ball, allowed_overlap * ball.radius) {
            return Err(format!(
                "{} starts outside the walls: it is at {:?} with radius {:?}",
                describe(slot),
                ball.position.0,
                ball.radius
            ));
        }
        if let Some(wall) = space.wall_at(ball, DEEPEST_CONTACT) {
            let remedy = if ball.radius > 0.0 { "at least its radius away" } else { "to one side" };
            return Err(format!(
                "{} starts in {}: it is at {:?} with radius {:?}; move it {remedy}",
                describe(slot),
                world.rules.walls[wall].describe(wall),
                ball.position.0,
                ball.radius
            ));
        }
        if let Some(other) = space.overlapping(ball, DEEPEST_CONTACT) {
            return Err(format!(
                "{} and {} start overlapped: their centres are {:?} apart, and their radii add up \
                 to {:?}",
                describe(other.min(slot)),
                describe(other.max(slot)),
                world.boundary.shortest(motion[other].position - ball.position).norm(),
                motion[other].radius + ball.radius
            ));
        }
        space.occupy(ball, slot);
    }
    Ok(space)
}

/// Starts the growth, unless its target is behind it or beyond any packing of the bodies.
pub(super) fn start_growth<const D: usize>(world: &mut World<D>) -> Result<(), String> {
    let Some(growth) = world.rules.growth.filter(|growth| growth.rate > 0.0) else { return Ok(()) };
    if world.bodies.len() > 0 && world.largest_radius() == 0.0 {
        return Err("[growth] multiplies the radii, and all are 0; give the bodies a radius".into());
    }
    if let Some((target, packing)) = growth.until_packing.zip(world.packing()) {
        let (largest, most) = (world.largest_radius(), CLOSE_PACKING[D - 2]);
        let are_equal = largest > 0.0 && world.bodies.iter().all(|(it, _)| it.radius == largest);
        if target < packing * (1.0 - 1e-9) {
            return Err(format!(
                "growth.until_packing is {target}, but the bodies fill {packing:.4} already"
            ));
        } else if are_equal
            && world.bodies.len() > 1
            && target > most
            && growth.until_pressure.is_none()
        {
            return Err(format!(
                "growth.until_packing is {target}, but equal bodies fill at most {most}"
            ));
        }
    }
    world.grow_at(growth.rate);
    Ok(())
}
