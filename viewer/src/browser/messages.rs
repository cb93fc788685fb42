//! The bytes of the messages between the page and one worker. Both run the same module.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use reprise_formats::recording::Reader;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

type AnyShared = Arc<dyn Any + Send + Sync>;

/// What one end remembers of the messages so far, each of which is decoded once and in order.
#[derive(Default)]
pub struct Connection {
    sent: Table,
    received: Table,
    /// The length that each recording had when it was last sent.
    pub sent_lengths: BTreeMap<PathBuf, u64>,
    /// A message names bytes that the other end cannot read yet.
    pub needs_files: bool,
    pub readers: BTreeMap<PathBuf, Reader>,
}

/// The shared values of the last message that had any, and of the one at hand.
#[derive(Default)]
struct Table {
    last: Vec<AnyShared>,
    current: Vec<AnyShared>,
}

impl Table {
    fn end_message(&mut self) {
        if !self.current.is_empty() {
            self.last = std::mem::take(&mut self.current);
        }
    }
}

thread_local! {
    static CURRENT: RefCell<Connection> = RefCell::default();
}

impl Connection {
    pub fn encode(&mut self, value: &impl Serialize) -> Vec<u8> {
        self.during(|| postcard::to_stdvec(value)).expect("every message can be encoded")
    }

    pub fn decode<T: DeserializeOwned>(&mut self, bytes: &[u8]) -> T {
        self.during(|| postcard::from_bytes(bytes)).expect("both ends run the same module")
    }

    /// The one whose message is being encoded or decoded.
    pub fn with_current<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        CURRENT.with_borrow_mut(work)
    }

    fn during<T>(&mut self, work: impl FnOnce() -> T) -> T {
        CURRENT.set(std::mem::take(self));
        let outcome = work();
        *self = CURRENT.take();
        self.sent.end_message();
        self.received.end_message();
        outcome
    }
}

/// A value that is sent once, and then named by its place in the message before.
struct Shared<T>(Arc<T>);

impl<T: Serialize + Any + Send + Sync> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let place = Connection::with_current(|Connection { sent, .. }| {
            let is_same = |&place: &usize| std::ptr::addr_eq(&*sent.last[place], &*self.0);
            // It is most often at or soon after the place that it has now.
            let from = sent.current.len().min(sent.last.len());
            let place = (from..sent.last.len()).chain(0..from).find(is_same);
            sent.current.push(self.0.clone());
            place
        });
        place.ok_or(&*self.0).serialize(out)
    }
}

impl<'de, T: Deserialize<'de> + Any + Send + Sync> Deserialize<'de> for Shared<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let found = Result::<usize, T>::deserialize(from)?;
        Connection::with_current(|Connection { received, .. }| {
            let value = match found {
                Ok(place) => received.last[place].clone().downcast().expect("the tables agree"),
                Err(new) => Arc::new(new),
            };
            received.current.push(value.clone());
            Ok(Self(value))
        })
    }
}

/// For `#[serde(with)]` on an `Arc` that stays the same from message to message.
pub mod shared {
    use super::*;

    pub fn serialize<T, S>(value: &Arc<T>, out: S) -> Result<S::Ok, S::Error>
    where
        T: Serialize + Any + Send + Sync,
        S: Serializer,
    {
        Shared(Arc::clone(value)).serialize(out)
    }

    pub fn deserialize<'de, T, D>(from: D) -> Result<Arc<T>, D::Error>
    where
        T: Deserialize<'de> + Any + Send + Sync,
        D: Deserializer<'de>,
    {
        Shared::deserialize(from).map(|shared| shared.0)
    }
}

/// Like [`shared`], for a queue of them.
pub mod each_shared {
    use std::collections::VecDeque;

    use super::*;

    pub fn serialize<T, S>(values: &VecDeque<Arc<T>>, out: S) -> Result<S::Ok, S::Error>
    where
        T: Serialize + Any + Send + Sync,
        S: Serializer,
    {
        out.collect_seq(values.iter().cloned().map(Shared))
    }

    pub fn deserialize<'de, T, D>(from: D) -> Result<VecDeque<Arc<T>>, D::Error>
    where
        T: Deserialize<'de> + Any + Send + Sync,
        D: Deserializer<'de>,
    {
        Ok(Vec::<Shared<T>>::deserialize(from)?.into_iter().map(|shared| shared.0).collect())
    }
}
