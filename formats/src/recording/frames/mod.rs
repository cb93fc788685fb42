//! Frames: the bodies to within `precision`, each frame stored as its change from the one before.

mod block;
mod quantizer;
mod sparse;

use std::ops::Range;

use block::{BLOCK_IDS, Block};
pub(super) use quantizer::Quantizer;
use rayon::prelude::*;

use super::error::Malformed;
use super::v1;
use crate::snapshot::{Sample, Snapshot, StateHasher, hashed_bytes};

/// The most blocks that are encoded side by side. Each needs most of a megabyte of scratch.
const MAX_PARALLEL_BLOCKS: usize = 16;

/// Encodes or decodes each frame against the one before. A new codec starts with a key frame.
#[derive(Default)]
pub(super) struct DeltaCodec {
    blocks: Vec<Block>,
}

/// Reused buffers: the exact bodies of some blocks, and the bytes that are hashed for them.
#[derive(Default)]
pub(super) struct Scratch(Vec<(Snapshot, Vec<u8>)>);

impl DeltaCodec {
    /// The next frame, and the hash of the exact state.
    pub fn encode(
        &mut self,
        sample: &dyn Sample,
        quantizer: Quantizer,
        has_velocities: bool,
        scratch: &mut Scratch,
    ) -> (v1::Frame, u64) {
        let at_once = rayon::current_num_threads().min(MAX_PARALLEL_BLOCKS);
        scratch.0.resize_with(at_once, Default::default);
        let (numbers, rows): (Vec<_>, Vec<_>) = rows_by_block(sample).into_iter().unzip();
        self.keep(numbers);
        let mut hasher = StateHasher::default();
        let mut blocks = Vec::with_capacity(rows.len());
        for (batch, rows) in self.blocks.chunks_mut(at_once).zip(rows.chunks(at_once)) {
            let jobs = batch.par_iter_mut().zip(rows).zip(&mut scratch.0);
            blocks.par_extend(jobs.map(|((block, rows), (bodies, bytes))| {
                sample.read(rows.clone(), bodies);
                hashed_bytes(bodies, bytes);
                block.encode(bodies, quantizer, has_velocities)
            }));
            scratch.0[..rows.len()].iter().for_each(|(_, bytes)| hasher.update(bytes));
        }
        (v1::Frame { has_velocities, blocks }, hasher.digest())
    }

    pub fn decode(&mut self, payload: &[u8], quantizer: Quantizer) -> Result<(), Malformed> {
        let frame: v1::Frame = v1::from_bytes(payload)?;
        let numbers: Vec<u32> = frame.blocks.iter().map(|block| block.number).collect();
        Malformed::unless(
            numbers.is_sorted_by(|a, b| a < b)
                && numbers.last() <= Some(&(u32::MAX / BLOCK_IDS as u32)),
            "its blocks are out of order",
        )?;
        self.keep(numbers);
        let jobs = self.blocks.par_iter_mut().zip(&frame.blocks);
        jobs.try_for_each(|(block, stored)| block.decode(stored, quantizer, frame.has_velocities))
    }

    /// Replaces everything in `into` by the frame decoded last.
    pub fn read(&self, time: f64, quantizer: Quantizer, into: &mut Snapshot) {
        into.reset(time, quantizer.dimensions);
        self.blocks.iter().for_each(|block| block.append_to(into, quantizer));
    }

    /// Leaves exactly these blocks. Those that the previous frame had keep their state.
    fn keep(&mut self, numbers: Vec<u32>) {
        let mut old = std::mem::take(&mut self.blocks).into_iter().peekable();
        self.blocks.extend(numbers.into_iter().map(|number| {
            while old.next_if(|block| block.number < number).is_some() {}
            old.next_if(|block| block.number == number).unwrap_or_else(|| Block::empty(number))
        }));
    }
}

/// The number and the rows of each block that has bodies.
fn rows_by_block(sample: &dyn Sample) -> Vec<(u32, Range<usize>)> {
    let mut one = Snapshot::default();
    let mut id_in = |row: usize| {
        sample.read(row..row + 1, &mut one);
        one.ids[0].0 as usize
    };
    let mut blocks = Vec::new();
    let mut start = 0;
    while start < sample.body_count() {
        let first = id_in(start);
        let number = first / BLOCK_IDS;
        let mut end = sample.body_count().min(start + (BLOCK_IDS - first % BLOCK_IDS));
        // Unless bodies are gone, the first probe settles it.
        let (mut inside, mut probe) = (start, end - 1);
        while inside + 1 < end {
            *if id_in(probe) / BLOCK_IDS == number { &mut inside } else { &mut end } = probe;
            probe = inside.midpoint(end);
        }
        blocks.push((number as u32, start..end));
        start = end;
    }
    blocks
}
