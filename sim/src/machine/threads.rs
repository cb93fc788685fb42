//! The threads of a machine.

use std::sync::OnceLock;

use reprise_formats::platform::{ThreadPool, on_this_thread, thread_pool};

use crate::error::Error;

/// Up to this many bodies, a step takes less time than waking another thread for it.
const INLINE_BODIES: usize = 256;

#[derive(Debug)]
pub(super) enum Threads {
    Pool(ThreadPool),
    /// Small scenes run on the calling thread. The pool starts when a larger one needs it, and if
    /// it cannot, that one runs on the calling thread too.
    OnDemand {
        count: Option<usize>,
        pool: OnceLock<Option<ThreadPool>>,
    },
}

impl Threads {
    pub fn start(count: Option<usize>) -> Result<Self, Error> {
        let pool = thread_pool(count).map(Self::Pool);
        pool.map_err(|error| Error::Machine(format!("cannot start threads: {error}")))
    }

    /// Runs `work` for a scene of this many bodies.
    pub fn install<T: Send>(&self, bodies: usize, work: impl FnOnce() -> T + Send) -> T {
        let pool = match self {
            Self::Pool(pool) => Some(pool),
            Self::OnDemand { count, .. } if bodies <= INLINE_BODIES || *count == Some(1) => None,
            Self::OnDemand { count, pool } => {
                pool.get_or_init(|| thread_pool(*count).ok()).as_ref()
            }
        };
        match pool {
            Some(pool) => pool.install(work),
            None => on_this_thread(work),
        }
    }
}
