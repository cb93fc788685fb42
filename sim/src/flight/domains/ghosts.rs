//! A domain's ghosts by id.
#![expect(clippy::disallowed_types, reason = "no result depends on the order of ghosts")]

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use crate::world::Slot;

pub(super) type Ghosts = HashMap<u32, Ghost, BuildHasherDefault<IdHasher>>;

pub(super) struct Ghost {
    pub slot: Slot,
    /// Its distance from the core when the window began.
    pub depth: f32,
    /// Its owner has sent it after this window.
    pub is_confirmed: bool,
}

#[derive(Default)]
pub(super) struct IdHasher(u64);

impl Hasher for IdHasher {
    fn finish(&self) -> u64 {
        self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26)
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |bits, &byte| bits << 8 | u64::from(byte));
    }

    fn write_u32(&mut self, id: u32) {
        self.0 = id.into();
    }
}
