//! One domain: a world of its own, with the bodies of its core and ghosts of those in its halo.

use std::sync::atomic::AtomicU8;

use fearless_simd::Level;
use reprise_formats::snapshot::BodyId;

use super::copies::Copies;
use super::ghosts::{Ghost, Ghosts};
use super::journal::{Journal, Reports};
use super::partition::Partition;
use crate::event_sink::EventSink;
use crate::flight::event_loop::{EventLoop, Next};
use crate::forces::StepContext;
use crate::machine::Tuning;
use crate::math::{greater, lesser};
use crate::prefetch::prefetch;
use crate::self_check::{RestCheck, SelfCheck};
use crate::world::{Flags, Slot, World};

pub(super) struct Domain<const D: usize> {
    number: usize,
    world: World<D>,
    event_loop: EventLoop<D>,
    ghosts: Ghosts,
    /// [`crate::world::Bodies::arrangements`] as of the slots in `ghosts`.
    arrangements: u64,
    /// Bodies that change owner when the next window begins, each with its depth if it is given away.
    handovers: Vec<(Slot, Option<f32>)>,
    /// The owned bodies as they were before each event of the window.
    undo: Copies<D>,
}

/// The owned bodies that are in another domain's core or halo at the end of a window.
#[derive(Clone, Default)]
pub(super) struct Parcel<const D: usize> {
    bodies: Copies<D>,
    /// Each one's distance from that core; none if it is handed over.
    depths: Vec<Option<f32>>,
}

/// What a domain's window gave.
#[derive(Default)]
pub(super) struct Outcome<const D: usize> {
    /// It ran to its end, and met nothing that needs one thread.
    pub is_complete: bool,
    pub journal: Journal,
    pub rest_check: RestCheck,
    /// With those of ghosts.
    pub events: usize,
    /// About the drift: the greatest speed after an event, and at the end.
    pub top_speeds: [f64; 2],
    /// By domain.
    parcels: Vec<Parcel<D>>,
}

impl<const D: usize> Domain<D> {
    pub fn new(
        whole: &World<D>,
        (partition, number): (&Partition<D>, usize),
        halo: f64,
        (level, tuning): (Level, Tuning),
    ) -> Self {
        let mut world = whole.without_bodies();
        let (mut ghosts, mut copy, mut near) = (Ghosts::default(), Copies::default(), Vec::new());
        let [low, high] = partition.interior(number, -halo);
        let (middle, period) = ((low + high) * 0.5, whole.boundary.period);
        for slot in whole.bodies.rows().iter().map(|&slot| slot as usize) {
            let point = partition.locate(whole.motion_at(slot, whole.time).position, whole.time);
            let is_far = |axis: usize| {
                let half = 0.5 * (high[axis] - low[axis]);
                let offset = (point[axis] - middle[axis]).abs();
                (offset > 1.001 * half) & ((period[axis] - offset).abs() > 1.001 * half)
            };
            if (0..D).fold(false, |far, axis| far | is_far(axis)) {
                continue;
            }
            let (is_owned, mut depth) = (partition.owner(point) == number, None);
            if !is_owned {
                partition.list_near(point, halo, &mut near);
                depth = near.iter().find(|it| it.0 == number).map(|it| it.1.sqrt() as f32);
            }
            if is_owned || depth.is_some() {
                copy.clear();
                copy.push(whole, slot);
                let slot = copy.write(0, &mut world, None);
                depth
                    .into_iter()
                    .for_each(|depth| make_ghost(&mut world, &mut ghosts, slot, depth));
            }
        }
        // Room for the ghosts that will come, so that no column doubles.
        world.bodies.fit_capacity(ghosts.len() / 4);
        let arrangements = world.bodies.arrangements();
        let mut event_loop = EventLoop::new(&mut world, level, tuning);
        event_loop.prefetches_images = true;
        let (handovers, undo) = Default::default();
        Self { number, world, event_loop, ghosts, arrangements, handovers, undo }
    }

