//! Whether a run advances so slowly that it will hardly end. Effort is counted in events and steps,
//! not seconds, so that every machine warns alike.

use reprise_formats::snapshot::BodyId;

use crate::math::greater;
use crate::warning::{Concern, Warning};
use crate::world::World;

/// Events or steps to the end that take hours.
const HOPELESS: f64 = 1e10;

/// Samples in a window of events, which is then about a million events long.
const SAMPLES: u32 = 512;

/// Adaptive steps in a window: far more than one close pass takes.
const STEPS: u32 = 1 << 16;

/// A flight shorter than this share of the body's radius shows that it is hemmed in.
const SHORT_FLIGHT: f64 = 1e-3;

const NAMED_BODIES: usize = 4;

#[derive(Default)]
pub(crate) struct CrawlCheck {
    /// The time that the run is to reach.
    pub end: f64,
    window: Window,
}

#[derive(Default)]
struct Window {
    start_time: f64,
    start_work: u64,
    samples: u32,
    short_flights: u32,
    bodies: Vec<BodyId>,
}

impl CrawlCheck {
    /// Samples the flight that ends now for the body in `slot`.
    #[cold]
    pub fn sample_flight<const D: usize>(
        &mut self,
        world: &World<D>,
        slot: usize,
    ) -> Option<Warning> {
        let (motion, id) = (&world.bodies.motion[slot], world.bodies.properties[slot].id);
        let is_point = motion.radius == 0.0 && world.rules.boundary.is_some();
        let size = if is_point { world.point_size() } else { motion.radius };
        if motion.velocity.norm() * (world.time - motion.time) <= SHORT_FLIGHT * size {
            self.window.short_flights += 1;
            if self.window.bodies.len() < NAMED_BODIES && !self.window.bodies.contains(&id) {
                self.window.bodies.push(id);
            }
        }
        let mut window = self.close_window(world.time, world.ledger.work, SAMPLES)?;
        let events = world.ledger.work - window.start_work;
        let needed = self.effort_left(&window, world.time, events as f64)?;
        // Growth that jams ends the run long before its duration.
        (4 * window.short_flights > 3 * SAMPLES && world.growth.is_none()).then_some(())?;
        window.bodies.sort_unstable();
        let reason = format!(
            "the run crawls, and at this rate needs {needed:.0e} more events: {} hardly move \
             between contacts, so they are jammed or crushed; leave more room, make masses more \
             alike, or set a larger collisions.rest_speed",
            world.describe_all(&window.bodies)
        );
        Some(Warning::suspect(Concern::Crawl, world.time, window.bodies, reason))
    }

    /// Counts an adaptive step that ended at `time`. The orbit or the contact of the pair in `rows`
    /// set its length; a wall or an attractor is the same row twice.
    #[inline(always)]
    pub fn count_step<const D: usize>(
        &mut self,
        world: &World<D>,
        time: f64,
        rows: [usize; 2],
        is_contact: bool,
    ) -> Option<Warning> {
        let window = self.close_window(time, world.ledger.work, STEPS)?;
        let needed = self.effort_left(&window, time, f64::from(STEPS))?;
        let mut bodies = rows.map(|row| world.bodies.row(row).1.id);
        bodies.sort_unstable();
        let bodies = &bodies[..if bodies[0] == bodies[1] { 1 } else { 2 }];
        let names = world.describe_all(bodies);
        let cause = match (is_contact, bodies.len()) {
            (true, _) => format!(
                "the contacts of {names} keep them short; set a larger collisions.rest_speed, or \
                 for a pile use \"leapfrog\""
            ),
            (false, 1) => format!(
                "the orbit of {names} about an attractor keeps them short; give that a larger radius"
            ),
            (false, _) => format!(
                "the orbit of {names} keeps them short; set gravity.softening, or make the two one \
                 body"
            ),
        };
        let reason =
            format!("the run crawls, and at this rate needs {needed:.0e} more steps: {cause}");
        Some(Warning::suspect(Concern::Crawl, time, bodies.iter().copied(), reason))
    }

    /// Counts a sample, and returns the window if it is the last of `length`.
    #[inline(always)]
    fn close_window(&mut self, time: f64, work: u64, length: u32) -> Option<Window> {
        if self.window.samples == 0 {
            (self.window.start_time, self.window.start_work) = (time, work);
        }
        self.window.samples += 1;
        (self.window.samples > length).then(|| std::mem::take(&mut self.window))
    }

    /// The effort to the end at the rate of this window, if that is too much.
    fn effort_left(&self, window: &Window, now: f64, effort: f64) -> Option<f64> {
        let elapsed = greater(now - window.start_time, f64::EPSILON * now);
        Some(effort * (self.end - now) / elapsed).filter(|&left| left > HOPELESS)
    }
}
