//! Columns of integers, packed so that small ones take few bits.
//!
//! A number is split into a symbol for its size, which is Huffman coded, and low bits, which are
//! as good as random and stored as they are.

mod bits;
mod huffman;

use bits::{BitReader, BitWriter};

use super::error::Malformed;

const CONSTANT: u8 = 0;
const PLAIN: u8 = 1;
const CODED: u8 = 2;

/// In a shorter column, the table of code lengths costs more than it saves.
const SHORTEST_CODED: usize = 48;

/// Numbers below this are their own symbol. Above it there are two symbols to each power of two.
const LITERALS: u64 = 16;
const SYMBOLS: usize = 136;

/// An integer as an unsigned word. Signed ones alternate: 0, -1, 1, -2, 2, ...
pub(super) trait Word: Copy + PartialEq {
    fn to_word(self) -> u64;
    fn from_word(word: u64) -> Self;
}

impl Word for u64 {
    fn to_word(self) -> u64 {
        self
    }
    fn from_word(word: u64) -> Self {
        word
    }
}

impl Word for i64 {
    fn to_word(self) -> u64 {
        ((self << 1) ^ (self >> 63)) as u64
    }
    fn from_word(word: u64) -> Self {
        (word >> 1) as Self ^ -((word & 1) as Self)
    }
}

impl Word for i32 {
    fn to_word(self) -> u64 {
        u64::from(((self << 1) ^ (self >> 31)) as u32)
    }
    fn from_word(word: u64) -> Self {
        (word as u32 >> 1) as Self ^ -((word & 1) as Self)
    }
}

const fn symbol_of(word: u64) -> u8 {
    if word < LITERALS {
        return word as u8;
    }
    let low_bits = word.ilog2() - 1;
    (2 * low_bits + 8) as u8 + (word >> low_bits) as u8
}

/// The symbols of small words: a look-up has no branch to mispredict.
const SMALL_SYMBOLS: [u8; 4096] = {
    let mut table = [0; 4096];
    let mut word = 0;
    while word < table.len() {
        table[word] = symbol_of(word as u64);
        word += 1;
    }
    table
};

/// For each symbol, the least word that has it and the number of low bits that follow.
const RANGES: [(u64, u32); 256] = {
    let mut table = [(0, 0); 256];
    let mut symbol = 0;
    while symbol < SYMBOLS as u64 {
        table[symbol as usize] = if symbol < LITERALS {
            (symbol, 0)
        } else {
            let low_bits = symbol / 2 - 5;
            ((2 + symbol % 2) << low_bits, low_bits as u32)
        };
        symbol += 1;
    }
    table
};

/// Appends a column.
pub(super) fn pack<T: Word>(values: &[T], out: &mut Vec<u8>) {
    match values {
        [first, rest @ ..] if rest.iter().all(|value| value == first) => {
            put_varint(values.len() as u64, out);
            out.push(CONSTANT);
            put_varint(first.to_word(), out);
        }
        _ => pack_each(values, out),
    }
}

/// Appends a column that takes at least a bit for each value, so that a reader can bound the
/// memory it needs by the size of the file.
pub(super) fn pack_each<T: Word>(values: &[T], out: &mut Vec<u8>) {
    put_varint(values.len() as u64, out);
    if values.len() >= SHORTEST_CODED {
        out.push(CODED);
        pack_coded(values, out);
    } else if !values.is_empty() {
        out.push(PLAIN);
        values.iter().for_each(|value| put_varint(value.to_word(), out));
    }
}

fn pack_coded<T: Word>(values: &[T], out: &mut Vec<u8>) {
    let small_or_computed = |word: u64| match word < SMALL_SYMBOLS.len() as u64 {
        true => SMALL_SYMBOLS[word as usize],
        false => symbol_of(word),
    };
    let symbols: Vec<u8> = values.iter().map(|value| small_or_computed(value.to_word())).collect();
    let counts = huffman::histogram(&symbols);
    let lengths = huffman::code_lengths(&counts[..SYMBOLS]);
    out.push(lengths.len() as u8);
    out.extend(lengths.chunks(2).map(|pair| pair[0] | pair.get(1).unwrap_or(&0) << 4));
    put_bytes(&huffman::encode(&symbols, &lengths), out);

    let bit_count = counts.iter().zip(RANGES).map(|(&count, (_, bits))| count * bits).sum::<u32>();
    let mut low_bits = BitWriter::with_capacity(bit_count as usize);
    if bit_count > 0 {
        for (value, &symbol) in values.iter().zip(&symbols) {
            let (least, bits) = RANGES[usize::from(symbol)];
            low_bits.put_long(value.to_word() - least, bits);
        }
    }
    put_bytes(&low_bits.finish(), out);
}

fn put_varint(mut word: u64, out: &mut Vec<u8>) {
    while word >= 0x80 {
        out.push(word as u8 | 0x80);
        word >>= 7;
    }
    out.push(word as u8);
}

fn put_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    put_varint(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
}

/// Reads columns one after another.
pub(super) struct Columns<'a>(pub &'a [u8]);

