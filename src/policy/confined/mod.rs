//! What a running program may do besides what its mode names.
