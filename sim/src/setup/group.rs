//! A group of bodies: species and sizes first, then positions, then velocities.

use std::ops::Range;

use reprise_formats::import::ListedBody;
use reprise_formats::limits::MAX_MAGNITUDE;
use reprise_formats::scenario::{Group, Layout, Region, Rules, Shape};
use reprise_formats::snapshot::BodyId;

use super::body::{add_body, find_bodies};
use super::free_space::FreeSpace;
use super::orbit::{Elements, Primary};
use super::sizes::SizeSampler;
use super::velocities::thermalize;
use super::{lattice, packing, plummer, uniform};
use crate::machine::Cancellation;
use crate::math::{Key, Purpose, Random, Vector, greater, lesser};
use crate::world::{CLOSE_PACKING, Flags, NewBody, World, ball_volume};

/// By dimension from 2, the packing fraction past which random placement of a large group would
/// only run out of tries.
const RANDOM_PACKING: [f64; 3] = [0.52, 0.33, 0.2];
const LARGE_GROUP: usize = 100_000;

/// A group whose bodies are in the world, but whose random positions are not drawn yet.
pub(crate) struct PendingGroup<'a> {
    group: &'a Group,
    key: Key,
    pub slots: Range<usize>,
    pub largest_radius: f64,
}

impl<'a> PendingGroup<'a> {
    pub fn new<const D: usize>(
        world: &mut World<D>,
        group: &'a Group,
        key: Key,
    ) -> Result<Self, String> {
        let first = world.bodies.motion.len();
        let mut sampler = SizeSampler::new(&world.rules, group, key)?;
        if let Some((packing, region)) = group.packing.zip(region_of(&world.rules, group)) {
            sampler.scale_to_fill::<D>(&world.rules, packing * packing::volume(world, &region)?)?;
        }
        let primary = match &group.layout {
            Layout::Orbits { primary, .. } => {
                Some(Primary::new(world, &find_bodies(world, primary)?)?)
            }
            _ => None,
        };
        let mut largest_radius = 0.0;
        let unlisted = ListedBody { position: [f64::NAN; 4], ..ListedBody::default() };
        for index in 0..group.count {
            let listed = group.listed().get(index).unwrap_or(&unlisted);
            let (species, mass, radius) = sampler.sample(&world.rules, index, listed)?;
            largest_radius = greater(largest_radius, radius);
            let (position, velocity) = motion(listed, mass, primary.as_ref())
                .map_err(|predicate| format!("body {} {predicate}", BodyId(world.next_id)))?;
            let body = NewBody {
                name: listed.name.clone(),
                species,
                mass,
                radius,
                position,
                velocity,
                fixed: group.fixed || listed.fixed,
                bounces: listed.bounces,
            };
            add_body(world, body)?;
        }
        if let (Layout::Lattice { spacing }, 1..) = (&group.layout, group.count) {
            let region = region_of(&world.rules, group);
            let place = |world: &World<D>, count: usize, emit: &mut dyn FnMut(Vector<D>)| {
                lattice::sites(
                    &world.boundary,
                    region.as_ref(),
                    *spacing,
                    (count, largest_radius),
                    emit,
                )
            };
            let sites = if group.fixed || world.walls.is_empty() {
                let mut sites = Vec::with_capacity(group.count);
                place(world, group.count, &mut |site| sites.push(site)).map(|()| sites)
            } else {
                let is_clear = |site| world.walls.overlap(site, largest_radius, 1.0).is_none();
                lattice::clear_sites(group.count, |count, emit| place(world, count, emit), is_clear)
            }?;
            for (motion, mut site) in world.bodies.motion[first..].iter_mut().zip(sites) {
                world.boundary.wrap(&mut site, &mut [0; D]);
                motion.position = site;
            }
            if group.packing.is_some() {
                packing::check_lattice(world, first..first + group.count)?;
            }
        }
        Ok(Self { group, key, slots: first..first + group.count, largest_radius })
    }

