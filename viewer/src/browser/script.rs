//! Calls into the page's JavaScript, in `viewer/web`, and the bytes that come from it.
#![allow(unsafe_code, reason = "imports and exports have no safe form")]

use std::cell::RefCell;
use std::time::Duration;

use reprise_formats::platform;

mod imported {
    #[link(wasm_import_module = "reprise")]
    unsafe extern "C" {
        pub safe fn milliseconds() -> f64;
        pub fn push_bytes(start: *const u8, length: usize);
        pub safe fn log();
        pub safe fn fail();

        pub safe fn start_worker() -> u32;
        pub safe fn stop_worker(worker: u32);
        pub safe fn post_to_worker(worker: u32);
        pub safe fn take_from_worker(worker: u32) -> u32;
        pub safe fn stored_length(version: u32) -> usize;
        pub safe fn store_chunk(version: u32, number: usize);
        pub safe fn share_file(worker: u32, version: u32);
        pub safe fn forget_unshared_files(worker: u32);

        pub safe fn post_to_page();
        pub fn read_from_page(version: u32, offset: usize, into: *mut u8, length: usize);

        pub safe fn pick_files(is_view: bool);
        pub safe fn download(version: u32, length: usize);
        pub safe fn copy_text();
        pub safe fn give_address();
        pub safe fn give_page();
        pub safe fn set_unsaved(is_unsaved: bool);
    }
}

pub use imported::{
    forget_unshared_files, pick_files, set_unsaved, share_file, start_worker, stop_worker,
    stored_length,
};

thread_local! {
    /// The arguments of an export, or the results of an import.
    static RECEIVED: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// Room for JavaScript to fill.
#[unsafe(no_mangle)]
extern "C" fn reprise_buffer(length: usize) -> *mut u8 {
    let mut bytes = vec![0; length];
    let start = bytes.as_mut_ptr();
    RECEIVED.with_borrow_mut(|received| received.push(bytes));
    start
}

/// What JavaScript has given last.
pub fn pop_bytes() -> Vec<u8> {
    RECEIVED.with_borrow_mut(Vec::pop).expect("the script has given an argument")
}

pub fn pop_text() -> String {
    String::from_utf8_lossy(&pop_bytes()).into()
}

/// Gives JavaScript a copy, as an argument of the next call.
pub fn push(bytes: impl AsRef<[u8]>) {
    let bytes = bytes.as_ref();
    // SAFETY: the script only reads these bytes, and only during the call.
    unsafe { imported::push_bytes(bytes.as_ptr(), bytes.len()) }
}

/// For each instance of the module, before anything else.
pub fn connect() {
    platform::set_clock(|| Duration::from_secs_f64(imported::milliseconds() / 1e3));
    std::panic::set_hook(Box::new(|panic| {
        fail(&format!("Reprise has met a fault of its own: {panic}"))
    }));
}

/// Ends this instance. It allocates nothing.
pub fn fail(reason: &str) -> ! {
    push(reason);
    imported::fail();
    std::process::abort()
}

pub fn fail_out_of_memory(_bytes: usize) -> ! {
    fail("This run is too large for the memory of a browser's tab; open it in the desktop viewer")
}

pub fn log(line: &str) {
    push(line);
    imported::log();
}

pub fn post_to_worker(worker: u32, message: &[u8]) {
    push(message);
    imported::post_to_worker(worker);
}

/// Its next message, or why it has ended.
pub fn take_from_worker(worker: u32) -> Option<Result<Vec<u8>, String>> {
    match imported::take_from_worker(worker) {
        0 => None,
        1 => Some(Ok(pop_bytes())),
        _ => Some(Err(pop_text())),
    }
}

/// Copies a chunk of a file to where workers can read it.
pub fn store_chunk(version: u32, number: usize, bytes: &[u8]) {
    push(bytes);
    imported::store_chunk(version, number);
}

pub fn post_to_page(message: &[u8]) {
    push(message);
    imported::post_to_page();
}

pub fn read_from_page(version: u32, offset: usize, into: &mut [u8]) {
    // SAFETY: the script writes only these bytes, and only during the call.
    unsafe { imported::read_from_page(version, offset, into.as_mut_ptr(), into.len()) }
}

/// The first bytes of a file whose chunks are stored.
pub fn download(name: &str, version: u32, length: usize) {
    push(name);
    imported::download(version, length);
}

pub fn copy_text(text: &str) {
    push(text);
    imported::copy_text();
}

/// The page's own, without a fragment. A page inside a notebook has none.
pub fn address() -> Option<String> {
    imported::give_address();
    Some(pop_text()).filter(|address| !address.is_empty())
}

/// The page's own HTML, without a run.
pub fn page() -> String {
    imported::give_page();
    pop_text()
}
