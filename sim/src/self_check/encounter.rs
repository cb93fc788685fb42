//! Whether a fixed step is too long for an encounter, also of a test particle, which no energy shows.
//!
//! A test of every pair would cost as much as the forces. So every few steps the body whose
//! acceleration changed most in one step is found, and only its pairs are tested.

use reprise_formats::export::report::PercentG;
use reprise_formats::scenario::Friction;
use reprise_formats::snapshot::BodyId;

use crate::forces::Forces;
use crate::math::{Vector, greater};
use crate::warning::{Concern, Warning};
use crate::world::World;

/// Steps left out after a comparison that found little. An encounter shows for longer than this.
const IDLE_STEPS: u32 = 3;

/// The relative change of an acceleration in one step from which a body's pairs are tested, and
/// that from which no step is left out.
const TESTED_CHANGE: f64 = 0.1;
const FOLLOWED_CHANGE: f64 = 0.3;

/// The closest approach is sought this many steps before and after the present.
const SEARCHED_STEPS: f64 = 3.0;

/// A step is too long if it is over this share of an encounter's time.
const LONGEST_STEP: f64 = 0.5;

/// An encounter matters if it turns the relative velocity by more than this many radians.
const LEAST_DEFLECTION: f64 = 0.01;

/// The step to advise, as a share of the time that the periapsis takes.
const ADVISED_STEP: f64 = 0.02;

/// No step is advised for a periapsis that takes less than this share of the present one.
const HEAD_ON: f64 = 1e-6;

#[derive(Clone, Copy, Default)]
pub(crate) struct EncounterCheck {
    idle_steps: u32,
}

/// What a body passes, as seen from that body.
struct Partner<const D: usize> {
    /// A body, or else the number of an attractor.
    name: Result<BodyId, usize>,
    position: Vector<D>,
    velocity: Vector<D>,
    /// The relative acceleration at a distance of 1.
    strength: f64,
    softening: f64,
    /// The distance at which flight takes over, and is exact.
    contact: f64,
}

impl EncounterCheck {
    /// Call before each step, once the forces are computed.
    #[inline]
    pub fn before_step<const D: usize>(
        &mut self,
        world: &World<D>,
        forces: &mut Forces<D>,
        dt: f64,
    ) -> Option<Warning> {
        let change = forces.largest_change.take();
        let exceeds = |limit: f64| change.filter(|it| it.relative_squared > limit * limit);
        let is_calm = change.is_some() && exceeds(FOLLOWED_CHANGE).is_none();
        self.idle_steps = if is_calm { IDLE_STEPS } else { self.idle_steps.saturating_sub(1) };
        let warning = exceeds(TESTED_CHANGE).and_then(|it| test_pairs(world, it.row, dt));
        forces.finds_change = self.idle_steps == 0 && warning.is_none();
        warning
    }
}

#[inline(never)]
fn test_pairs<const D: usize>(world: &World<D>, row: usize, dt: f64) -> Option<Warning> {
    let id = world.bodies.row(row).1.id;
    let (time, partner) = partners(world, row)
        .filter(|partner| partner.is_unresolved(dt))
        .map(|partner| (partner.periapsis_time(), partner.name))
        .min_by(|a, b| a.0.total_cmp(&b.0))?;
    let mut bodies: Vec<BodyId> = [id].into_iter().chain(partner).collect();
    bodies.sort_unstable();
    let attractor = partner.err().map(|number| format!(" and attractor.{number}"));
    let smoothing =
        if attractor.is_some() { "a larger radius for the attractor" } else { "gravity.softening" };
    let rules = &world.rules;
    let fits_adaptive = rules.friction == Friction::default() && !world.boundary.is_periodic();
    let adaptive = if fits_adaptive { ", the integrator \"hybrid\" or \"adaptive\"," } else { "" };
    let attractor = attractor.unwrap_or_default();
    let remedy = if time > HEAD_ON * dt {
        format!("use a run.dt under {:.0e}{adaptive} or {smoothing}", ADVISED_STEP * time)
    } else {
        format!("they meet head on, which needs {smoothing}")
    };
    let reason = format!(
        "the step of {} is too long for the encounter of {}{attractor}, so what follows is wrong; \
         {remedy}",
        PercentG(dt),
        world.describe_all(&bodies),
    );
    Some(Warning::suspect(Concern::LongStep, world.time, bodies, reason))
}

fn partners<const D: usize>(world: &World<D>, row: usize) -> impl Iterator<Item = Partner<D>> {
    let (own, properties) = world.bodies.row(row);
    let has_contacts = world.rules.collisions.is_some();
    let bodies = world.rules.gravity.into_iter().flat_map(move |gravity| {
        let others = world.bodies.iter();
        let sources = others.filter(|(_, other)| other.mass > 0.0 && other.id != properties.id);
        sources.map(move |(motion, other)| {
            let own_pull = if other.flags.is_immovable() { 0.0 } else { properties.mass };
            Partner {
                name: Ok(other.id),
                position: motion.position - own.position,
                velocity: motion.velocity - own.velocity,
                strength: gravity.g * (other.mass + own_pull),
                softening: gravity.softening,
                contact: if has_contacts { own.radius + motion.radius } else { 0.0 },
            }
        })
    });
    let attractors = world.rules.attractors.iter().enumerate().filter_map(|(number, site)| {
        let position = world.boundary.shortest(Vector::from_slice(&site.position) - own.position);
        (position.norm() < site.reach).then(|| Partner {
            name: Err(number),
            position,
            velocity: -own.velocity,
            strength: site.strength.abs(),
            softening: 0.0,
            contact: if site.radius > 0.0 { site.radius + own.radius } else { 0.0 },
        })
    });
    bodies.chain(attractors).filter(|_| !properties.flags.is_immovable())
}

impl<const D: usize> Partner<D> {
    /// Whether the pair passes within a few steps, and faster than a step of `dt` can follow.
    #[inline(always)]
    fn is_unresolved(&self, dt: f64) -> bool {
        let speed_squared = self.velocity.norm_squared();
        let reach = SEARCHED_STEPS * dt;
        let delay = -self.position.dot(self.velocity) / greater(speed_squared, f64::MIN_POSITIVE);
        let closest = (self.position + self.velocity * delay.clamp(-reach, reach)).norm_squared();
        let distance = (closest + self.softening * self.softening).sqrt();
        2.0 * self.strength > LEAST_DEFLECTION * distance * speed_squared
            && closest >= self.contact * self.contact
            && dt > LONGEST_STEP * self.passage_time(distance, speed_squared)
    }

    /// The flyby or the free-fall time, whichever is shorter.
    fn passage_time(&self, distance: f64, speed_squared: f64) -> f64 {
        distance / greater(speed_squared, self.strength / distance).sqrt()
    }

    /// The passage time at the periapsis of the pair's Kepler orbit, or where they touch.
    fn periapsis_time(&self) -> f64 {
        let (mu, speed_squared) = (self.strength, self.velocity.norm_squared());
        let softened = |distance: f64| libm::hypot(distance, self.softening);
        let energy = 0.5 * speed_squared - mu / softened(self.position.norm());
        let along = self.position.dot(self.velocity);
        let h_squared = greater(0.0, self.position.norm_squared() * speed_squared - along * along);
        let e = greater(0.0, 1.0 + 2.0 * energy * h_squared / (mu * mu)).sqrt();
        let distance = softened(greater(h_squared / (mu * (1.0 + e)), self.contact));
        greater(0.0, self.passage_time(distance, 2.0 * (energy + mu / distance)))
    }
}
