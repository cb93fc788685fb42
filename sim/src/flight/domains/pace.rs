//! How long windows are, and how wide halos. A longer window has less overhead, but errors from the
//! edge of a halo get further in.

use crate::flight::broad_phase::Survey;
use crate::math::{greater, lesser};
use crate::world::World;

/// Events for each body in a window: where halos are much of the work, and where they are little.
const SHORT_WINDOW: f64 = 0.1;
const LONG_WINDOW: f64 = 0.25;

/// In a window the fastest body travels at most this many spacings.
const TOP_TRAVEL: f64 = 1.5;

/// A halo allows for this many diameters more than errors usually get in.
const SPARE: f64 = 1.2;

#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub window: f64,
    events_per_body: f64,
    /// The width that the halos have now.
    pub halo: f64,
    /// The greatest speed about the drift now.
    pub top_speed: f64,
    /// The mean of how far errors have got in.
    errors: f64,
    /// Multiplies the allowance for errors.
    caution: f64,
    spacing: f64,
    diameter: f64,
    largest_diameter: f64,
    field: f64,
}

impl Pace {
    pub fn new<const D: usize>(world: &World<D>, survey: &Survey<D>, caution: f64) -> Self {
        let speeds = (0..world.bodies.motion.len())
            .map(|slot| (world.motion_at(slot, world.time).velocity - survey.drift).norm_squared());
        let diameter = 2.0 * survey.typical_radius;
        let pace = Self {
            window: SHORT_WINDOW / survey.event_rate(),
            events_per_body: SHORT_WINDOW,
            halo: 0.0,
            top_speed: speeds.fold(0.0, greater).sqrt(),
            errors: 0.0,
            caution,
            spacing: survey.spacing,
            diameter,
            largest_diameter: 2.0 * survey.largest_radius,
            field: world.field.norm(),
        };
        pace.with_first_halo()
    }

    pub fn with_long_windows(self) -> Self {
        let window = self.window * (LONG_WINDOW / self.events_per_body);
        Self { window, events_per_body: LONG_WINDOW, ..self }.with_first_halo()
    }

    fn with_first_halo(mut self) -> Self {
        self.limit_window();
        // As measured in a dense fluid.
        self.errors =
            (1.7 + 5.0 * self.events_per_body) * self.diameter + self.top_speed * self.window;
        self.halo = 0.0;
        Self { halo: self.next_halo(), ..self }
    }

    fn limit_window(&mut self) {
        let travel = TOP_TRAVEL * self.spacing;
        self.window =
            lesser(lesser(travel / self.top_speed, (travel / self.field).sqrt()), self.window);
    }

    /// A body that starts further than this from a core cannot touch one that starts in it, if none is
    /// faster than `top_speed` at the start or after an event.
    pub fn reach(&self, top_speed: f64, duration: f64) -> f64 {
        (self.largest_diameter + 2.0 * (top_speed + self.field * duration) * duration)
            * (1.0 + 1e-5)
    }

    /// The width for the window after this one.
    pub fn next_halo(&self) -> f64 {
        let spare = SPARE * self.diameter
            + 0.5 * (self.largest_diameter - self.diameter)
            + self.top_speed * self.window;
        let halo = self.reach(self.top_speed, self.window) + self.caution * (self.errors + spare);
        // Each change adds or removes a layer of ghosts.
        if (0.97 * self.halo..1.02 * self.halo).contains(&halo) { self.halo } else { halo }
    }

    /// Learns from a valid window.
    pub fn adapt(&mut self, duration: f64, events_per_body: f64, shallowest_error: f64) {
        // One that a frame cut short says little.
        if duration > 0.5 * self.window {
            self.errors += (greater(0.0, self.halo - shallowest_error) - self.errors) / 8.0;
            let ideal = duration * self.events_per_body / events_per_body;
            self.window = lesser(1.1 * self.window, greater(0.5 * self.window, ideal));
        }
        self.limit_window();
    }
}
