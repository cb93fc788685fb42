//! Work that is done once, on a thread of its own.

use reprise_formats::platform::{self, JoinHandle};

/// Dropping it leaves the work running, and discards its result.
pub struct Job<T>(JoinHandle<T>);

impl<T: Send + 'static> Job<T> {
    pub fn spawn(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(platform::spawn(work))
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    /// Waits for the result. A panic of the work continues here.
    pub fn wait(self) -> T {
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// Takes the job out of `slot` if it has finished, and returns its result.
pub fn take_finished<T: Send + 'static>(slot: &mut Option<Job<T>>) -> Option<T> {
    slot.take_if(|job| job.is_finished()).map(Job::wait)
}
