//! A thread that works on the latest request, so that the window never waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use reprise_formats::platform::{self, Instant};

use crate::error::{Error, Result};

/// Dropping it supersedes the current request and ends the thread.
pub struct Worker<Request, Response> {
    requests: Sender<(u64, Request)>,
    responses: Receiver<Response>,
    counts: Arc<Counts>,
}

#[derive(Default)]
struct Counts {
    requested: AtomicU64,
    finished: AtomicU64,
}

/// The work on one request.
pub struct Task<'a, Response> {
    number: u64,
    counts: &'a Counts,
    responses: &'a Sender<Response>,
}

impl<Response> Task<'_, Response> {
    /// Whether a newer request has come, or the worker has been dropped.
    pub fn is_superseded(&self) -> bool {
        self.counts.requested.load(Ordering::Relaxed) != self.number
    }

    pub fn respond(&self, response: Response) {
        // The worker may have been dropped.
        let _ = self.responses.send(response);
    }
}

impl<Request: Send + 'static, Response: Send + 'static> Worker<Request, Response> {
    pub fn new(mut work: impl FnMut(Request, &Task<Response>) + Send + 'static) -> Self {
        let (requests, pending) = channel();
        let (sender, responses) = channel();
        let counts = Arc::<Counts>::default();
        let shared = Arc::clone(&counts);
        platform::spawn(move || {
            while let Ok(first) = pending.recv() {
                let (number, request) = pending.try_iter().last().unwrap_or(first);
                work(request, &Task { number, counts: &shared, responses: &sender });
                shared.finished.store(number, Ordering::Release);
            }
        });
        Self { requests, responses, counts }
    }

    pub fn send(&self, request: Request) {
        let number = self.counts.requested.fetch_add(1, Ordering::Relaxed) + 1;
        self.requests.send((number, request)).expect("a worker thread has panicked");
    }

    /// The responses that have come since the last call.
    pub fn responses(&self) -> impl Iterator<Item = Response> {
        self.responses.try_iter()
    }

    /// Whether every response has been sent. Call this before taking them, or one may be missed.
    pub fn is_idle(&self) -> bool {
        self.counts.finished.load(Ordering::Acquire)
            == self.counts.requested.load(Ordering::Relaxed)
    }
}

impl<Request, Response> Drop for Worker<Request, Response> {
    fn drop(&mut self) {
        self.counts.requested.store(u64::MAX, Ordering::Relaxed);
    }
}

/// A value that a worker recomputes when its request changes. It finishes each request that it
/// starts, so there are results however fast the requests come.
pub struct BackgroundValue<Request, Response> {
    worker: Worker<Request, Response>,
    requested: Option<Request>,
    latest: Option<Response>,
    is_current: bool,
}

impl<Request: Clone + PartialEq + Send + 'static, Response: Send + 'static>
    BackgroundValue<Request, Response>
{
    pub fn new(mut work: impl FnMut(Request) -> Response + Send + 'static) -> Self {
        let worker = Worker::new(move |request, task| task.respond(work(request)));
        Self { worker, requested: None, latest: None, is_current: true }
    }

    /// Sets the request, or with `None` clears the value. Returns whether a new value has come.
    pub fn update(&mut self, request: Option<Request>) -> bool {
        let is_idle = self.worker.is_idle();
        let response = self.worker.responses().last();
        let is_new = response.is_some();
        self.latest = response.or(self.latest.take()).filter(|_| request.is_some());
        self.is_current = request.is_none() || (is_idle && request == self.requested);
        match request {
            Some(request) if is_idle && !self.is_current => {
                self.requested = Some(request.clone());
                self.worker.send(request);
            }
            Some(_) => {}
            None => self.requested = None,
        }
        is_new
    }

    pub fn latest(&self) -> Option<&Response> {
        self.latest.as_ref()
    }

    pub fn is_current(&self) -> bool {
        self.is_current
    }
}

/// A value that takes long, and is worked on in slices: the work returns what it has so far, and
/// whether that is whole. After an error it rests for good.
pub struct Progressive<Request, Response>(BackgroundValue<(Request, u64), Slice<Response>>);

struct Slice<Response> {
    outcome: Result<(Response, bool)>,
    /// It changes while there is more to do, so that the request is sent again.
    next: u64,
}

impl<Request: Clone + PartialEq + Send + 'static, Response: Send + 'static>
    Progressive<Request, Response>
{
    pub fn new(
        mut work: impl FnMut(&Request) -> Result<(Response, bool)> + Send + 'static,
    ) -> Self {
        Self(BackgroundValue::new(move |(request, number)| {
            let outcome = work(&request);
            Slice { next: number + u64::from(matches!(outcome, Ok((_, false)))), outcome }
        }))
    }

    pub fn update(&mut self, request: Request) {
        if self.error().is_none() {
            self.0.update(Some((request, self.0.latest().map_or(0, |slice| slice.next))));
        }
    }

    pub fn latest(&self) -> Option<&Response> {
        self.0.latest()?.outcome.as_ref().ok().map(|(response, _)| response)
    }

    pub fn error(&self) -> Option<&Error> {
        self.0.latest()?.outcome.as_ref().err()
    }

    /// Whether the latest value is all that there was to do for its request.
    pub fn is_whole(&self) -> bool {
        self.0.latest().is_some_and(|slice| matches!(slice.outcome, Ok((_, true))))
    }
}

/// A `keep_going` function that returns true for this long.
pub fn time_limit(duration: Duration) -> impl Fn() -> bool + Send {
    let deadline = Instant::now() + duration;
    move || Instant::now() < deadline
}
