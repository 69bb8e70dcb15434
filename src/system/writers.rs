//! Whether a file is open for writing.
