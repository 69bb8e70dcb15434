//! Hand-offs, `lint`, `diff` and `test`.
