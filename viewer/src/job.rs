//! Work that is done once, beside the window: on a thread of its own, or in a browser between frames.

use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

#[cfg(target_family = "wasm")]
use between_frames::{JoinHandle, start};
#[cfg(not(target_family = "wasm"))]
use on_thread::{JoinHandle, start};

const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Dropping it leaves the work running, and discards its result.
pub struct Job<T>(JoinHandle<T>);

impl<T: Send + 'static> Job<T> {
    pub fn spawn(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::spawn_async(async || work())
    }

    /// For work that waits for other work.
    pub fn spawn_async(work: impl AsyncFnOnce() -> T + Send + 'static) -> Self {
        Self(start(work))
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    /// Blocks until there is a result, which a page cannot do. A panic of the work continues here.
    pub fn wait(self) -> T {
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    pub async fn result(self) -> T {
        until(|| self.is_finished()).await;
        self.wait()
    }
}

/// Takes the job out of `slot` if it has finished, and returns its result.
pub fn take_finished<T: Send + 'static>(slot: &mut Option<Job<T>>) -> Option<T> {
    slot.take_if(|job| job.is_finished()).map(Job::wait)
}

/// Lets other work go on until a test passes.
pub async fn until(mut is_done: impl FnMut() -> bool) {
    while !is_done() {
        #[cfg(not(target_family = "wasm"))]
        reprise_formats::platform::sleep(POLL_INTERVAL);
        #[cfg(target_family = "wasm")]
        crate::browser::tasks::next_turn(Some(POLL_INTERVAL)).await;
    }
}

/// Runs work to its end on this thread. Outside a browser, waiting blocks, so one poll does it.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => unreachable!("a page does not block"),
    }
}

#[cfg(not(target_family = "wasm"))]
mod on_thread {
    pub use reprise_formats::platform::JoinHandle;

    pub fn start<T: Send + 'static>(
        work: impl AsyncFnOnce() -> T + Send + 'static,
    ) -> JoinHandle<T> {
        reprise_formats::platform::spawn(|| super::block_on(work()))
    }
}

#[cfg(target_family = "wasm")]
mod between_frames {
    use std::any::Any;
    use std::sync::{Arc, Mutex};

    pub struct JoinHandle<T>(Arc<Mutex<Option<T>>>);

    pub fn start<T: 'static>(work: impl AsyncFnOnce() -> T + 'static) -> JoinHandle<T> {
        let slot = Arc::new(Mutex::new(None));
        let handle = JoinHandle(Arc::clone(&slot));
        crate::browser::tasks::spawn(async move {
            let outcome = work().await;
            if let Ok(mut slot) = slot.lock() {
                *slot = Some(outcome);
            }
        });
        handle
    }

    impl<T> JoinHandle<T> {
        pub fn is_finished(&self) -> bool {
            self.0.lock().is_ok_and(|slot| slot.is_some())
        }

        pub fn join(self) -> Result<T, Box<dyn Any + Send>> {
            Ok(self.0.lock().ok().and_then(|mut slot| slot.take()).expect("a page does not block"))
        }
    }
}
