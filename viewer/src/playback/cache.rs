//! The decoded frames around the play head.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::decoder::Decoder;
use super::revision::RecordingRevision;
use crate::scene::frame::Frame;
use crate::worker::{Task, Worker};

const MEMORY: usize = 200 << 20;
const BYTES_PER_BODY: usize = 66;

/// Decoding goes only forwards, so playing backwards decodes up to this many frames in a row.
const MAX_RUN_LENGTH: usize = 32;

/// A frame, or why it cannot be read.
pub type Decoded = Result<Frame, String>;

#[derive(Clone, Default)]
struct SharedFrames(Arc<Mutex<BTreeMap<usize, Decoded>>>);

impl SharedFrames {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<usize, Decoded>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone, PartialEq)]
struct Prefetch {
    recording: RecordingRevision,
    head: usize,
    is_reversed: bool,
    capacity: usize,
}

pub struct FrameCache {
    cached: SharedFrames,
    worker: Worker<Prefetch, ()>,
    prefetch: Option<Prefetch>,
}

impl FrameCache {
    pub fn new(mut decoder: Decoder) -> Self {
        let cached = SharedFrames::default();
        let shared = cached.clone();
        let worker =
            Worker::new(move |prefetch, task| fill(&shared, &mut decoder, &prefetch, task));
        Self { cached, worker, prefetch: None }
    }

    /// How many frames of this many bodies it holds.
    pub fn capacity(bodies: usize) -> usize {
        (MEMORY / BYTES_PER_BODY / bodies.max(1)).clamp(2, 2 * MAX_RUN_LENGTH + 4)
    }

    /// Requests the frames at the play head, and then those that play next.
    pub fn prepare(
        &mut self,
        recording: &RecordingRevision,
        head: usize,
        is_reversed: bool,
        bodies: usize,
    ) {
        let capacity = Self::capacity(bodies);
        let prefetch = Prefetch { recording: recording.clone(), head, is_reversed, capacity };
        if self.prefetch.as_ref() != Some(&prefetch) {
            self.prefetch = Some(prefetch.clone());
            self.worker.send(prefetch);
        }
    }

    pub fn get(&self, number: usize) -> Option<Decoded> {
        self.cached.lock().get(&number).cloned()
    }

    pub fn nearest(&self, number: usize) -> Option<Frame> {
        let cached = self.cached.lock();
        let undamaged =
            cached.iter().filter_map(|(other, frame)| Some((other, frame.as_ref().ok()?)));
        undamaged.min_by_key(|(other, _)| other.abs_diff(number)).map(|(_, frame)| frame.clone())
    }
}

impl Prefetch {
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
        frames.retain(|&number| number < self.recording.frame_count());
        frames
    }
}

fn fill(cached: &SharedFrames, decoder: &mut Decoder, prefetch: &Prefetch, task: &Task<()>) {
    let wanted = prefetch.frames();
    for &number in &wanted {
        if cached.lock().contains_key(&number) {
            continue;
        }
        while let Some(unwanted) = evict(cached, prefetch, &wanted) {
            // Outside the lock: freeing a large frame takes a while.
            drop(unwanted);
        }
        let frame =
            decoder.read(prefetch.recording.reader(), number).map_err(|error| error.to_string());
        cached.lock().insert(number, frame);
        if task.should_stop() {
            return;
        }
    }
}

fn evict(cached: &SharedFrames, prefetch: &Prefetch, wanted: &[usize]) -> Option<Decoded> {
    let mut cached = cached.lock();
    let unwanted = cached.keys().copied().filter(|number| !wanted.contains(number));
    let farthest = unwanted.max_by_key(|number| number.abs_diff(prefetch.head))?;
    if cached.len() < prefetch.capacity { None } else { cached.remove(&farthest) }
}
