//! What `modegate init` sets up.
