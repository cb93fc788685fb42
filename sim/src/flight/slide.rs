//! Bodies that rest or slide on a `[[wall]]`. docs/walls.md defines the rules, and results depend on
//! every constant here.

use super::mesh_walls::{TOUCHING, sphere_of};
use crate::geometry::{Balance, Face, PARALLEL, SlidePlan, Sphere};
use crate::math::{Vector, greater, lesser};
use crate::world::{Flags, Slide, Support, Surface, World};

/// A face bears a body up to the first of these many margins past its border, and then until the
/// second. Each slide therefore gets on, and ends where the face cannot be met again at once.
const TAKEN: f64 = 2.0;
const LEFT: f64 = 4.0;

/// A plane that may bear a body. That of a wall has the face, and the image of the body on it.
type Footing<const D: usize> = (Support<D>, Option<(Face<D>, Sphere<D>)>);

/// Of the faces under a body that lie in the plane of a support, the first.
fn footing<const D: usize>(
    world: &World<D>,
    slot: usize,
    support: Support<D>,
) -> Option<Footing<D>> {
    if support.surface.wall().is_none() {
        return Some((support, None));
    }
    let (sphere, mut first) = (sphere_of(world, slot), None::<(usize, Sphere<D>)>);
    let slack = TOUCHING * sphere.skin();
    let highest = sphere.reach() + slack + LEFT * sphere.margin();
    let side = |face: &Face<D>| 1f64.copysign(face.normal.dot(support.normal));
    world.walls.near(sphere, highest, |number, image| {
        let face = &world.walls.faces()[number];
        if first.is_none_or(|(first, _)| number < first)
            && (face.normal * side(face) - support.normal).norm() <= 2.0 * PARALLEL
            && (-slack..=highest).contains(&(side(face) * face.height(image.position)))
            && face.covers(image.position, TAKEN * image.margin())
        {
            first = Some((number, *image));
        }
    });
    let (face, image) = first.map(|(number, image)| (world.walls.faces()[number], image))?;
    let (normal, height) = (face.normal * side(&face), side(&face) * face.height(image.position));
    Some((
        Support { surface: Surface::of_wall(face.wall), normal, height, load: 0.0 },
        Some((face, image)),
    ))
}

/// Lays a body that is up to date on those of these planes that bear it under the field and `stepped`.
/// If `new` is given and would not hold it, this changes nothing and returns false.
pub(super) fn settle<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    (old, new): (&[Support<D>], Option<Support<D>>),
    stepped: Vector<D>,
) -> bool {
    let mut footings: Vec<_> = new.and_then(|it| footing(world, slot, it)).into_iter().collect();
    if new.is_some() && footings.is_empty() {
        return false;
    }
    footings.extend(old.iter().filter_map(|&support| footing(world, slot, support)));
    let normals: Vec<_> = footings.iter().map(|(support, _)| support.normal).collect();
    let mut balance = Balance::of(&normals, world.field + stepped);
    let leans = new.is_some() && balance.loads[0] == 0.0;
    if leans && !balance.lean_on(normals[0], world.field + stepped) {
        return false;
    }
    footings.iter_mut().zip(&balance.loads).for_each(|((support, _), &load)| support.load = load);
    let mut is_kept = leans;
    footings.retain(|(support, _)| std::mem::take(&mut is_kept) || support.load > 0.0);

    let before = world.bodies.motion[slot].velocity;
    let (mut velocity, mut pull) = (balance.along(before), balance.along(world.field));
    let mut flags = world.bodies.properties[slot].flags;
    flags.set(Flags::RESTING, false);
    let is_on_wall = footings.iter().any(|(_, face)| face.is_some());
    for (support, _) in footings.iter().filter(|(_, face)| face.is_none()) {
        // Exactly, so that the body does not meet this side again.
        let axis = support.surface.axis();
        (velocity[axis], pull[axis]) = (0.0, 0.0);
        flags.set(Flags::resting_on(axis), !is_on_wall && world.field.dot(support.normal) < 0.0);
    }
    if is_on_wall {
        flags.set(Flags::SLIDING, true);
        velocity = start_slide(world, slot, &mut footings, [velocity, pull]);
    }
    world.bodies.properties[slot].flags = flags;
    world.bodies.motion[slot].velocity = velocity;
    if world.rules.has_ledger() {
        let lost = before.norm_squared() - velocity.norm_squared();
        world.ledger.dissipated += 0.5 * world.bodies.properties[slot].mass * lost;
    }
    true
}

/// Stores a body's slide, and returns the velocity with which it starts.
fn start_slide<const D: usize>(
    world: &mut World<D>,
    slot: usize,
    footings: &mut [Footing<D>],
    [velocity, pull]: [Vector<D>; 2],
) -> Vector<D> {
    let grip_of = |(support, _): &Footing<D>| {
        support.surface.wall().map_or(0.0, |wall| world.rules.walls[wall].friction * support.load)
    };
    let grip = footings.iter().fold(0.0, |sum, footing| sum + grip_of(footing));
    let SlidePlan { velocity, friction, mut duration } =
        SlidePlan::new(velocity, pull, grip, world.time);
    let acceleration = pull + friction;
    for (support, (face, image)) in
        footings.iter_mut().filter_map(|(it, face)| Some((it, (*face)?)))
    {
        let path = Sphere { velocity, acceleration, ..image };
        duration = lesser(duration, face.delay_to_leave(&path, LEFT * image.margin()));
        // Over many steps, round-off could sink a point through the face.
        if support.height < 0.5 * image.skin() {
            world.bodies.motion[slot].position += support.normal * (image.skin() - support.height);
            support.height = image.skin();
        }
    }
    let supports = footings.iter().map(|&(support, _)| support).collect();
    let until = greater(world.time + duration, world.time.next_up());
    *world.bodies.slide_mut(slot) = Slide { supports, acceleration, friction, until };
    velocity
}

/// For a body whose slide ends now: it goes on over the next face, stops, turns, or flies.
pub(super) fn renew<const D: usize>(world: &mut World<D>, slot: usize) {
    world.bring_up_to_date(slot);
    let (supports, stepped) = (world.supports(slot), world.bodies.history(slot).acceleration);
    settle(world, slot, (&supports, None), stepped);
}

/// Calls `kick` with the stepped accelerations, by row, less what the walls under sliding bodies take.
pub(crate) fn kick_along_walls<const D: usize, T>(
    world: &mut World<D>,
    accelerations: &[Vector<D>],
    kick: impl FnOnce(&mut World<D>, &[Vector<D>]) -> T,
) -> T {
    let (mut along, mut sliding) = (accelerations.to_vec(), Vec::new());
    for (row, slot) in world.bodies.rows().iter().map(|&slot| slot as usize).enumerate() {
        if world.is_sliding(slot) {
            let normals: Vec<_> =
                world.bodies.slide(slot).supports.iter().map(|it| it.normal).collect();
            along[row] = Balance::of(&normals, world.field + along[row]).along(along[row]);
            sliding.push((slot, accelerations[row]));
        }
    }
    let outcome = kick(world, &along);
    for (slot, stepped) in sliding {
        settle(world, slot, (&world.supports(slot), None), stepped);
    }
    outcome
}
