//! Work that may take long. On a desktop it runs on its job's thread. In a browser it runs in a Web
//! Worker, which shares no memory: so it is a plain function, and all that it needs is a [`Message`].

#[cfg(target_family = "wasm")]
mod web_worker;

use reprise_sim::Machine;
#[cfg(target_family = "wasm")]
pub use web_worker::run;

use crate::channel::{Port, channel};
use crate::error::Result;

#[cfg(not(target_family = "wasm"))]
pub trait Message: Send + 'static {}
#[cfg(not(target_family = "wasm"))]
impl<T: Send + 'static> Message for T {}

#[cfg(target_family = "wasm")]
pub trait Message: serde::Serialize + serde::de::DeserializeOwned + Send + 'static {}
#[cfg(target_family = "wasm")]
impl<T: serde::Serialize + serde::de::DeserializeOwned + Send + 'static> Message for T {}

/// Begins work that takes commands from a port, and posts its updates there.
pub type Start<Setup, Command, Update, Work> = fn((Setup, Port<Command, Update>), &Machine) -> Work;

/// A function that can be part of a message.
pub struct Function<Argument, Output>(pub fn(Argument, &Machine) -> Output);

/// Runs it to its end.
#[cfg(not(target_family = "wasm"))]
pub async fn run<Setup: Message, Command: Message, Update: Message, Outcome: Message, Work>(
    work: Start<Setup, Command, Update, Work>,
    setup: Setup,
    port: Port<Command, Update>,
    machine: &Machine,
) -> Result<Outcome>
where
    Work: Future<Output = Result<Outcome>> + 'static,
{
    work((setup, port), machine).await
}

/// Runs work that only has a result.
pub async fn call<Argument: Message, Outcome: Message>(
    work: fn(Argument, &Machine) -> Result<Outcome>,
    argument: Argument,
    machine: &Machine,
) -> Result<Outcome> {
    let (_handle, port) = channel::<(), ()>();
    run(
        |((Function(work), argument), _), machine| std::future::ready(work(argument, machine)),
        (Function(work), argument),
        port,
        machine,
    )
    .await
}
