//! The decoded frames round the play head.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reprise_formats::recording::Reader;

use super::decoder::Decoder;
use super::edition::Edition;
use crate::scene::frame::Frame;
use crate::worker::{Task, Worker};

const MEMORY: usize = 200 << 20;
const BYTES_PER_BODY: usize = 66;

/// Decoding goes only forwards, so playing backwards decodes up to this many frames in a row.
const MOST_IN_A_ROW: usize = 32;

/// A frame, or why it cannot be read.
pub type Decoded = Result<Frame, String>;

#[derive(Clone, Default)]
struct Held(Arc<Mutex<BTreeMap<usize, Decoded>>>);

impl Held {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<usize, Decoded>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone, PartialEq)]
struct Order {
    edition: Edition,
    head: usize,
    is_reversed: bool,
    capacity: usize,
}

pub struct FrameCache {
    held: Held,
    worker: Worker<Order, ()>,
    order: Option<Order>,
}

impl FrameCache {
    pub fn new(mut decoder: Decoder) -> Self {
        let held = Held::default();
        let shared = held.clone();
        let worker = Worker::new(move |order, task| fill(&shared, &mut decoder, &order, task));
        Self { held, worker, order: None }
    }

    /// How many frames of this many bodies it holds.
    pub fn capacity(bodies: usize) -> usize {
        (MEMORY / BYTES_PER_BODY / bodies.max(1)).clamp(2, 2 * MOST_IN_A_ROW + 4)
    }

    /// Has the frames at `head` decoded, and then those that play next.
    pub fn prepare(&mut self, reader: &Reader, head: usize, is_reversed: bool, bodies: usize) {
        let capacity = Self::capacity(bodies);
        let order = Order { edition: Edition(reader.clone()), head, is_reversed, capacity };
        if self.order.as_ref() != Some(&order) {
            self.order = Some(order.clone());
            self.worker.ask(order);
        }
    }

    pub fn get(&self, number: usize) -> Option<Decoded> {
        self.held.lock().get(&number).cloned()
    }

    pub fn nearest(&self, number: usize) -> Option<Frame> {
        let held = self.held.lock();
        let sound = held.iter().filter_map(|(other, frame)| Some((other, frame.as_ref().ok()?)));
        sound.min_by_key(|(other, _)| other.abs_diff(number)).map(|(_, frame)| frame.clone())
    }
}

impl Order {
    /// The frames to hold, in the order to decode them.
    fn frames(&self) -> Vec<usize> {
        let head = self.head;
        let mut frames: Vec<usize> = if self.capacity < 6 {
            (head..head + self.capacity).collect()
        } else if self.is_reversed {
            let run = (self.capacity - 3) / 2;
            let start = (head / run * run).saturating_sub(1);
            (start..=head + 2).chain(start.saturating_sub(run)..start).collect()
        } else {
            (head.saturating_sub(1)..).take(self.capacity.min(10)).collect()
        };
        frames.retain(|&number| number < self.edition.0.frame_count());
        frames
    }
}

fn fill(held: &Held, decoder: &mut Decoder, order: &Order, task: &Task<()>) {
    let wanted = order.frames();
    for &number in &wanted {
        if held.lock().contains_key(&number) {
            continue;
        }
        while let Some(unwanted) = make_room(held, order, &wanted) {
            // Outside the lock: freeing a large frame takes a while.
            drop(unwanted);
        }
        let frame = decoder.read(&order.edition.0, number).map_err(|error| error.to_string());
        held.lock().insert(number, frame);
        if task.is_superseded() {
            return;
        }
    }
}

fn make_room(held: &Held, order: &Order, wanted: &[usize]) -> Option<Decoded> {
    let mut held = held.lock();
    let unwanted = held.keys().copied().filter(|number| !wanted.contains(number));
    let farthest = unwanted.max_by_key(|number| number.abs_diff(order.head))?;
    if held.len() < order.capacity { None } else { held.remove(&farthest) }
}
