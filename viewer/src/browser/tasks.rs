//! Tasks that take turns, where a desktop has threads.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

thread_local! {
    static TASKS: RefCell<Vec<Pin<Box<dyn Future<Output = ()>>>>> = RefCell::default();
    static NEXT_TURN: Cell<Option<Duration>> = const { Cell::new(None) };
}

pub fn spawn(task: impl Future<Output = ()> + 'static) {
    TASKS.with_borrow_mut(|tasks| tasks.push(Box::pin(task)));
}

/// Gives each task a turn, those that start meanwhile too. Returns how soon one wants another.
pub fn take_turns() -> Option<Duration> {
    let mut waiting = Vec::new();
    while TASKS.with_borrow(|tasks| !tasks.is_empty()) {
        for mut task in TASKS.take() {
            if task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
                waiting.push(task);
            }
        }
    }
    TASKS.set(waiting);
    NEXT_TURN.take()
}

/// Ends this turn. On the page the next comes with a frame; in a worker with a message, or `within`.
pub async fn next_turn(within: Option<Duration>) {
    NEXT_TURN.set(NEXT_TURN.get().into_iter().chain(within).min());
    let mut has_waited = false;
    poll_fn(
        |_| if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await
}
