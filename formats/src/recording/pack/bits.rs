//! Streams of bits, least significant first.

/// What fits in a word beside the bits of an unfinished byte.
const MAX_BITS: u32 = 56;

pub(super) struct BitWriter {
    bytes: Vec<u8>,
    full_bytes: usize,
    pending: u64,
    pending_bits: u32,
}

impl BitWriter {
    pub fn with_capacity(bits: usize) -> Self {
        Self { bytes: vec![0; bits / 8 + 8], full_bytes: 0, pending: 0, pending_bits: 0 }
    }

    /// Appends up to 56 bits. Storing a whole word each time leaves no branch to mispredict.
    #[inline(always)]
    pub fn put(&mut self, value: u64, bits: u32) {
        self.pending |= value << self.pending_bits;
        self.pending_bits += bits;
        self.bytes[self.full_bytes..self.full_bytes + 8]
            .copy_from_slice(&self.pending.to_le_bytes());
        self.full_bytes += (self.pending_bits / 8) as usize;
        self.pending >>= self.pending_bits & !7;
        self.pending_bits &= 7;
    }

    #[inline(always)]
    pub fn put_long(&mut self, value: u64, bits: u32) {
        if bits > MAX_BITS {
            self.put(value & 0xff, 8);
            self.put(value >> 8, bits - 8);
        } else {
            self.put(value, bits);
        }
    }

    #[inline(always)]
    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.truncate(self.full_bytes + usize::from(self.pending_bits > 0));
        self.bytes
    }
}

/// Reads zeros past the end; [`Self::is_exhausted`] tells afterwards whether that happened.
pub(super) struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// At least the next 56 bits.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
            Some(word) => *word,
            None => padded(self.bytes, start),
        };
        u64::from_le_bytes(word) >> (self.position % 8)
    }

    #[inline(always)]
    pub fn skip(&mut self, bits: u32) {
        self.position += bits as usize;
    }

    #[inline(always)]
    fn take(&mut self, bits: u32) -> u64 {
        let value = self.peek() & ((1 << bits) - 1);
        self.skip(bits);
        value
    }

    #[inline(always)]
    pub fn take_long(&mut self, bits: u32) -> u64 {
        if bits > MAX_BITS { self.take(8) | self.take(bits - 8) << 8 } else { self.take(bits) }
    }

    /// Whether reading stopped in the last byte.
    pub fn is_exhausted(&self) -> bool {
        self.position.div_ceil(8) == self.bytes.len()
    }
}

#[cold]
fn padded(bytes: &[u8], start: usize) -> [u8; 8] {
    std::array::from_fn(|place| bytes.get(start + place).copied().unwrap_or(0))
}