    /// Refuses a table of orbits about a body of this group, if [`Self::finish`] is still to change
    /// its velocity.
    pub fn check_orbits_about<const D: usize>(
        &self,
        world: &World<D>,
        other: &Group,
    ) -> Result<(), String> {
        let Layout::Orbits { primary, .. } = &other.layout else { return Ok(()) };
        let changes = self.group.temperature.is_some() || self.group.velocity != [0.0; 4];
        if changes && find_bodies(world, primary)?.iter().any(|slot| self.slots.contains(slot)) {
            return Err(
                "the primary's group may have no velocity or temperature; make it a [[body]]"
                    .into(),
            );
        }
        Ok(())
    }

    /// Whether [`Self::pack`] finds its positions.
    pub fn is_relaxed(&self) -> bool {
        self.group.packing.is_some() && self.group.layout == Layout::Uniform
    }

    /// Finds the positions of the random groups that have a packing, among the bodies that have theirs.
    pub fn pack<'b, const D: usize>(
        world: &mut World<D>,
        groups: impl IntoIterator<Item = &'b Self>,
        cancellation: &Cancellation,
    ) -> Result<(), String>
    where
        'a: 'b,
    {
        let part = |it: &Self| Some((it.slots.clone(), region_of(&world.rules, it.group)?, it.key));
        let parts: Vec<_> =
            groups.into_iter().filter(|it| it.is_relaxed()).filter_map(part).collect();
        if parts.is_empty() { Ok(()) } else { packing::place(world, &parts, cancellation) }
    }

    /// Whether the positions were given, so that [`Self::finish`] leaves them alone.
    pub fn has_positions(&self) -> bool {
        matches!(
            self.group.layout,
            Layout::Lattice { .. } | Layout::File { .. } | Layout::Orbits { .. }
        )
    }

    /// The centre and radius of a ball around all that the group may cover, if it fills a region at
    /// random.
    pub fn extent<const D: usize>(&self) -> Option<(Vector<D>, f64)> {
        let region = self.group.region.filter(|_| self.group.layout == Layout::Uniform)?;
        let reach = match region.shape {
            Shape::Sphere { radius } => radius,
            Shape::Box { size } => 0.5 * Vector::<D>::from_slice(&size).norm(),
        };
        Some((Vector::from_slice(&region.center), reach + self.largest_radius))
    }

    /// Draws the positions that are missing, and sets the velocities.
    pub fn finish<const D: usize>(
        self,
        world: &mut World<D>,
        space: &mut FreeSpace<D>,
    ) -> Result<(), String> {
        let Self { group, key, slots, .. } = self;
        let random = &mut Random::new(key, Purpose::Positions);
        match &group.layout {
            _ if slots.is_empty() => return Ok(()),
            Layout::Lattice { .. } | Layout::File { .. } | Layout::Orbits { .. } => {}
            Layout::Uniform if group.packing.is_some() => {}
            Layout::Uniform => {
                let region = region_of(&world.rules, group).ok_or("a group needs a region")?;
                uniform::scatter(world, space, slots.clone(), &region, random)?;
            }
            Layout::Plummer { scale } => {
                plummer::place(
                    world,
                    space,
                    slots.clone(),
                    (*scale, group.region.as_ref()),
                    random,
                )?;
            }
            Layout::Disc { primary, inner, outer, e_rms, i_rms } => {
                let primary = Primary::new(world, &find_bodies(world, primary)?)?;
                uniform::place_each(world, space, slots.clone(), |mass, _| {
                    let elements = Elements::in_disc(random, [*inner, *outer], *e_rms, *i_rms);
                    let (position, velocity) = primary.satellite(&elements.into(), mass);
                    (position, Some(velocity))
                })?;
            }
        }
        let flags = |slot: &usize| world.bodies.properties[*slot].flags;
        let free: Vec<usize> = slots.filter(|slot| !flags(slot).has(Flags::FIXED)).collect();
        if let Some(temperature) = group.temperature {
            thermalize(world, &free, temperature, &mut Random::new(key, Purpose::Velocities))?;
        }
        let common = Vector::from_slice(&group.velocity);
        // Adding zero would turn a file's -0.0 into 0.0.
        if common != Vector::ZERO {
            free.iter().for_each(|&slot| world.bodies.motion[slot].velocity += common);
        }
        Ok(())
    }

    /// Refuses, before any memory is taken, a group of bouncing bodies that is far too large.
    pub fn check_packing<const D: usize>(
        world: &World<D>,
        group: &Group,
        key: Key,
    ) -> Result<(), String> {
        let fills = matches!(group.layout, Layout::Uniform | Layout::Lattice { .. });
        let region = region_of(&world.rules, group).filter(|_| fills && group.count > 0);
        let Some(region) = region else { return Ok(()) };
        let [low, high] = uniform::centers_box(&world.boundary, &region, 0.0);
        let is_uniform = group.layout == Layout::Uniform;
        if (0..D).any(|axis| low[axis] > high[axis]) && (is_uniform || !group.fixed) {
            return Err("the region is outside the walls".into());
        }
        if !world.rules.has_bounces() || group.packing.is_some() || (group.fixed && !is_uniform) {
            return Ok(());
        }
        let mut sampler = SizeSampler::new(&world.rules, group, key)?;
        let radii: Vec<f64> = (0..group.count.min(1024))
            .map(|index| Ok(sampler.sample(&world.rules, index, &ListedBody::default())?.2))
            .collect::<Result<_, String>>()?;
        let largest = radii.iter().copied().fold(0.0, greater);
        let mean = radii.iter().map(|&r| ball_volume::<D>(r)).sum::<f64>() / radii.len() as f64;
        let filled = mean * group.count as f64 / volume_within_reach(world, &region, largest);
        let are_equal = radii.iter().all(|&radius| radius == largest);
        let (limit, advice) = match (group.count >= LARGE_GROUP, are_equal) {
            (true, true) if is_uniform && filled < CLOSE_PACKING[D - 2] => {
                (RANDOM_PACKING[D - 2], ", a packing, or layout = \"lattice\"")
            }
            (true, true) => (CLOSE_PACKING[D - 2], ""),
            _ => (1.0, ""),
        };
        if filled > limit * (1.0 + 1e-9) {
            return Err(format!(
                "{} bodies do not fit: they would fill {:.0}% of the region, and {:.0}% is the \
                 most; use fewer or smaller bodies{advice}",
                group.count,
                100.0 * filled,
                100.0 * limit
            ));
        }
        Ok(())
    }
}

