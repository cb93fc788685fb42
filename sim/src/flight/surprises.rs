//! Warnings for events that follow the rules, but are unlikely to be what a scenario meant.

use reprise_formats::snapshot::{AXES, BodyId};

use crate::warning::{Concern, Warning};
use crate::world::{Surface, World};

/// The heaviest body holds a system together if it has this share of the mass.
const DOMINANT_SHARE: f64 = 0.1;

pub(super) fn wedged<const D: usize>(world: &World<D>, body: BodyId, axis: usize) -> Warning {
    let reason = format!(
        "{} is wedged between the walls along {}, which take all its energy of that motion; make \
         the boundary wider than the body",
        world.describe(body),
        AXES[axis],
    );
    Warning::suspect(Concern::Wedged, world.time, [body], reason)
}

pub(super) fn thermal_wall<const D: usize>(world: &World<D>, surface: Surface) -> Warning {
    let wall = surface.wall().map(|number| world.rules.walls[number].describe(number));
    let reason = format!(
        "{} has a temperature, which alone decides how bodies leave it, so its restitution and \
         friction have no effect; take one or the other away",
        wall.as_deref().unwrap_or("the boundary")
    );
    Warning::suspect(Concern::ThermalWall, world.time, [], reason)
}

/// Call before a wall removes the body in `slot`.
pub(super) fn heaviest_removed<const D: usize>(world: &World<D>, slot: usize) -> Option<Warning> {
    let body = world.bodies.properties[slot];
    let mut total = body.mass;
    world.rules.gravity.filter(|_| body.mass > 0.0)?;
    for (_, other) in world.bodies.iter().filter(|(_, other)| other.id != body.id) {
        total += Some(other.mass).filter(|&mass| mass < body.mass)?;
    }
    (body.mass >= DOMINANT_SHARE * total).then(|| {
        let reason = format!(
            "the wall removes {}, the heaviest of all; if the whole system has drifted there, \
             gravity.center = true keeps it in place",
            world.describe(body.id)
        );
        Warning::suspect(Concern::HeaviestRemoved, world.time, [body.id], reason)
    })
}

pub(super) fn no_respawn<const D: usize>(world: &World<D>, body: BodyId, cause: &str) -> Warning {
    let reason =
        format!("{} does not respawn: {cause}; move its species' respawn", world.describe(body));
    Warning::suspect(Concern::NoRespawn, world.time, [body], reason)
}
