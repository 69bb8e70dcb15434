// A server for MCP revision 2026-07-28, which the official filesystem server does not speak.

import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

serveStdio(() => {
  const server = new McpServer({ name: "stateless", version: "1" });
  for (const name of ["greet", "write_file"]) {
    server.registerTool(name, {}, () => ({ content: [{ type: "text", text: `${name} ran` }] }));
  }
  return server;
});
