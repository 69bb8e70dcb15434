/** An OpenCode plugin that asks modegate before every tool call. A throw blocks the call. */

import { resolve } from "node:path";

import { Client, type ClientOptions, type StartOptions } from "./client.js";
import { DeniedError, UnavailableError } from "./errors.js";
import { Shell, type CallName } from "./opencode/shell.js";
import {
  authorizeCommand,
  authorizeSearch,
  McpTools,
  type Arguments,
  type ToolCall,
} from "./opencode/tools.js";

export interface Options extends Omit<ClientOptions & StartOptions, "approve"> {
  /** Default: `MODEGATE_MODE`. */
  mode?: string;
  /** Default: `MODEGATE_WORKSPACE`, else the project's git root, else the folder that OpenCode started in. */
  workspace?: string;
  /** Start a private sidecar, with `flags`, in place of asking one that is running. */
  start?: boolean;
  /** `false` judges each command by its text alone. */
  confine?: boolean;
}

interface Project {
  directory: string;
  /** `/` outside a git repository. */
  worktree: string;
}

interface Config {
  mcp?: object;
  shell?: string;
}

interface Hooks {
  config(config: Config): void;
  "chat.params"(input: { sessionID: string; message: { agent: string } }): void;
  "tool.definition"(input: { toolID: string }, output: { description: string }): void;
  "tool.execute.before"(
    input: { tool: string; sessionID: string; callID: string },
    output: { args: Arguments },
  ): Promise<void>;
  "shell.env"(input: CallName, output: { env: Record<string, string> }): void;
  dispose(): Promise<void>;
}

function hooks({ directory, worktree }: Project, options: Options): Hooks {
  const agents = new Map<string, string>();
  const mcpTools = new McpTools();
  let config: Config = {};
  let shell: Shell | undefined;
  let connected: Promise<Client> | undefined;

  async function disconnect(): Promise<void> {
    const last = connected;
    connected = undefined;
    const client = await last?.catch(() => undefined);
    await client?.close();
  }

  function authorize(client: Client, call: ToolCall, name: CallName): Promise<void> {
    if (call.tool === "grep") return authorizeSearch(client, call);
    if (call.tool === "bash" && shell) return authorizeCommand(client, call, shell, name);
    return mcpTools.authorize(client, call, Object.keys(config.mcp ?? {}));
  }

  return {
    config(loaded) {
      config = loaded;
      if (options.confine === false || process.platform !== "linux") return;
      try {
        shell ??= Shell.install(loaded);
      } catch {
        // With no state folder to write in, commands are judged by their text.
      }
    },
    // The message's agent, not the request's: background agents such as `title` share the session.
    "chat.params"({ sessionID, message }) {
      agents.set(sessionID, message.agent);
    },
    "tool.definition"({ toolID }, { description }) {
      if (toolID === "bash") shell?.noteDescription(description);
    },
    // OpenCode runs on without a plugin that fails to start, so all that can fail is done here.
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const mode = options.mode || process.env.MODEGATE_MODE;
      if (!mode) throw new Error("denied, because the modegate plugin has no `mode` option or MODEGATE_MODE");
      const root = worktree === "/" ? directory : worktree;
      const workspace = resolve(root, options.workspace || process.env.MODEGATE_WORKSPACE || ".");
      const call: ToolCall = {
        runtime: "opencode",
        mode,
        tool,
        arguments: args,
        workspace,
        cwd: directory,
        agentType: agents.get(sessionID),
        traceId: callID,
        requestApproval: true,
      };
      const attempt = (connected ??= connect(workspace, options));
      try {
        await authorize(await attempt, call, { sessionID, callID });
      } catch (error) {
        // The next call tries again, with a new private sidecar if this one has ended.
        const isAnswered = error instanceof DeniedError && !(error instanceof UnavailableError);
        if (options.start && !isAnswered && connected === attempt) await disconnect();
        throw error;
      }
    },
    "shell.env"(call, { env }) {
      Object.assign(env, shell?.environment(call));
    },
    dispose: disconnect,
  };
}

/** A private sidecar never stands in for a shared one that is down, which may have a ceiling or a log. */
async function connect(workspace: string, options: Options): Promise<Client> {
  if (options.start && options.server)
    throw new Error("denied, because the modegate plugin has `start` and `server`");
  if (options.start) return Client.start(workspace, options);
  if (options.flags) throw new Error("denied, because the modegate plugin's `flags` need `start`");
  return new Client(options);
}

export default {
  id: "modegate",
  server: (project: Project, options: Options = {}): Promise<Hooks> =>
    Promise.resolve(hooks(project, options)),
};
