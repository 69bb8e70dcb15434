//! Lint and diff: what a policy really permits. No I/O.
