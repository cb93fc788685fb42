//! Finding out that memory is short before Rust aborts for the lack of it.
#![allow(unsafe_code, reason = "an allocator has no safe interface")]

use std::alloc::{GlobalAlloc, Layout, System};

/// Whether the system would grant this many more bytes. None of them is touched.
pub fn has_memory_for(bytes: u64) -> bool {
    let size = usize::try_from(bytes.max(1)).unwrap_or(usize::MAX);
    let Ok(layout) = Layout::array::<u8>(size) else { return false };
    // SAFETY: the size is not 0, and only a block that was granted is freed, with its layout.
    unsafe {
        // The optimiser may assume that an unused allocation succeeds.
        let block = std::hint::black_box(System.alloc(layout));
        if !block.is_null() {
            System.dealloc(block, layout);
        }
        !block.is_null()
    }
}

/// The system's allocator, which calls a function with the size of a request that fails. That
/// function must end the process without allocating or unwinding.
pub struct ExitingAllocator(pub fn(usize) -> !);

impl ExitingAllocator {
    #[inline]
    fn granted(&self, block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() { self.0(size) } else { block }
    }
}

// SAFETY: each method passes its caller's promises on to `System`, and returns what that does.
unsafe impl GlobalAlloc for ExitingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.granted(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.granted(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
