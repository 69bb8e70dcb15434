// The official MCP client, connected to a server directly or through the proxy.

import { pathToFileURL } from "node:url";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

import { MODEGATE } from "./project.mjs";
import { installed } from "./runtimes.mjs";

export const filesystemServer = (folder) => [installed(".bin/mcp-server-filesystem"), folder];

export const proxied = (flags, server) => [
  MODEGATE,
  "mcp",
  "--name",
  "filesystem",
  ...flags,
  "--",
  ...server,
];

export const stdio = (project, [command, ...args]) => ({
  command,
  args,
  cwd: project.root,
  env: project.env,
  stderr: "ignore",
});

/** With `root`, the client offers that folder to the server. Resolves once the server has asked for it. */
export async function connect(project, command, root) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: root ? { roots: {} } : {} });
  const asked =
    root &&
    new Promise((resolve) =>
      client.setRequestHandler(ListRootsRequestSchema, () => {
        setImmediate(resolve);
        return { roots: [{ uri: pathToFileURL(root).href }] };
      }),
    );
  project.test.after(() => client.close());
  await client.connect(new StdioClientTransport(stdio(project, command)));
  await asked;
  return client;
}
