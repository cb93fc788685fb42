//! One flight on several threads, with the bytes of one.
//!
//! Each domain simulates its core and a halo around it for a short window. The ghosts at the edge of
//! a halo miss their collisions, and the error spreads inwards. If all ghosts that could have touched a
//! body of the core end the window equal to their owners' bodies, every core has had the true events.
//! The other ghosts are then mended. If not, the window is undone.

mod copies;
mod domain;
mod ghosts;
mod journal;
mod pace;
mod partition;
mod policy;

use std::time::Duration;

use domain::{Domain, Outcome};
use fearless_simd::Level;
use journal::Line;
use pace::Pace;
use partition::Partition;
pub(super) use policy::Policy;
use rayon::prelude::*;
use reprise_formats::platform::Instant;

use crate::event_sink::EventSink;
use crate::machine::{DomainCounts, Tuning};
use crate::math::{greater, lesser};
use crate::observer::Progress;
use crate::world::{Slot, World};

/// Threads slow each other, so one would be faster than their times suggest.
const CONTENTION: f64 = 1.15;

/// Why the domains cannot go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setback {
    NarrowHalo,
    NeedsOneThread,
    TooSlow,
}

pub(super) struct Domains<const D: usize> {
    partition: Partition<D>,
    domains: Vec<Domain<D>>,
    outcomes: Vec<Outcome<D>>,
    /// The window's events in order, in one part for each domain.
    merged: Vec<Vec<Line>>,
    /// By id, the slot in the whole world.
    homes: Vec<Slot>,
    pace: Pace,
    /// The end of the last window, and of the last that the whole world has.
    time: f64,
    written_back: f64,
    /// The seconds gained against one thread lately. None if they go on regardless.
    gain: Option<f64>,
    /// The seconds that they may lose: about what going back to one thread costs.
    allowance: f64,
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

impl<const D: usize> Domains<D> {
    fn new(
        world: &World<D>,
        partition: Partition<D>,
        pace: Pace,
        level: Level,
        tuning: Tuning,
    ) -> Self {
        let new = |number| Domain::new(world, (&partition, number), pace.halo, (level, tuning));
        let (domains, splitting) =
            timed(|| (0..partition.len()).into_par_iter().map(new).collect::<Vec<_>>());
        let mut homes = vec![0; world.next_id as usize];
        for &slot in world.bodies.rows() {
            homes[world.bodies.properties[slot as usize].id.0 as usize] = slot;
        }
        Self {
            outcomes: domains.iter().map(|_| Outcome::default()).collect(),
            merged: vec![Vec::new(); domains.len()],
            partition,
            domains,
            homes,
            pace,
            time: world.time,
            written_back: world.time,
            gain: tuning.domains.is_none().then_some(0.0),
            allowance: 2.0 * splitting.as_secs_f64(),
        }
    }

    /// Runs the events up to and at `until`, and keeps `last_event`. However it ends, `world` is then
    /// whole and exact.
    pub fn run(
        &mut self,
        world: &mut World<D>,
        (until, last_event): (f64, &mut f64),
        sink: &mut EventSink,
        counts: &mut DomainCounts,
    ) -> Result<Progress, Setback> {
        let outcome = loop {
            let end = lesser(until, greater(self.time + self.pace.window, self.time.next_up()));
            if let Err(setback) = self.run_window(world, (end, last_event), sink, counts) {
                break Err(setback);
            } else if end >= until {
                break Ok(Progress::Reached);
            } else if !sink.keep_going(end) {
                break Ok(Progress::Interrupted);
            }
        };
        let undo = matches!(outcome, Err(Setback::NarrowHalo | Setback::NeedsOneThread));
        counts.undone += u64::from(undo);
        let ((), spent) = timed(|| {
            let since = std::mem::replace(&mut self.written_back, self.time);
            self.domains.iter().for_each(|it| it.write_back(world, &self.homes, since, undo));
        });
        self.gain.iter_mut().for_each(|gain| *gain -= spent.as_secs_f64());
        counts.critical_path += spent;
        world.time = self.time;
        outcome
    }

