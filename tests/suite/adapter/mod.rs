//! Hooks and the MCP proxy.
