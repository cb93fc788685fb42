//! Commands from the window to some work, and that work's news since the window last looked.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The window's end. Dropping it closes the channel.
pub struct Handle<Command, Update>(Arc<Shared<Command, Update>>);

/// The work's end.
pub struct Port<Command, Update>(Arc<Shared<Command, Update>>);

struct Shared<Command, Update> {
    state: Mutex<State<Command, Update>>,
    changed: Condvar,
}

struct State<Command, Update> {
    commands: Vec<Command>,
    update: Option<Update>,
    closed: Option<Closing>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Closing {
    /// The window waits for the work to end.
    Awaited,
    Abandoned,
}

pub fn channel<Command, Update>() -> (Handle<Command, Update>, Port<Command, Update>) {
    let state = Mutex::new(State { commands: Vec::new(), update: None, closed: None });
    let shared = Arc::new(Shared { state, changed: Condvar::new() });
    (Handle(Arc::clone(&shared)), Port(shared))
}

impl<Command, Update> Shared<Command, Update> {
    fn state(&self) -> MutexGuard<'_, State<Command, Update>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn close(&self, closing: Closing) {
        self.state().closed.get_or_insert(closing);
        self.changed.notify_one();
    }
}

impl<Command, Update> State<Command, Update> {
    fn is_quiet(&self) -> bool {
        self.commands.is_empty() && self.closed.is_none()
    }
}

impl<Command, Update> Handle<Command, Update> {
    pub fn send(&self, command: Command) {
        self.0.state().commands.push(command);
        self.0.changed.notify_one();
    }

    pub fn has_update(&self) -> bool {
        self.0.state().update.is_some()
    }

    pub fn take_update(&self) -> Option<Update> {
        self.0.state().update.take()
    }

    /// The work carries out the commands that it has, and ends.
    pub fn close(&self) {
        self.0.close(Closing::Awaited);
    }
}

impl<Command, Update> Drop for Handle<Command, Update> {
    fn drop(&mut self) {
        self.0.close(Closing::Abandoned);
    }
}

impl<Command, Update> Port<Command, Update> {
    /// Adds to the update that the window will take next.
    pub fn post(&self, write: impl FnOnce(&mut Update))
    where
        Update: Default,
    {
        write(self.0.state().update.get_or_insert_default());
    }

    /// In place of any update that has not been taken.
    pub fn replace_update(&self, update: Update) {
        self.0.state().update = Some(update);
    }

    pub fn has_unread(&self, test: impl FnOnce(&Update) -> bool) -> bool {
        self.0.state().update.as_ref().is_some_and(test)
    }

    /// Whether it is open, and has no command.
    pub fn is_quiet(&self) -> bool {
        self.0.state().is_quiet()
    }

    pub fn closed(&self) -> Option<Closing> {
        self.0.state().closed
    }

    /// Waits for as long as it is quiet, or at most `timeout`.
    pub async fn wait(&self, timeout: Option<Duration>) {
        #[cfg(not(target_family = "wasm"))]
        {
            let (changed, state) = (&self.0.changed, self.0.state());
            match timeout {
                Some(timeout) => {
                    drop(changed.wait_timeout_while(state, timeout, |it| it.is_quiet()))
                }
                None => drop(changed.wait_while(state, |it| it.is_quiet())),
            }
        }
        // Commands arrive between turns, and the work may want its next turn as soon as they have.
        #[cfg(target_family = "wasm")]
        while self.is_quiet() {
            crate::browser::tasks::next_turn(timeout).await;
            if timeout.is_some() {
                break;
            }
        }
    }

    /// None once it is closed, and all have been taken.
    pub fn take_commands(&self) -> Option<Vec<Command>> {
        let mut state = self.0.state();
        (state.closed.is_none() || !state.commands.is_empty())
            .then(|| std::mem::take(&mut state.commands))
    }
}

impl<Command, Update> Clone for Port<Command, Update> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}