impl<'a> Columns<'a> {
    pub fn exactly<T: Word>(&mut self, count: usize) -> Result<Vec<T>, Malformed> {
        let values = self.at_most(count)?;
        Malformed::unless(values.len() == count, "a column is too short")?;
        Ok(values)
    }

    /// A column that [`pack_each`] wrote.
    pub fn each_at_most<T: Word>(&mut self, limit: usize) -> Result<Vec<T>, Malformed> {
        let before = self.0.len();
        let values = self.at_most(limit)?;
        Malformed::unless(values.len() <= 8 * (before - self.0.len()), "a column is too dense")?;
        Ok(values)
    }

    pub fn at_most<T: Word>(&mut self, limit: usize) -> Result<Vec<T>, Malformed> {
        let count = self.varint()?;
        Malformed::unless(count <= limit as u64, "a column is too long")?;
        let count = count as usize;
        if count == 0 {
            return Ok(Vec::new());
        }
        match self.take(1)?[0] {
            CONSTANT => Ok(vec![T::from_word(self.varint()?); count]),
            PLAIN => (0..count).map(|_| self.varint().map(T::from_word)).collect(),
            CODED => self.coded(count),
            _ => Err("a column has an unknown packing".into()),
        }
    }

    fn coded<T: Word>(&mut self, count: usize) -> Result<Vec<T>, Malformed> {
        let used = usize::from(self.take(1)?[0]);
        Malformed::unless(used <= SYMBOLS, "a column has too many symbols")?;
        let pairs = self.take(used.div_ceil(2) as u64)?;
        let lengths: Vec<u8> =
            pairs.iter().flat_map(|pair| [pair & 15, pair >> 4]).take(used).collect();
        let symbols = huffman::decode(self.bytes()?, &lengths, count)?;
        let mut low_bits = BitReader::new(self.bytes()?);
        let value_of = |&symbol: &u8| {
            let (least, bits) = RANGES[usize::from(symbol)];
            T::from_word(least + low_bits.take_long(bits))
        };
        let values = symbols.iter().map(value_of).collect();
        Malformed::unless(low_bits.is_exhausted(), "a column's low bits do not match its symbols")?;
        Ok(values)
    }

    fn take(&mut self, length: u64) -> Result<&'a [u8], Malformed> {
        let length = usize::try_from(length).unwrap_or(usize::MAX);
        Ok(self.0.split_off(..length).ok_or("a column is cut short")?)
    }

    fn bytes(&mut self) -> Result<&'a [u8], Malformed> {
        let length = self.varint()?;
        self.take(length)
    }

    fn varint(&mut self) -> Result<u64, Malformed> {
        let mut word = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.take(1)?[0];
            word |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(word);
            }
        }
        Err("a number is too long".into())
    }
}

/// The gaps of an ascending list: each entry less the one before, less one.
pub(super) fn to_gaps(ascending: impl IntoIterator<Item = usize>) -> Vec<u64> {
    let mut next = 0;
    let gap = |place: usize| (place - std::mem::replace(&mut next, place + 1)) as u64;
    ascending.into_iter().map(gap).collect()
}

/// Undoes [`to_gaps`] for a list whose entries are below `limit`.
pub(super) fn from_gaps(gaps: &[u64], limit: usize) -> Result<Vec<usize>, Malformed> {
    let mut next = 0;
    let place = |&gap: &u64| {
        Malformed::unless(gap < (limit - next) as u64, "a position is out of range")?;
        next += gap as usize + 1;
        Ok(next - 1)
    };
    gaps.iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip<T: Word + std::fmt::Debug>(values: &[T]) -> usize {
        let mut bytes = Vec::new();
        pack(values, &mut bytes);
        let mut columns = Columns(&bytes);
        assert_eq!(columns.exactly::<T>(values.len()).unwrap(), values);
        assert!(columns.0.is_empty());
        bytes.len()
    }

    #[test]
    fn words_on_both_sides_of_every_symbol_survive() {
        let edges = RANGES[..SYMBOLS].iter().flat_map(|&(least, _)| [least.wrapping_sub(1), least]);
        let words: Vec<u64> = edges.collect();
        for length in 0..=words.len() {
            round_trip(&words[..length]);
        }
        round_trip(&words.iter().map(|&word| i64::from_word(word)).collect::<Vec<_>>());
        round_trip(&[i32::MIN, i32::MAX, -1, 0].repeat(20));
    }

    /// Where `usize` has 32 bits, these must not be taken for small words.
    #[test]
    fn large_words_whose_low_half_is_small_survive() {
        round_trip(&(1..100u64).map(|n| n << 32 | n).collect::<Vec<_>>());
    }

    #[test]
    fn counts_that_would_give_long_codes_survive_near_their_entropy() {
        let values: Vec<u64> = (1..1u64 << 16).map(|n| u64::from(n.trailing_zeros())).collect();
        let bits_each = 8.0 * round_trip(&values) as f64 / values.len() as f64;
        assert!((2.0..2.05).contains(&bits_each), "{bits_each}");
    }
}
