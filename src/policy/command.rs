//! The lists of commands.
