/** The OpenCode tools that take more than passing the call on. */

import { realpath, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";

import type { Call, Client } from "../client.js";
import { Reason } from "../generated/modegate/v1/authorization.js";
import type { CallName, Shell } from "./shell.js";

export type Arguments = Record<string, unknown>;
export type ToolCall = Call & { arguments: Arguments; cwd: string };

/** Where confinement is not certain, the command is judged by its text. */
export async function authorizeCommand(
  client: Client,
  call: ToolCall,
  shell: Shell,
  name: CallName,
): Promise<void> {
  const confined = shell.isCertain && !(await client.commands.cannotConfine(call));
  const response = await client.authorize({ ...call, confined });
  shell.arrange(
    name,
    response.confine ? await client.commands.launch(call, response, [shell.program]) : undefined,
  );
}

/** Leaves out what the mode may not read, where the search's one glob is free to say so. */
export async function authorizeSearch(client: Client, call: ToolCall): Promise<void> {
  const narrowsSearch = !call.arguments.include;
  const { exclude } = await client.authorize({ ...(await asRun(call)), narrowsSearch });
  if (!narrowsSearch || exclude.length === 0) return;
  const names = exclude.map((path) => path.replace(/\/$/, "").replace(/[\\*?[\]{},]/g, "\\$&"));
  // In place, since OpenCode keeps the object that it passed.
  call.arguments.include = `!/{${names.join(",")}}`;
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

/** OpenCode calls an MCP tool `SERVER_TOOL`, so only its configuration tells where the server's name ends. */
export class McpTools {
  /** For each name, the revision whose catalogue lacked it. Asking again would log a second refusal. */
  readonly #unknownAt = new Map<string, string>();

  async authorize(client: Client, call: ToolCall, servers: string[]): Promise<void> {
    const [use, ...others] = servers.flatMap((server) => {
      const prefix = `${server.replace(/[^\w-]/g, "_")}_`;
      if (!call.tool.startsWith(prefix)) return [];
      return [{ server_name: server, tool_name: call.tool.slice(prefix.length), arguments: call.arguments }];
    });
    if (!use || !(await this.#isUnknown(client, call))) {
      await client.authorize(call);
      return;
    }
    const tool = "use_mcp_tool";
    const agentType = call.agentType ?? "";
    const readings = others.map((other) => ({ tool, argumentsJson: JSON.stringify(other), agentType }));
    await client.authorize({ ...call, runtime: "roo", tool, arguments: use, readings });
  }

  async #isUnknown(
    client: Client,
    { tool, mode, workspace, runtime, agentType }: ToolCall,
  ): Promise<boolean> {
    const current = await client.modes.get(mode, { workspace }).catch(() => undefined);
    if (current && current.revision === this.#unknownAt.get(tool)) return true;
    // Without the arguments, so that this spends no approval.
    const { reason, revision } = await client.decide({ tool, mode, workspace, runtime, agentType });
    if (reason === Reason.UNKNOWN_TOOL) this.#unknownAt.set(tool, revision);
    return reason === Reason.UNKNOWN_TOOL;
  }
}
