//! Work on the latest request, so that the window never waits.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use reprise_formats::platform::Instant;
use reprise_sim::Machine;

use crate::channel::{Handle, Port, channel};
use crate::error::{Error, Result};
use crate::isolate::{self, Function, Message};
use crate::job::{Job, take_finished};

/// In a browser, a newer request arrives only once the work has paused, which it does this often.
const TIME_SLICE: Option<Duration> =
    if crate::IS_IN_BROWSER { Some(Duration::from_millis(12)) } else { None };

static FAILURES: Mutex<Vec<Error>> = Mutex::new(Vec::new());

/// Why workers have ended since the last call, as one does that a browser gives no more memory.
pub fn take_failures() -> Vec<Error> {
    FAILURES.lock().map(|mut failures| std::mem::take(&mut *failures)).unwrap_or_default()
}

/// Dropping it supersedes the current request and ends the work.
pub struct Worker<Request, Response> {
    handle: Handle<(u64, Request), Update<Response>>,
    job: Option<Job<Result<()>>>,
    requested: u64,
    received: Update<Response>,
}

#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
struct Update<Response> {
    responses: Vec<Response>,
    /// The number of the last request that is done.
    finished: u64,
}

impl<Response> Default for Update<Response> {
    fn default() -> Self {
        Self { responses: Vec::new(), finished: 0 }
    }
}

/// The work on one request.
pub struct Task<'a, Response> {
    is_superseded: &'a (dyn Fn() -> bool + Sync),
    respond: &'a (dyn Fn(Response) + Sync),
    pause_at: Option<Instant>,
    has_paused: AtomicBool,
}

impl<Response> Task<'_, Response> {
    /// Whether to return now: for a newer request, or to be given this one again after a pause.
    pub fn should_stop(&self) -> bool {
        if self.pause_at.is_some_and(|time| Instant::now() >= time) {
            self.has_paused.store(true, Ordering::Relaxed);
        }
        self.has_paused() || (self.is_superseded)()
    }

    pub fn has_paused(&self) -> bool {
        self.has_paused.load(Ordering::Relaxed)
    }

    pub fn respond(&self, response: Response) {
        (self.respond)(response);
    }
}

impl<Request: Clone + Send + 'static, Response: Send + 'static> Worker<Request, Response> {
    /// For short work, which a page does itself between its frames.
    pub fn new(work: impl FnMut(Request, &Task<Response>) + Send + 'static) -> Self {
        Self::start(async |port| serve(work, port).await)
    }

    /// For work that may be long. `make` builds it from `setup`, when the first request comes.
    pub fn isolated<Setup: Message, Work: FnMut(Request, &Task<Response>) + 'static>(
        machine: &Machine,
        setup: Setup,
        make: fn(Setup, &Machine) -> Work,
    ) -> Self
    where
        Request: Message,
        Response: Message,
    {
        let machine = machine.clone();
        Self::start(async move |port| {
            port.wait(None).await;
            if port.closed().is_some() {
                return Ok(());
            }
            isolate::run(
                |((Function(make), setup), port), machine| serve(make(setup, machine), port),
                (Function(make), setup),
                port,
                &machine,
            )
            .await
        })
    }

    fn start(
        work: impl AsyncFnOnce(Port<(u64, Request), Update<Response>>) -> Result<()> + Send + 'static,
    ) -> Self {
        let (handle, port) = channel();
        let job = Some(Job::spawn_async(async || work(port).await));
        Self { handle, job, requested: 0, received: Update::default() }
    }

    pub fn send(&mut self, request: Request) {
        self.requested += 1;
        if self.job.is_some() {
            self.handle.send((self.requested, request));
        }
    }

    /// The responses that have come since the last call.
    pub fn responses(&mut self) -> impl Iterator<Item = Response> {
        self.receive();
        self.received.responses.drain(..)
    }

    /// Whether every response has been sent. Call this before taking them, or one may be missed.
    pub fn is_idle(&mut self) -> bool {
        self.receive();
        self.received.finished == self.requested || self.job.is_none()
    }

    fn receive(&mut self) {
        if let Some(Update { responses, finished }) = self.handle.take_update() {
            self.received.responses.extend(responses);
            self.received.finished = self.received.finished.max(finished);
        }
        if let Some(Err(error)) = take_finished(&mut self.job)
            && let Ok(mut failures) = FAILURES.lock()
        {
            failures.push(error);
        }
    }
}

async fn serve<Request: Clone + Send, Response: Send>(
    mut work: impl FnMut(Request, &Task<Response>),
    port: Port<(u64, Request), Update<Response>>,
) -> Result<()> {
    let mut paused = None;
    loop {
        port.wait(paused.is_some().then_some(Duration::ZERO)).await;
        let Some(mut requests) = port.take_commands().filter(|_| port.closed().is_none()) else {
            return Ok(());
        };
        let Some((number, request)) = requests.pop().or(paused.take()) else { continue };
        drop(requests);
        let again = TIME_SLICE.map(|_| (number, request.clone()));
        let task = Task {
            is_superseded: &|| !port.is_quiet(),
            respond: &|response| port.post(|update| update.responses.push(response)),
            pause_at: TIME_SLICE.map(|slice| Instant::now() + slice),
            has_paused: AtomicBool::new(false),
        };
        work(request, &task);
        paused = again.filter(|_| task.has_paused());
        if paused.is_none() {
            port.post(|update| update.finished = number);
        }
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
    /// As [`Worker::new`].
    pub fn new(mut work: impl FnMut(Request) -> Response + Send + 'static) -> Self {
        Self::of(Worker::new(move |request, task| task.respond(work(request))))
    }

    /// As [`Worker::isolated`].
    pub fn isolated<Setup: Message, Work: FnMut(Request) -> Response + 'static>(
        machine: &Machine,
        setup: Setup,
        make: fn(Setup, &Machine) -> Work,
    ) -> Self
    where
        Request: Message,
        Response: Message,
    {
        Self::of(Worker::isolated(
            machine,
            (Function(make), setup),
            |(Function(make), setup), machine| {
                let mut work = make(setup, machine);
                move |request, task: &Task<Response>| task.respond(work(request))
            },
        ))
    }

    fn of(worker: Worker<Request, Response>) -> Self {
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

#[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
struct Slice<Response> {
    outcome: Result<(Response, bool)>,
    /// It changes while there is more to do, so that the request is sent again.
    next: u64,
}

impl<Request: Clone + PartialEq + Message, Response: Message> Progressive<Request, Response> {
    /// As [`Worker::isolated`].
    pub fn isolated<Setup: Message, Work: FnMut(&Request) -> Result<(Response, bool)> + 'static>(
        machine: &Machine,
        setup: Setup,
        make: fn(Setup, &Machine) -> Work,
    ) -> Self {
        Self(BackgroundValue::isolated(
            machine,
            (Function(make), setup),
            |(Function(make), setup), machine| {
                let mut work = make(setup, machine);
                move |(request, number): (Request, u64)| {
                    let outcome = work(&request);
                    Slice { next: number + u64::from(matches!(outcome, Ok((_, false)))), outcome }
                }
            },
        ))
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
