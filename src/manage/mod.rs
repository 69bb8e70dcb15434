//! Prompts, and changes to the files that hold modes.
