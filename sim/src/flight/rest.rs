//! The Rest rules for one contact. docs/physics.md defines them.

use crate::math::{Vector, greater, lesser};
use crate::self_check::{RaisedContact, RestCheck};
use crate::world::{ContactHistory, World, hop_speed};

/// Contacts slower than this many rest speeds are the jitter of a pile: neither logged nor counted.
const JITTER: f64 = 4.0;

/// Under a load, a contact is quick after less travel than this share of the radius. That is a hop
/// at [`JITTER`] times the hop speed.
const LOADED_TRAVEL: f64 = 0.25;

/// Without a load it takes this little, which the gaps of a dense gas stay far above.
const FREE_TRAVEL: f64 = 1e-6;

/// A collapse ends at this share of the speed with which it began.
const FINAL_SPEED: f64 = 1e-3;

/// Below this share of the hop speed, bodies under a load have not bounced but stayed in touch.
const IN_TOUCH: f64 = 1e-4;

#[derive(Clone, Copy)]
pub(super) struct RestRule {
    /// The least speed at which the contact parts.
    pub speed: f64,
    /// The least approach speed at which it is logged and counted.
    pub least_counted: f64,
}

impl RestRule {
    #[inline(always)]
    pub fn of_speed(speed: f64) -> Self {
        Self { speed, least_counted: JITTER * speed }
    }
}

/// Two bodies, or a body and a wall, that meet now.
#[derive(Clone, Copy)]
pub(super) struct Touch<const D: usize> {
    /// A wall is the same slot twice.
    pub slots: [usize; 2],
    /// From the first body to the second, or into the wall.
    pub normal: Vector<D>,
    pub approach: f64,
    /// The radius of a round wall.
    pub curve: Option<f64>,
}

pub(super) struct RestRules<'a> {
    /// [`World::rest_speed`].
    pub speed: f64,
    pub check: &'a mut RestCheck,
}

impl RestRules<'_> {
    #[inline(always)]
    pub fn rule<const D: usize>(self, world: &mut World<D>, touch: Touch<D>) -> RestRule {
        if self.speed == 0.0 {
            RestRule::of_speed(0.0)
        } else if world.rests_only_in_collapse() {
            in_collapse(world, touch, self.speed)
        } else {
            let is_slow = touch.approach < self.speed;
            self.check.count(is_slow.then(|| raised(world, touch, self.speed)).flatten());
            RestRule::of_speed(self.speed)
        }
    }
}

#[inline(never)]
fn in_collapse<const D: usize>(world: &mut World<D>, touch: Touch<D>, limit: f64) -> RestRule {
    let scale = Scale::record(world, touch);
    let hop = hop_speed(scale.load, scale.radius);
    let speed = scale.collapse_speed.map_or(0.0, |speed| greater(hop, FINAL_SPEED * speed));
    let speed = lesser(speed, limit);
    RestRule { speed, least_counted: greater(JITTER * speed, IN_TOUCH * hop) }
}

/// The contact, if parting at `speed` takes its bodies over half a radius apart.
#[inline(never)]
fn raised<const D: usize>(
    world: &mut World<D>,
    touch: Touch<D>,
    speed: f64,
) -> Option<RaisedContact> {
    let scale = Scale::record(world, touch);
    (speed * speed > scale.load * scale.radius).then(|| RaisedContact {
        time: world.time,
        bodies: touch.slots.map(|slot| world.bodies.properties[slot].id),
        approach: greater(0.0, touch.approach),
    })
}

/// What a contact's own rest speed follows from.
struct Scale {
    /// Of the smaller body.
    radius: f64,
    /// The acceleration that presses it together, or that one of its bodies passes on.
    load: f64,
    /// If a body is collapsing, the speed with which that began; of two, the greater.
    collapse_speed: Option<f64>,
}

impl Scale {
    /// Adds a contact to the histories of its movable bodies.
    #[inline(always)]
    fn record<const D: usize>(world: &mut World<D>, touch: Touch<D>) -> Self {
        let (now, slots, approach) = (world.time, touch.slots, greater(0.0, touch.approach));
        let radius = match slots.map(|slot| world.bodies.motion[slot].radius * world.swelling(now))
        {
            [0.0, 0.0] => world.point_size(),
            [0.0, radius] | [radius, 0.0] => radius,
            [first, second] => lesser(first, second),
        };
        // Infinite or NaN before a body's first contact, which fails every test below.
        let travel = |history: &ContactHistory<D>, load: f64| {
            (approach + 0.5 * load * (now - history.time)) * (now - history.time)
        };
        let is_movable = |slot: usize| !world.bodies.properties[slot].flags.is_immovable();
        let takes_part = [is_movable(slots[0]), is_movable(slots[1]) && slots[0] != slots[1]];
        let movable = || (0..2).filter(|&side| takes_part[side]).map(|side| slots[side]);

        let mut load = own_load(world, Touch { approach, ..touch });
        for history in movable().map(|slot| world.bodies.history(slot)) {
            if travel(history, history.load) <= LOADED_TRAVEL * radius {
                load = greater(load, history.load);
            }
        }
        let quick_travel = radius * if load > 0.0 { LOADED_TRAVEL } else { FREE_TRAVEL };
        let mut collapse_speed = None;
        for slot in movable() {
            let history = world.bodies.history_mut(slot);
            let travel = travel(history, load);
            history.quick_contacts = if travel <= quick_travel {
                (history.quick_contacts + 1).min(ContactHistory::<D>::COLLAPSE)
            } else {
                0
            };
            let earlier_speed = if travel <= FREE_TRAVEL * radius { history.speed } else { 0.0 };
            (history.time, history.load, history.speed) =
                (now, load, greater(earlier_speed, approach));
            if history.is_collapsing() {
                collapse_speed = Some(greater(history.speed, collapse_speed.unwrap_or(0.0)));
            }
        }
        Self { radius, load, collapse_speed }
    }
}

/// The relative acceleration of a contact, by the field, the stepped forces and a wall's curve.
#[inline(always)]
fn own_load<const D: usize>(world: &World<D>, touch: Touch<D>) -> f64 {
    let Touch { slots, normal, approach, curve } = touch;
    let accelerations = |slot: usize| {
        let flags = world.bodies.properties[slot].flags;
        let stepped = world.bodies.history(slot).acceleration;
        [world.acceleration(slot), if flags.is_immovable() { Vector::ZERO } else { stepped }]
    };
    let [field, stepped] = accelerations(slots[0]);
    if slots[0] != slots[1] {
        let [other_field, other_stepped] = accelerations(slots[1]);
        return (other_field - field).norm() + (other_stepped - stepped).norm();
    }
    let sliding_squared =
        world.bodies.motion[slots[0]].velocity.norm_squared() - approach * approach;
    let centripetal = curve.map_or(0.0, |wall| greater(0.0, sliding_squared) / wall);
    greater(0.0, field.dot(normal)) + greater(0.0, stepped.dot(normal)) + centripetal
}
