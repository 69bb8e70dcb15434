//! The git repository: its checkouts, its state and its build products.
