//! Both ends of the way between a port on the page and its work in a Web Worker.
//!
//! The worker sends an update only once the page has taken the last, so none pile up.
#![allow(unsafe_code, reason = "a function is sent as its number, and exports have no safe form")]

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use reprise_formats::platform::{self, FileChange, ListedFile};
use reprise_sim::Machine;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Function, Message, Start};
use crate::browser::messages::Connection;
use crate::browser::{blobs, script, tasks};
use crate::channel::{Closing, Port, channel};
use crate::error::{Error, Result};

/// What comes before the commands in a message.
#[derive(Default, Serialize, Deserialize)]
struct Header {
    /// In the first message, whose body is its argument.
    start: Option<Function<Vec<u8>, ()>>,
    files: Vec<ListedFile>,
    has_taken_update: bool,
    is_closed: bool,
}

impl<Argument, Output> Serialize for Function<Argument, Output> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        (self.0 as usize).serialize(out)
    }
}

impl<'de, Argument, Output> Deserialize<'de> for Function<Argument, Output> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        let number = usize::deserialize(from)? as *const ();
        // SAFETY: a function is its place in the module's table, which is the same in every
        // instance. Messages come only from this module, and are decoded as the type that was sent.
        Ok(Self(unsafe {
            std::mem::transmute::<*const (), fn(Argument, &Machine) -> Output>(number)
        }))
    }
}

/// Dropping it ends the worker at once.
struct WebWorker {
    id: u32,
    connection: Connection,
}

impl Drop for WebWorker {
    fn drop(&mut self) {
        script::stop_worker(self.id);
    }
}

impl WebWorker {
    async fn post(&mut self, mut header: Header, body: Vec<u8>) -> Result<()> {
        if std::mem::take(&mut self.connection.needs_files) {
            header.files = blobs::store_files().await.map_err(of_files)?;
            for file in &header.files {
                script::share_file(self.id, file.version);
            }
            script::forget_unshared_files(self.id);
        }
        script::post_to_worker(self.id, &[self.connection.encode(&header), body].concat());
        Ok(())
    }

    /// Takes in the files that it has written, and returns the rest of its next message.
    fn receive(&mut self) -> Result<Option<Vec<u8>>> {
        let message = script::take_from_worker(self.id).transpose().map_err(Error::Message)?;
        let Some(message) = message else { return Ok(None) };
        let (changes, body) = split::<Vec<FileChange>>(&message);
        changes.into_iter().try_for_each(FileChange::apply).map_err(of_files)?;
        Ok(Some(body))
    }
}

fn of_files(error: std::io::Error) -> Error {
    Error::Message(format!("cannot share a file with a worker: {error}"))
}

/// A body may name files that its header brings, so it is decoded later.
fn split<Head: Message>(message: &[u8]) -> (Head, Vec<u8>) {
    let (head, body) = postcard::take_from_bytes(message).expect("both ends run the same module");
    (head, body.into())
}

/// Runs it to its end.
pub async fn run<Setup: Message, Command: Message, Update: Message, Outcome: Message, Work>(
    work: Start<Setup, Command, Update, Work>,
    setup: Setup,
    port: Port<Command, Update>,
    _: &Machine,
) -> Result<Outcome>
where
    Work: Future<Output = Result<Outcome>> + 'static,
{
    let mut worker = WebWorker { id: script::start_worker(), connection: Connection::default() };
    let body = worker.connection.encode(&(Function(work), setup));
    let start = Function(|body, machine| {
        tasks::spawn(serve::<Setup, Command, Update, Outcome, Work>(body, machine.clone()))
    });
    worker.connection.needs_files = true;
    worker.post(Header { start: Some(start), ..Header::default() }, body).await?;
    let (mut has_given_update, mut has_closed) = (false, false);
    while port.closed() != Some(Closing::Abandoned) {
        let (commands, is_closed) =
            (port.take_commands().unwrap_or_default(), port.closed().is_some());
        let has_room = is_closed || !port.has_unread(|_| true);
        let has_taken_update = has_room && std::mem::take(&mut has_given_update);
        if !commands.is_empty()
            | has_taken_update
            | (std::mem::replace(&mut has_closed, is_closed) != is_closed)
        {
            let body = worker.connection.encode(&commands);
            worker.post(Header { has_taken_update, is_closed, ..Header::default() }, body).await?;
        }
        if has_room && let Some(body) = worker.receive()? {
            let (update, outcome): (Option<Update>, Option<Result<Outcome>>) =
                worker.connection.decode(&body);
            update.into_iter().for_each(|update| port.replace_update(update));
            has_given_update = true;
            if let Some(outcome) = outcome {
                return outcome;
            }
        }
        tasks::next_turn(None).await;
    }
    Err(Error::Message("it was cancelled".into()))
}

thread_local! {
    /// In a worker: the messages since its last turn.
    static INBOX: RefCell<Vec<(Header, Vec<u8>)>> = RefCell::default();
}

async fn serve<Setup: Message, Command: Message, Update: Message, Outcome: Message, Work>(
    first: Vec<u8>,
    machine: Machine,
) where
    Work: Future<Output = Result<Outcome>> + 'static,
{
    let (mut connection, (handle, port)) = (Connection::default(), channel::<Command, Update>());
    let (Function(work), setup): (Function<_, Work>, Setup) = connection.decode(&first);
    let mut work = pin!(work((setup, port), &machine));
    let (mut page_has_room, mut has_posted) = (true, false);
    poll_fn(|context| {
        for (header, body) in INBOX.take() {
            connection.decode::<Vec<Command>>(&body).into_iter().for_each(|it| handle.send(it));
            page_has_room |= header.has_taken_update;
            if header.is_closed {
                handle.close();
            }
        }
        let mut post = |outcome: Option<Result<Outcome>>| {
            // Half a fork would only take the room of the session that goes on.
            let is_false_start = !std::mem::replace(&mut has_posted, true)
                && matches!(outcome, Some(Err(_)))
                && !handle.has_update();
            let (changes, outcome) = if is_false_start {
                (Vec::new(), outcome.map(|outcome| outcome.map_err(Error::without_remains)))
            } else {
                (platform::take_file_changes().expect("a file in memory can be read"), outcome)
            };
            let body = connection.encode(&(handle.take_update(), outcome));
            script::post_to_page(&[connection.encode(&changes), body].concat());
        };
        let mut post_update = || {
            if page_has_room && handle.has_update() {
                page_has_room = false;
                post(None);
            }
        };
        // Also before the work's turn, which may be long.
        post_update();
        let Poll::Ready(outcome) = work.as_mut().poll(context) else {
            post_update();
            return Poll::Pending;
        };
        post(Some(outcome));
        Poll::Ready(())
    })
    .await;
}

/// In a worker, takes a message from the page.
#[unsafe(no_mangle)]
extern "C" fn reprise_receive() {
    let (mut header, body) = split::<Header>(&script::pop_bytes());
    platform::mount_files(std::mem::take(&mut header.files), script::read_from_page);
    match header.start {
        Some(Function(start)) => {
            script::connect();
            start(body, &Machine::on_demand(Some(1)));
        }
        None => INBOX.with_borrow_mut(|inbox| inbox.push((header, body))),
    }
}

/// In a worker, works for a while. Returns the milliseconds until it has more to do, or infinity.
#[unsafe(no_mangle)]
extern "C" fn reprise_work() -> f64 {
    tasks::take_turns().map_or(f64::INFINITY, |wait| wait.as_secs_f64() * 1e3)
}