    fn run_window(
        &mut self,
        world: &mut World<D>,
        (end, last_event): (f64, &mut f64),
        sink: &mut EventSink,
        counts: &mut DomainCounts,
    ) -> Result<(), Setback> {
        let Self { partition, domains, outcomes, merged, pace, .. } = self;
        let (start, began, next_halo) = (self.time, Instant::now(), pace.next_halo());
        let most_events = 4 * world.bodies.len() / domains.len() + 1000;
        let run = |(domain, outcome): (&mut Domain<D>, &mut Outcome<D>)| {
            timed(|| domain.run_window(partition, (end, next_halo), most_events, outcome)).1
        };
        let running: Vec<_> = domains.par_iter_mut().zip(&mut *outcomes).map(run).collect();
        if !outcomes.iter().all(|outcome| outcome.is_complete) {
            return Err(Setback::NeedsOneThread);
        }

        let parts = domains.len();
        let cut = |part: usize| match part {
            0 => 0.0,
            _ if part == parts => f64::INFINITY,
            _ => start + (end - start) * (part as f64 / parts as f64),
        };
        let receive = |(part, (domain, merged)): (usize, (&mut Domain<D>, &mut Vec<Line>))| {
            timed(|| {
                let journals = outcomes.iter().map(|outcome| &outcome.journal);
                let is_merged = journal::merge(journals, [cut(part), cut(part + 1)], merged);
                let [wrong, unsent] = domain.receive(outcomes);
                // A chain that has been cut short is an error at the core itself.
                [wrong, if is_merged { unsent } else { 0.0 }]
            })
        };
        let received: Vec<_> =
            domains.par_iter_mut().zip(&mut *merged).enumerate().map(receive).collect();
        let [wrong, unsent] =
            [0, 1].map(|it| received.iter().map(|r| r.0[it]).fold(pace.halo, lesser));
        let [after_events, at_end] = [0, 1]
            .map(|it| outcomes.iter().map(|outcome| outcome.top_speeds[it]).fold(0.0, greater));
        let reach = pace.reach(greater(pace.top_speed, after_events), end - start);
        if lesser(wrong, unsent) <= reach {
            return Err(Setback::NarrowHalo);
        }

        let work_before = world.ledger.work;
        let ((), committing) = timed(|| {
            merged.iter().for_each(|lines| journal::commit(lines, world, sink));
            outcomes.iter().for_each(|outcome| sink.checks.rest.add(&outcome.rest_check, 0.0));
        });
        let events = world.ledger.work - work_before;
        if events > 0 {
            *last_event = world.time;
        }
        (self.time, pace.top_speed) = (end, at_end);
        pace.adapt(end - start, events as f64 / world.bodies.len() as f64, wrong);
        pace.halo = next_halo;
        counts.windows += 1;
        counts.critical_path += committing
            + running.iter().copied().max().unwrap_or_default()
            + received.iter().map(|it| it.1).max().unwrap_or_default();

        let Some(gain) = &mut self.gain else { return Ok(()) };
        let own_share = |it: &Outcome<D>| it.journal.len() as f64 / it.events.max(1) as f64;
        let alone =
            running.iter().zip(&*outcomes).map(|(time, it)| time.as_secs_f64() * own_share(it));
        let alone = alone.sum::<f64>() / CONTENTION + committing.as_secs_f64();
        // Packing costs the same however few the events are, and one thread would not do it.
        let is_busy = lesser(1.0, 200.0 * events as f64 / world.bodies.len() as f64);
        let spent = began.elapsed().as_secs_f64();
        *gain = lesser(*gain + alone * is_busy - spent, self.allowance);
        if *gain < -self.allowance { Err(Setback::TooSlow) } else { Ok(()) }
    }
}
