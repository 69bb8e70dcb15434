//! Has the kernel hold a running program to its mode.
