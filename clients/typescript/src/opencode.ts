/** An OpenCode plugin that asks modegate before every tool call. A throw blocks the call. */

import { realpath, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";

import { Client, type Call, type ClientOptions } from "./client.js";
import { Reason, Verdict } from "./generated/modegate/v1/authorization.js";

export interface Options extends ClientOptions {
  /** Default: `MODEGATE_MODE`. */
  mode?: string;
  /** Default: `MODEGATE_WORKSPACE`, else the project's git root, else the folder that OpenCode started in. */
  workspace?: string;
}

interface Project {
  directory: string;
  /** `/` outside a git repository. */
  worktree: string;
}

type Arguments = Record<string, unknown>;
type ToolCall = Call & { arguments: Arguments; cwd: string };

interface Hooks {
  config(config: { mcp?: object }): void;
  "chat.params"(input: { sessionID: string; message: { agent: string } }): void;
  "tool.execute.before"(
    input: { tool: string; sessionID: string; callID: string },
    output: { args: Arguments },
  ): Promise<void>;
  dispose(): void;
}

function hooks({ directory, worktree }: Project, options: Options): Hooks {
  const agents = new Map<string, string>();
  let config: { mcp?: object } = {};
  let client: Client | undefined;

  return {
    config(loaded) {
      config = loaded;
    },
    // The message's agent, not the request's: background agents such as `title` share the session.
    "chat.params"({ sessionID, message }) {
      agents.set(sessionID, message.agent);
    },
    // OpenCode runs on without a plugin that fails to start, so all that can fail is done here.
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const mode = options.mode || process.env.MODEGATE_MODE;
      if (!mode) throw new Error("denied, because the modegate plugin has no `mode` option or MODEGATE_MODE");
      const root = worktree === "/" ? directory : worktree;
      const call: ToolCall = {
        runtime: "opencode",
        mode,
        tool,
        arguments: args,
        workspace: resolve(root, options.workspace || process.env.MODEGATE_WORKSPACE || "."),
        cwd: directory,
        agentType: agents.get(sessionID),
        traceId: callID,
      };
      client ??= new Client(options);
      if (tool === "grep") await authorizeSearch(client, call);
      else await authorizeTool(client, call, Object.keys(config.mcp ?? {}));
    },
    dispose() {
      client?.close();
    },
  };
}

/** OpenCode calls an MCP tool `SERVER_TOOL`, so only its configuration tells where the server's name ends. */
async function authorizeTool(client: Client, call: ToolCall, servers: string[]): Promise<void> {
  const readings = servers.flatMap((server) => {
    const prefix = `${server.replace(/[^\w-]/g, "_")}_`;
    if (!call.tool.startsWith(prefix)) return [];
    const use = { server_name: server, tool_name: call.tool.slice(prefix.length), arguments: call.arguments };
    return [{ ...call, runtime: "roo", tool: "use_mcp_tool", arguments: use }];
  });
  const isMcp = readings.length > 0 && (await client.decide(call)).reason === Reason.UNKNOWN_TOOL;
  for (const reading of isMcp ? readings : [call]) await client.authorize(reading);
}

/** Leaves out what the mode may not read, where the search's one glob is free to say so. */
async function authorizeSearch(client: Client, call: ToolCall): Promise<void> {
  const args = call.arguments;
  const search = await asRun(call);
  const { verdict, exclude } = await client.decide(search);
  if (verdict === Verdict.ALLOW) return;
  if (exclude.length === 0 || args.include) return void (await client.authorize(search));

  const names = exclude.map((path) => path.replace(/\/$/, "").replace(/[\\*?[\]{},]/g, "\\$&"));
  const include = `!/{${names.join(",")}}`;
  await client.authorize({ ...search, arguments: { ...search.arguments, include } });
  // In place, since OpenCode keeps the object that it passed.
  args.include = include;
}

/** Given a path that is not a folder, OpenCode searches the whole folder that holds it. */
async function asRun(call: ToolCall): Promise<ToolCall> {
  const { path } = call.arguments;
  if (typeof path !== "string") return call;
  const spelled = resolve(call.cwd, path);
  const real = await realpath(spelled).catch(() => spelled);
  if ((await stat(real).catch(() => undefined))?.isDirectory()) return call;
  return { ...call, path, arguments: { ...call.arguments, path: dirname(real) } };
}

export default {
  id: "modegate",
  server: (project: Project, options: Options = {}): Promise<Hooks> => Promise.resolve(hooks(project, options)),
};
