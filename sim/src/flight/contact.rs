//! Acting on a contact that an integrator has found on a curved path: its response and its report.

use reprise_formats::scenario::{CollisionMode, Wall};
use reprise_formats::snapshot::{Happening, RemovalCause};

use super::obstacles::way_out_of_wall;
use super::respond::WallHit;
use super::rest::RestRules;
use super::wall_bounce::{self, Material, Spot};
use super::{mesh_walls, respawn, respond, surprises};
use crate::error::Error;
use crate::event_sink::EventSink;
use crate::forces::StepContext;
use crate::geometry::Feature;
use crate::math::Vector;
use crate::setup::Finder;
use crate::warning::Concern;
use crate::world::{Flags, Surface, World};

/// What a body touches. Of simultaneous contacts, the least comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Partner {
    /// The body in this later row.
    Body(usize),
    /// A sphere counts as axis 0.
    Wall { axis: usize },
    /// A part of a `[[wall]]`, by the number of its face.
    Face(Feature, usize),
    /// By its place in [`World::absorbers`].
    Absorber(usize),
}

/// Acts on a contact of the body in `row`. All bodies are stored as of now.
pub(crate) fn resolve_contact<const D: usize>(
    world: &mut World<D>,
    row: usize,
    partner: Partner,
    sink: &mut EventSink,
) -> Result<(), Error> {
    let slot = world.bodies.rows()[row] as usize;
    match partner {
        Partner::Body(other) => meet(world, [slot, world.bodies.rows()[other] as usize], sink)?,
        Partner::Wall { axis } if world.boundary.walls[axis] == Wall::Remove => {
            remove(world, slot, RemovalCause::Wall, &|_, _, _| None, sink);
        }
        Partner::Wall { axis } => match way_out_of_wall(world, slot) {
            Some((_, way_out)) if world.has_mergers() => respond::shift(world, slot, way_out),
            _ => {
                // Curved paths have no resting state, so the body hops at the rest speed.
                world.bodies.properties[slot].flags.set(Flags::STRUCK, true);
                bounce_off_wall(world, slot, axis, world.rest_speed(), sink)?;
                apply_bounce_limit(world, slot, sink);
            }
        },
        Partner::Face(feature, face) => {
            world.bodies.properties[slot].flags.set(Flags::STRUCK, true);
            bounce_off_face(world, slot, (face, feature), world.rest_speed(), sink)?;
            apply_bounce_limit(world, slot, sink);
        }
        Partner::Absorber(number) => {
            let cause = world.absorbers().nth(number).map(|absorber| absorber.cause);
            cause.map(|cause| remove(world, slot, cause, &|_, _, _| None, sink));
        }
    }
    world.bodies.drop_removed_rows();
    Ok(())
}

fn meet<const D: usize>(
    world: &mut World<D>,
    slots: [usize; 2],
    sink: &mut EventSink,
) -> Result<(), Error> {
    let Some(collisions) = world.rules.collisions else { return Ok(()) };
    let [first, second] = slots.map(|slot| world.bodies.motion[slot].position);
    if collisions.mode == CollisionMode::Merge {
        let ([survivor, _], happening) =
            respond::merge(world, slots, second - first, &StepContext::default());
        fit_merged(world, survivor)?;
        sink.emit(world, happening);
        return Ok(());
    }
    let rest = RestRules { speed: world.rest_speed(), check: &mut sink.checks.rest };
    let is_counted = respond::bounce(world, slots, second - first, collisions.restitution, rest);
    slots.iter().try_for_each(|&slot| world.check_finite(slot))?;
    if is_counted {
        let [a, b] = slots.map(|slot| world.bodies.properties[slot].id);
        sink.emit(world, Happening::Collision { a, b });
    }
    slots.iter().for_each(|&slot| apply_bounce_limit(world, slot, sink));
    Ok(())
}

/// Checks a body that has just merged, and moves it out of any `[[wall]]` that it has grown into.
pub(super) fn fit_merged<const D: usize>(world: &mut World<D>, slot: usize) -> Result<(), Error> {
    world.check_finite(slot)?;
    world.check_fits(slot)?;
    if world.walls.is_empty() || world.bodies.properties[slot].flags.is_pinned() {
        return Ok(());
    }
    let way = mesh_walls::way_out(world, slot).map_err(|wall| {
        let wall = world.rules.walls[wall].describe(wall);
        world.stop(slot, &format!("has grown by merging, and has no room beside {wall}"))
    })?;
    if way != Vector::ZERO {
        respond::shift(world, slot, way);
    }
    Ok(())
}

