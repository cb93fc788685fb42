//! An xz decoder for the page. Browsers have only gzip, with which the page is a third larger.
#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "exports have no safe form")]

use std::cell::RefCell;
use std::io::Read;

use lzma_rust2::XzReader;

thread_local! {
    static BYTES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Where the bytes are, once there are this many.
#[unsafe(no_mangle)]
extern "C" fn resize(length: usize) -> *mut u8 {
    BYTES.with_borrow_mut(|bytes| {
        bytes.resize(length, 0);
        bytes.as_mut_ptr()
    })
}

/// Replaces the bytes by what they unpack to, and returns how many those are; 0 if they are damaged.
#[unsafe(no_mangle)]
extern "C" fn unpack() -> usize {
    let packed = BYTES.take();
    BYTES.with_borrow_mut(|bytes| XzReader::new(&packed[..], false).read_to_end(bytes)).unwrap_or(0)
}