/// The position and velocity of a listed body. The error is a sentence without its subject.
fn motion<const D: usize>(
    listed: &ListedBody,
    mass: f64,
    primary: Option<&Primary<D>>,
) -> Result<(Vector<D>, Vector<D>), &'static str> {
    let is_in_range = |vector: Vector<D>| vector.0.iter().all(|it| it.abs() <= MAX_MAGNITUDE);
    if let Some((orbit, primary)) = listed.orbit.as_deref().zip(primary) {
        let (position, velocity) = primary.satellite(&(*orbit).into(), mass);
        let is_sound = is_in_range(position) && is_in_range(velocity);
        return is_sound
            .then_some((position, velocity))
            .ok_or("has an orbit beyond the limit of 1e100");
    }
    let velocity = listed.velocity.map(|it| if listed.is_momentum { it / mass } else { it });
    let velocity = Some(Vector::from_slice(&velocity)).filter(|&it| is_in_range(it));
    let velocity =
        velocity.ok_or("has a momentum, which gives no velocity without a mass above 0")?;
    Ok((Vector::from_slice(&listed.position), velocity))
}

fn region_of(rules: &Rules, group: &Group) -> Option<Region> {
    group.region.or(rules.boundary.map(|boundary| boundary.region))
}

/// No less than the volume that bodies of this radius can cover from inside the region.
fn volume_within_reach<const D: usize>(world: &World<D>, region: &Region, radius: f64) -> f64 {
    let around = match region.shape {
        Shape::Sphere { radius: reach } => ball_volume::<D>(reach + radius),
        Shape::Box { size } => size[..D].iter().map(|side| side + 2.0 * radius).product(),
    };
    lesser(around, world.boundary.volume().unwrap_or(f64::INFINITY))
}