    /// Runs the events up to and at `end`, unless there are more than `most_events`. Then packs the
    /// parcels for halos of the width `halo`.
    pub fn run_window(
        &mut self,
        partition: &Partition<D>,
        (end, halo): (f64, f64),
        most_events: usize,
        outcome: &mut Outcome<D>,
    ) {
        for (slot, depth) in self.handovers.drain(..) {
            let properties = &mut self.world.bodies.properties[slot as usize];
            properties.flags.set(Flags::GHOST, false);
            match depth {
                Some(depth) => make_ghost(&mut self.world, &mut self.ghosts, slot as usize, depth),
                None => drop(self.ghosts.remove(&properties.id.0)),
            }
        }
        outcome.is_complete = self.run_events(partition, end, most_events, outcome).is_some();
        self.world.time = end;
        if outcome.is_complete {
            self.pack(partition, halo, outcome);
        }
    }

    fn run_events(
        &mut self,
        partition: &Partition<D>,
        end: f64,
        most_events: usize,
        outcome: &mut Outcome<D>,
    ) -> Option<()> {
        let Self { world, event_loop, undo, .. } = self;
        undo.clear();
        outcome.journal.clear();
        (outcome.rest_check, outcome.events) = Default::default();
        let (bits, mut checks, step) =
            (AtomicU8::new(0), SelfCheck::default(), StepContext::default());
        let (mut observer, mut top_speed_squared) = (Reports(&bits), 0.0);
        let sink = &mut EventSink::new(&mut observer, &mut checks);
        let counts_contacts = !world.rests_only_in_collapse();
        loop {
            let entry = match event_loop.next(world, end, f64::INFINITY) {
                Next::Entry(entry) => entry,
                Next::NewWindow => continue,
                Next::Nothing => break,
            };
            for slot in event_loop.slots_of_event(&entry).into_iter().flatten() {
                if !world.bodies.properties[slot].flags.has(Flags::GHOST) {
                    undo.push(world, slot);
                }
            }
            let Some(slots) = event_loop.resolve(world, &entry, &step, sink).ok()? else {
                continue;
            };
            for slot in slots {
                let velocity = world.bodies.motion[slot].velocity - partition.drift;
                top_speed_squared = greater(top_speed_squared, velocity.norm_squared());
            }
            let is_own = !world.bodies.properties[slots[0]].flags.has(Flags::GHOST);
            let ids = is_own.then(|| slots.map(|slot| world.bodies.properties[slot].id));
            if counts_contacts {
                let counted = std::mem::take(&mut sink.checks.rest);
                if is_own {
                    outcome.rest_check.add(&counted, 0.0);
                }
            }
            let (ledger, reports) = (std::mem::take(&mut world.ledger), Reports(&bits).take());
            outcome.events += 1;
            let is_noted = outcome.journal.note(&entry, ids, ledger, reports);
            (is_noted && outcome.events <= most_events).then_some(())?;
        }
        outcome.journal.end_chain();
        outcome.top_speeds[0] = top_speed_squared.sqrt();
        Some(())
    }

    fn pack(&mut self, partition: &Partition<D>, halo: f64, outcome: &mut Outcome<D>) {
        let Self { world, ghosts, handovers, number, .. } = self;
        let has_new_slots = std::mem::replace(&mut self.arrangements, world.bodies.arrangements())
            != self.arrangements;
        outcome.parcels.resize_with(partition.len(), Parcel::default);
        for parcel in &mut outcome.parcels {
            parcel.bodies.clear();
            parcel.depths.clear();
        }
        let [low, high] = partition.interior(*number, halo);
        let (mut top_speed_squared, mut near) = (0.0, Vec::new());
        for (slot, properties) in world.bodies.properties.iter().enumerate() {
            if properties.flags.has(Flags(Flags::GHOST.0 | Flags::REMOVED.0)) {
                if has_new_slots
                    && !properties.flags.has(Flags::REMOVED)
                    && let Some(ghost) = ghosts.get_mut(&properties.id.0)
                {
                    ghost.slot = slot as Slot;
                }
                continue;
            }
            let motion = world.motion_at(slot, world.time);
            let speed_squared = (motion.velocity - partition.drift).norm_squared();
            top_speed_squared = greater(top_speed_squared, speed_squared);
            let point = partition.locate(motion.position, world.time);
            if (0..D)
                .fold(true, |is, axis| is & (low[axis] < point[axis]) & (point[axis] < high[axis]))
            {
                continue;
            }
            let (owner, mut own_depth) = (partition.owner(point), f32::INFINITY);
            partition.list_near(point, halo, &mut near);
            for &(domain, squared) in &near {
                let distance = (squared as f32).sqrt();
                if domain == *number {
                    own_depth = distance;
                } else {
                    outcome.parcels[domain].bodies.push(world, slot);
                    outcome.parcels[domain].depths.push((domain != owner).then_some(distance));
                }
            }
            handovers.extend((owner != *number).then_some((slot as Slot, Some(own_depth))));
        }
        outcome.top_speeds[1] = top_speed_squared.sqrt();
    }

