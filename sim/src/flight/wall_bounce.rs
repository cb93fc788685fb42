//! A bounce off any wall: one at a slope, a thermal one, or one that a sliding or growing body meets.
//! [`respond::bounce_off_wall`] is the plain case of the boundary.

use super::respond::{self, WallHit};
use super::rest::{RestRules, Touch};
use super::{mesh_walls, slide};
use crate::geometry::{PARALLEL, Sphere};
use crate::math::{Key, Purpose, Random, Vector, greater};
use crate::world::{Flags, Support, Surface, World};

/// Where a body that is up to date touches a wall.
#[derive(Clone, Copy)]
pub(super) struct Spot<const D: usize> {
    pub surface: Surface,
    /// It points at the body.
    pub normal: Vector<D>,
    /// Whether a body can lie there: not on an edge, a corner or a round wall, or on a curved path.
    pub is_flat: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Material {
    pub restitution: f64,
    pub friction: f64,
    pub temperature: Option<f64>,
}

impl Material {
    pub fn of<const D: usize>(world: &World<D>, surface: Surface) -> Self {
        match surface.wall().map(|number| &world.rules.walls[number]) {
            Some(wall) => Self {
                restitution: wall.restitution,
                friction: wall.friction,
                temperature: wall.temperature,
            },
            None => Self {
                restitution: world.boundary.restitution,
                friction: world.boundary.friction,
                temperature: world.boundary.temperature,
            },
        }
    }
}

pub(super) fn bounce<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    spot: Spot<D>,
    rest: RestRules,
) -> WallHit {
    let (before, mass) = (world.bodies.motion[slot], world.bodies.properties[slot].mass);
    // The body's own surface moves too.
    let growth = before.radius * world.growth_rate();
    let approach = growth - before.velocity.dot(spot.normal);
    let hit = match Material::of(world, spot.surface) {
        Material { temperature: Some(temperature), .. } => {
            let velocity =
                thermal_velocity(world, slot, spot.normal, temperature) + spot.normal * growth;
            set_velocity(world, slot, velocity);
            world.bodies.properties[slot].flags.set(Flags::RESTING, false);
            WallHit { is_counted: true, rests: false, is_wedged: false }
        }
        material => rebound(world, slot, (spot, material), [approach, growth], rest),
    };
    let impulse = mass * (world.bodies.motion[slot].velocity - before.velocity).dot(spot.normal);
    world.note_impulse(spot.surface, impulse);
    let radius = before.radius * world.swelling(world.time);
    world.growth.iter_mut().for_each(|growth| growth.window.virial -= impulse * radius);
    let properties = &mut world.bodies.properties[slot];
    properties.bounces += u64::from(hit.is_counted);
    properties.flags.set(Flags::STRUCK, false);
    hit
}

/// That of a body which comes through the wall from a gas at this temperature. Fast ones come more
/// often, so the normal speed has Rayleigh's distribution.
fn thermal_velocity<const D: usize>(
    world: &World<D>,
    slot: usize,
    normal: Vector<D>,
    temperature: f64,
) -> Vector<D> {
    let body = world.bodies.properties[slot];
    let key = Key::Body { seed: world.seed, id: body.id.0, count: body.bounces };
    let mut random = Random::new(key, Purpose::ThermalWall);
    let (any, outward) = (random.normal(), random.rayleigh(std::f64::consts::SQRT_2));
    (any + normal * (outward - any.dot(normal))) * (temperature / body.mass).sqrt()
}

fn set_velocity<const D: usize>(world: &mut World<D>, slot: usize, velocity: Vector<D>) {
    let before = std::mem::replace(&mut world.bodies.motion[slot].velocity, velocity);
    let lost = before.norm_squared() - velocity.norm_squared();
    world.ledger.dissipated += 0.5 * world.bodies.properties[slot].mass * lost;
}

fn rebound<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    (Spot { surface, normal, is_flat }, material): (Spot<D>, Material),
    [approach, growth]: [f64; 2],
    rest: RestRules,
) -> WallHit {
    let curve = world.boundary.sphere.filter(|_| surface.wall().is_none());
    let rule = rest.rule(world, Touch { slots: [slot; 2], normal: -normal, approach, curve });
    let (motion, stepped) = (world.bodies.motion[slot], world.bodies.history(slot).acceleration);
    let leaving_at = |speed: f64, friction: f64| {
        let along = motion.velocity - normal * motion.velocity.dot(normal);
        let kept = respond::kept_by_friction(along.norm(), friction, approach + speed);
        along * kept + normal * (speed + growth)
    };
    // The planes that it lay on, and that it neither leaves nor hits faster than this.
    let supports = world.supports(slot);
    let kept_within = |speed: f64, velocity: Vector<D>| -> Vec<Support<D>> {
        let speed = greater(speed, 4.0 * PARALLEL * velocity.abs_sum());
        supports.iter().copied().filter(|it| it.normal.dot(velocity).abs() <= speed).collect()
    };
    let is_counted = approach > 0.0 && approach >= rule.least_counted;
    if is_flat
        && world.field != Vector::ZERO
        && world.growth.is_none()
        && material.restitution * approach <= rule.speed
        && !world.bodies.properties[slot].flags.has(Flags::STRUCK)
    {
        let (velocity, ledger) = (leaving_at(0.0, material.friction), world.ledger);
        let new = Support { surface, normal, height: motion.radius, load: 0.0 };
        set_velocity(world, slot, velocity);
        if slide::settle(world, slot, (&kept_within(rule.speed, velocity), Some(new)), stepped) {
            return WallHit { is_counted, rests: true, is_wedged: false };
        }
        (world.bodies.motion[slot], world.ledger) = (motion, ledger);
    }
    let ball =
        Sphere { velocity: motion.velocity, ..world.walls.ball(motion.position, motion.radius) };
    let least = greater(rule.speed, surface.wall().map_or(0.0, |_| ball.least_rebound()));
    // Friction would keep the rest speed from lifting a body out of a wedge, in bounces without end.
    let is_freed = material.friction > 0.0
        && least > material.restitution * approach
        && mesh_walls::is_wedged(world, slot, normal);
    let friction = if is_freed { 0.0 } else { material.friction };
    let velocity = leaving_at(greater(material.restitution * approach, least), friction);
    set_velocity(world, slot, velocity);
    if !supports.is_empty() {
        slide::settle(world, slot, (&kept_within(0.0, velocity), None), stepped);
    }
    WallHit { is_counted, rests: false, is_wedged: false }
}
