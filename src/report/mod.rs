//! Totals and the commonest objections in an audit log.
