//! Patterns against their oracles.