fn apply_bounce_limit<const D: usize>(world: &mut World<D>, slot: usize, sink: &mut EventSink) {
    if has_reached_bounce_limit(world, slot) {
        remove(world, slot, RemovalCause::BounceLimit, &|_, _, _| None, sink);
    }
}

#[inline(always)]
pub(super) fn has_reached_bounce_limit<const D: usize>(world: &World<D>, slot: usize) -> bool {
    let properties = &world.bodies.properties[slot];
    let limit = world.rules.collisions.and_then(|collisions| collisions.max_bounces);
    limit.is_some_and(|limit| properties.bounces >= limit)
        && !(properties.flags.is_pinned() || properties.flags.has(Flags::REMOVED))
}

#[inline]
pub(super) fn bounce_off_wall<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    axis: usize,
    rest_speed: f64,
    sink: &mut EventSink,
) -> Result<(), Error> {
    let rest = RestRules { speed: rest_speed, check: &mut sink.checks.rest };
    world.bring_up_to_date(slot);
    let is_plain = world.growth.is_none()
        && world.boundary.temperature.is_none()
        && (world.walls.is_empty() || (world.boundary.friction == 0.0 && !world.is_sliding(slot)));
    let body = world.bodies.properties[slot].id;
    let hit = if is_plain {
        respond::bounce_off_wall(world, slot, axis, rest)
    } else {
        let (outward, surface) = respond::side_at(world, slot, axis);
        let spot = Spot { surface, normal: -outward, is_flat: world.boundary.sphere.is_none() };
        bounce_at(world, slot, spot, rest_speed, sink)
    };
    world.check_finite(slot)?;
    if hit.is_counted {
        sink.emit(world, Happening::Wall { body });
    }
    if hit.is_wedged && !sink.checks.has_reported(Concern::Wedged) {
        sink.warn(surprises::wedged(world, body, axis));
    }
    if hit.rests {
        sink.emit(world, Happening::Rest { body });
    }
    Ok(())
}

pub(super) fn bounce_off_face<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    (face, feature): (usize, Feature),
    rest_speed: f64,
    sink: &mut EventSink,
) -> Result<(), Error> {
    let face = &world.walls.faces()[face];
    let (normal, wall) = (mesh_walls::normal(world, slot, face, feature), face.wall);
    let spot =
        Spot { surface: Surface::of_wall(wall), normal, is_flat: feature == Feature::INTERIOR };
    world.bring_up_to_date(slot);
    let hit = bounce_at(world, slot, spot, rest_speed, sink);
    world.check_finite(slot)?;
    let body = world.bodies.properties[slot].id;
    if hit.is_counted {
        sink.emit(world, Happening::MeshWall { body, wall });
    }
    if hit.rests {
        sink.emit(world, Happening::Rest { body });
    }
    Ok(())
}

#[inline(never)]
fn bounce_at<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    spot: Spot<D>,
    rest_speed: f64,
    sink: &mut EventSink,
) -> WallHit {
    let Material { restitution, friction, temperature } = Material::of(world, spot.surface);
    if temperature.is_some()
        && (restitution, friction) != (1.0, 0.0)
        && !sink.checks.has_reported(Concern::ThermalWall)
    {
        sink.warn(surprises::thermal_wall(world, spot.surface));
    }
    wall_bounce::bounce(
        world,
        slot,
        spot,
        RestRules { speed: rest_speed, check: &mut sink.checks.rest },
    )
}

/// Removes a body. If it respawns, returns the slot of the new one.
pub(super) fn remove<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    cause: RemovalCause,
    bodies_at: Finder<D>,
    sink: &mut EventSink,
) -> Option<usize> {
    let body = world.bodies.properties[slot].id;
    // Reported first, so that the observer's state still holds the body.
    sink.emit(world, Happening::Remove { body, cause });
    if cause == RemovalCause::Wall
        && let Some(warning) = surprises::heaviest_removed(world, slot)
    {
        sink.warn(warning);
    }
    let mut new = respond::remove(world, slot, cause)?;
    if let Err(reason) = respawn::place(world, &mut new, bodies_at) {
        sink.warn(surprises::no_respawn(world, body, reason));
        return None;
    }
    let slot = respond::respawn(world, new);
    sink.emit(world, Happening::Spawn { body: world.bodies.properties[slot].id });
    Some(slot)
}