    /// Makes the ghosts equal to their owners' bodies. Returns the least depth of a ghost that was
    /// wrong, and of one that no owner sent.
    pub fn receive(&mut self, outcomes: &[Outcome<D>]) -> [f64; 2] {
        let Self { world, ghosts, handovers, event_loop, .. } = self;
        let (mut wrong, mut changed, first_new) =
            (f32::INFINITY, Vec::new(), world.bodies.motion.len());
        let mut slots = Vec::new();
        for Parcel { bodies, depths } in outcomes.iter().map(|it| &it.parcels[self.number]) {
            // In two passes, so that the second knows which bodies to prefetch.
            slots.clear();
            slots.extend(depths.iter().enumerate().map(|(index, &depth)| {
                let ghost = ghosts.entry(bodies.id(index).0).or_insert_with(|| {
                    let slot = bodies.write(index, world, None);
                    world.bodies.properties[slot].flags.set(Flags::GHOST, true);
                    Ghost { slot: slot as Slot, depth: f32::INFINITY, is_confirmed: true }
                });
                ghost.is_confirmed = true;
                handovers.extend(depth.is_none().then_some((ghost.slot, None)));
                (ghost.slot as usize, std::mem::replace(&mut ghost.depth, depth.unwrap_or(0.0)))
            }));
            for (index, &(slot, depth)) in slots.iter().enumerate() {
                if let Some(&(ahead, _)) = slots.get(index + 8) {
                    prefetch(&world.bodies.motion[ahead]);
                    prefetch(&world.bodies.properties[ahead]);
                    prefetch(&world.bodies.images[ahead]);
                }
                if !bodies.equals(index, world, slot) {
                    bodies.write(index, world, Some(slot));
                    world.bodies.properties[slot].flags.set(Flags::GHOST, true);
                    changed.push(slot);
                    wrong = if depth < wrong { depth } else { wrong };
                }
            }
        }
        let mut unsent = f64::INFINITY;
        ghosts.retain(|_, ghost| {
            if !ghost.is_confirmed {
                unsent = lesser(unsent, ghost.depth.into());
                world.bodies.remove(ghost.slot as usize);
                event_loop.remove(world, ghost.slot as usize);
            }
            std::mem::take(&mut ghost.is_confirmed)
        });
        (first_new..world.bodies.motion.len()).for_each(|slot| event_loop.add(world, slot));
        changed.into_iter().for_each(|slot| event_loop.update(world, slot));
        [wrong.into(), unsent]
    }

    /// Copies the owned bodies that have had an event since `since` into the whole world, where `homes`
    /// gives the slot of each id. With `undo`, they are as they were before the last window.
    pub fn write_back(&self, whole: &mut World<D>, homes: &[Slot], since: f64, undo: bool) {
        let home = |id: BodyId| Some(homes[id.0 as usize] as usize);
        let (bodies, mut copy) = (&self.world.bodies, Copies::default());
        for (slot, (motion, properties)) in bodies.motion.iter().zip(&bodies.properties).enumerate()
        {
            // An immovable body keeps its time when it is hit.
            let has_changed = motion.time >= since || properties.flags.is_immovable();
            if has_changed && !properties.flags.has(Flags(Flags::GHOST.0 | Flags::REMOVED.0)) {
                copy.clear();
                copy.push(&self.world, slot);
                copy.write(0, whole, home(properties.id));
            }
        }
        for index in (0..self.undo.len()).rev().filter(|_| undo) {
            self.undo.write(index, whole, home(self.undo.id(index)));
        }
    }
}

fn make_ghost<const D: usize>(world: &mut World<D>, ghosts: &mut Ghosts, slot: usize, depth: f32) {
    let properties = &mut world.bodies.properties[slot];
    properties.flags.set(Flags::GHOST, true);
    ghosts.insert(properties.id.0, Ghost { slot: slot as Slot, depth, is_confirmed: false });
}
