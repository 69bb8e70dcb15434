//! An allow allocates nothing, and file content is never copied.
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
#[cfg(target_os = "linux")]
fn an_allow_allocates_nothing() {
    let scratch = Scratch::with_modes(&code_limited_to(r"^(?!.*test).*\.md$"));
    scratch.write(".rooignore", "*.key\n/build/\n");
    scratch.write("docs/a.md", "x");
    let engine = scratch.engine();
    let arguments =
        serde_json::json!({"path": "docs/a.md", "content": "line\n".repeat(5_000)}).to_string();
    for call in [
        Call::new("code", "write_to_file", "docs/a.md"),
        Call::new("code", "write_to_file", &scratch.fill("{workspace}/docs/new.md")),
        Call { arguments: &arguments, ..Call::new("code", "write_to_file", "") },
    ] {
        assert_eq!(bytes_allocated(&engine, &call, Verdict::Allow), 0, "{}", call.path);
    }
    assert!(
        bytes_allocated(&engine, &Call::new("code", "write_to_file", "a.rs"), Verdict::Deny) > 0
    );
}
