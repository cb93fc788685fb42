//! Where a removed body comes back.

use reprise_formats::scenario::{Physics, Rules, Wall};

use crate::forces::external::add_attraction;
use crate::math::{Vector, greater};
use crate::setup::{Ball, Census, Finder, FreeSpace, Placement};
use crate::world::{NewBody, World};

/// A body that is removed within this share of the scene from its spot would respawn without end.
const LEAST_FALL: f64 = 1e-6;

const ENDLESS: &str = "it would start inside or against what removes it, and be pulled in at once";

/// Moves a body from its respawn point to the nearest free spot, or says why it cannot come back.
pub(super) fn place<const D: usize>(
    world: &World<D>,
    body: &mut NewBody<D>,
    bodies_at: Finder<D>,
) -> Result<(), &'static str> {
    let mut placement = Placement { bodies_at, census: &mut Census::default() };
    let is_checked = world.physics.checks_respawn_spots();
    let is_placed =
        placement.move_to_free_spot(world, body) && (!is_checked || avoid_masses(world, body));
    if !is_placed {
        return Err("there is no free spot");
    }
    let ball = Ball { position: body.position, radius: body.radius, is_fixed: false };
    if is_checked && is_removed_at_once(world, ball) { Err(ENDLESS) } else { Ok(()) }
}

/// Refuses rules under which a species would respawn without end.
pub(crate) fn check_respawn_points<const D: usize>(
    rules: &Rules,
    physics: Physics,
) -> Result<(), String> {
    if !physics.checks_respawn_spots()
        || rules.species.iter().all(|species| species.respawn.is_none())
    {
        return Ok(());
    }
    let empty = World::<D>::new(rules.clone());
    let space = FreeSpace::empty(&empty, false);
    for species in &rules.species {
        let Some(point) = species.respawn else { continue };
        let radius = species.radius.unwrap_or(0.0);
        let ball = Ball { position: Vector::from_slice(&point), radius, is_fixed: false };
        if space.nearest_free(ball).is_some_and(|spot| is_removed_at_once(&empty, ball.at(spot))) {
            let name = &species.name;
            return Err(format!(
                "a body of species {name:?} cannot respawn: {ENDLESS}; move its respawn"
            ));
        }
    }
    Ok(())
}

/// Without softening, even points need room between them. Returns false if there is none.
fn avoid_masses<const D: usize>(world: &World<D>, body: &mut NewBody<D>) -> bool {
    if !world.rules.gravity.is_some_and(|gravity| gravity.softening == 0.0) {
        return true;
    }
    let room = greater(world.point_size(), LEAST_FALL * scene_size(world));
    let is_crowded = world.bodies.rows().iter().map(|&slot| slot as usize).any(|slot| {
        body.mass + world.bodies.properties[slot].mass > 0.0
            && (Ball::of(world, slot).position - body.position).norm() < room
    });
    if !is_crowded {
        return true;
    }
    let ball =
        Ball { position: body.position, radius: greater(body.radius, room), is_fixed: false };
    let spot = FreeSpace::holding(world, true, |_| true).nearest_free(ball);
    spot.map(|spot| body.position = spot).is_some()
}

/// Whether the field and the attractors pull a ball at rest straight into something that removes it.
fn is_removed_at_once<const D: usize>(world: &World<D>, ball: Ball<D>) -> bool {
    let mut pull = world.field;
    add_attraction(world, ball.position, &mut pull);
    let fall = pull * (LEAST_FALL * (scene_size(world) + ball.radius) / pull.norm());
    let mut space = FreeSpace::empty(world, false).without_walls();
    let walls = space.boundary.walls.iter_mut();
    walls.filter(|wall| **wall == Wall::Reflect).for_each(|wall| *wall = Wall::Open);
    fall.is_finite() && !space.is_free(ball.at(ball.position + fall))
}

/// The size of the largest thing that can remove a body.
fn scene_size<const D: usize>(world: &World<D>) -> f64 {
    let boundary = (world.boundary.high - world.boundary.low).norm();
    world.absorbers().map(|absorber| absorber.radius).fold(boundary, greater)
}
