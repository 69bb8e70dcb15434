//! Runtime hooks and the MCP proxy. They translate, and never judge.
