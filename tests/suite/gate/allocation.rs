//! File content is never copied.
#![allow(unsafe_code)]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use modegate::{call::Call, decision::Verdict, engine::Engine};

use crate::support::{Scratch, code_limited_to};

thread_local!(static ALLOCATED: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every request is passed to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The least of several tries, since one may coincide with a look at the policy files.
fn bytes_allocated(engine: &Engine, call: &Call<'_>, expected: Verdict) -> usize {
    let once = |_| {
        let before = ALLOCATED.get();
        assert_eq!(engine.authorize(call).verdict(), expected);
        ALLOCATED.get() - before
    };
    (0..20).map(once).min().unwrap()
}

#[test]
fn a_write_takes_no_more_memory_for_having_content() {
    let scratch = Scratch::with_modes(&code_limited_to(r"\.md$"));
    let engine = scratch.engine();
    let allocated = |lines| {
        let arguments =
            serde_json::json!({"path": "a.md", "content": "line\n".repeat(lines)}).to_string();
        let call = Call { arguments: &arguments, ..Call::new("code", "write_to_file", "") };
        bytes_allocated(&engine, &call, Verdict::Allow)
    };
    allocated(1);
    assert_eq!(allocated(50_000), allocated(1));
}
