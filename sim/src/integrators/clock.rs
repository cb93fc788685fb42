//! The times at which fixed steps end.

/// Times are `origin + steps * dt`, never a running sum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StepClock {
    pub origin: f64,
    pub dt: f64,
}

impl StepClock {
    #[inline(always)]
    pub fn time_after(self, steps: u64) -> f64 {
        self.origin + steps as f64 * self.dt
    }

    /// The number of steps that end nearest to `time`.
    pub fn steps_to(self, time: f64) -> u64 {
        ((time - self.origin) / self.dt).round() as u64
    }
}
