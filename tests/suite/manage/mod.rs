//! The `modes` commands and the mode service.
