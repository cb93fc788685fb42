//! Canonical Huffman codes over bytes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::bits::{BitReader, BitWriter};
use crate::recording::error::Malformed;

/// The longest code. It keeps the decoding table in the fastest cache.
const MAX_CODE_BITS: u8 = 11;
const TABLE: usize = 1 << MAX_CODE_BITS;
/// Codes that fit in one read or write of 56 bits.
const GROUP: usize = 5;

pub(super) fn histogram(symbols: &[u8]) -> [u32; 256] {
    // Several histograms, so that a run of one symbol does not wait on its own counter.
    let mut histograms = [[0; 256]; 4];
    let (groups, rest) = symbols.as_chunks::<4>();
    for group in groups {
        for (histogram, &symbol) in histograms.iter_mut().zip(group) {
            histogram[usize::from(symbol)] += 1;
        }
    }
    rest.iter().for_each(|&symbol| histograms[0][usize::from(symbol)] += 1);
    std::array::from_fn(|symbol| histograms.iter().map(|histogram| histogram[symbol]).sum())
}

/// The length of each symbol's code, up to the last symbol in use; 0 for those not in use.
pub(super) fn code_lengths(counts: &[u32]) -> Vec<u8> {
    let used = counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1);
    // Counting rare symbols as less rare flattens the tree until it is short enough.
    let mut floor = counts.iter().sum::<u32>() >> MAX_CODE_BITS;
    loop {
        let lengths = tree_depths(&counts[..used], floor);
        if lengths.iter().all(|&length| length <= MAX_CODE_BITS) {
            return lengths;
        }
        floor = 2 * floor + 1;
    }
}

fn tree_depths(counts: &[u32], floor: u32) -> Vec<u8> {
    let leaves = counts.iter().enumerate().filter(|&(_, &count)| count > 0);
    let mut heap: BinaryHeap<_> =
        leaves.map(|(symbol, &count)| Reverse((count.max(floor), symbol))).collect();
    let mut parents = vec![None; counts.len()];
    while let (Some(Reverse(a)), Some(Reverse(b))) = (heap.pop(), heap.pop()) {
        let parent = parents.len();
        (parents[a.1], parents[b.1]) = (Some(parent), Some(parent));
        parents.push(None);
        heap.push(Reverse((a.0 + b.0, parent)));
    }
    let mut depths = vec![0; parents.len()];
    for node in (0..parents.len()).rev() {
        depths[node] = parents[node].map_or(0, |parent| depths[parent] + 1);
    }
    // A lone symbol is the root, and still takes a bit.
    counts.iter().zip(depths).map(|(&count, depth)| u8::from(count > 0).max(depth)).collect()
}

/// Each symbol's code in stream order, and its length. Codes count up by length, then by symbol.
fn codes(lengths: &[u8]) -> [(u16, u8); 256] {
    let mut codes = [(0, 0); 256];
    let mut next: u16 = 0;
    for length in 1..=MAX_CODE_BITS {
        next <<= 1;
        for symbol in (0..lengths.len()).filter(|&symbol| lengths[symbol] == length) {
            codes[symbol] = (next.reverse_bits() >> (16 - length), length);
            next += 1;
        }
    }
    codes
}

pub(super) fn encode(symbols: &[u8], lengths: &[u8]) -> Vec<u8> {
    let codes = codes(lengths);
    let mut writer = BitWriter::with_capacity(symbols.len() * usize::from(MAX_CODE_BITS));
    let join = |group: &[u8]| {
        group.iter().fold((0, 0), |(word, bits), &symbol| {
            let (code, length) = codes[usize::from(symbol)];
            (word | u64::from(code) << bits, bits + u32::from(length))
        })
    };
    let (groups, rest) = symbols.as_chunks::<GROUP>();
    for group in groups {
        let (word, bits) = join(group);
        writer.put(word, bits);
    }
    let (word, bits) = join(rest);
    writer.put(word, bits);
    writer.finish()
}

pub(super) fn decode(bytes: &[u8], lengths: &[u8], count: usize) -> Result<Vec<u8>, Malformed> {
    let shares = lengths.iter().filter(|&&length| length > 0).map(|&length| TABLE >> length);
    Malformed::unless(
        lengths.iter().all(|&length| length <= MAX_CODE_BITS) && shares.sum::<usize>() <= TABLE,
        "a column's code lengths are impossible",
    )?;
    // By the next bits of the stream: the length of the code, and its symbol above that.
    let mut table = [0u16; TABLE];
    for (symbol, (code, length)) in codes(lengths).into_iter().enumerate() {
        if length > 0 {
            let slots = table[usize::from(code)..].iter_mut().step_by(1 << length);
            slots.for_each(|slot| *slot = (symbol as u16) << 8 | u16::from(length));
        }
    }
    let mut reader = BitReader::new(bytes);
    let mut read = |group: &mut [u8]| {
        let mut word = reader.peek();
        for symbol in group {
            let entry = table[word as usize % TABLE];
            *symbol = (entry >> 8) as u8;
            word >>= entry & 63;
            reader.skip(u32::from(entry & 63));
        }
    };
    let mut symbols = vec![0; count];
    let (groups, rest) = symbols.as_chunks_mut::<GROUP>();
    groups.iter_mut().for_each(|group| read(group));
    read(rest);
    Malformed::unless(reader.is_exhausted(), "a column's codes do not match its length")?;
    Ok(symbols)
}
