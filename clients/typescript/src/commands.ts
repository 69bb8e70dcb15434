/** From a shell command to the way to start it: under `modegate run`, by the sidecar's own policy. */

import { isDeepStrictEqual } from "node:util";

import type { Call } from "./client.js";
import { Verdict, type AuthorizeResponse } from "./generated/modegate/v1/authorization.js";
import { execute, type Launch } from "./launch.js";
import { findBinary } from "./local.js";
import type { Modes } from "./modes.js";

const WORKSPACE_FLAG = "--workspace=";
/** How `modegate run` exits where it cannot confine, and how a modegate without that command does. */
const CANNOT_CONFINE = [125, 2];

export class Commands {
  readonly #modes: Modes;
  readonly #binary: string | undefined;
  readonly #unavailable: (cause: Error) => Error;

  constructor(modes: Modes, binary: string | undefined, unavailable: (cause: Error) => Error) {
    this.#modes = modes;
    this.#binary = binary;
    this.#unavailable = unavailable;
  }

  /** True if this machine is known not to confine, or to read another policy than the sidecar. */
  async cannotConfine(call: Call): Promise<boolean> {
    const policy = await this.#modes.get(call.mode, { workspace: call.workspace }).catch(() => undefined);
    // A fault must not lead to an unconfined command. The call itself will be refused, with the cause.
    if (!policy) return false;
    if (policy.runFlags.length === 0) return true;
    let trial: Launch;
    try {
      trial = this.#confined([...policy.runFlags, `--revision=${policy.revision}`], call, ["true"]);
    } catch {
      return true;
    }
    return CANNOT_CONFINE.includes((await execute(trial)).status ?? 0);
  }

  /** Approves a request for what an `approve` callback was shown, and for nothing else. */
  async grant(shown: AuthorizeResponse, request: AuthorizeResponse): Promise<void> {
    if (request.verdict !== Verdict.ASK || !isDeepStrictEqual(request.findings, shown.findings)) return;
    const args = ["approve", request.approvalId];
    await execute({ file: findBinary(this.#binary), args, cwd: "/", env: process.env });
  }

  /** How to start the program of an authorized call, in the workspace's root. */
  async launch(
    call: Call,
    answer: AuthorizeResponse,
    [file, ...args]: [string, ...string[]],
  ): Promise<Launch> {
    const { runFlags } = await this.#modes
      .get(call.mode, { workspace: call.workspace })
      .catch((error: Error) => {
        throw this.#unavailable(error);
      });
    const cwd = runFlags[0]?.slice(WORKSPACE_FLAG.length);
    if (!cwd) throw this.#unavailable(new Error("it does not say how to confine a command"));
    if (!answer.confine) return { file, args, cwd, env: { ...process.env } };
    const flags = [...runFlags, `--revision=${answer.revision}`, ...flag("approval", answer.approvalId)];
    return { ...this.#confined(flags, call, [file, ...args]), cwd };
  }

  #confined(flags: string[], call: Call, words: string[]): Launch {
    const args = [
      "run",
      ...flags,
      ...flag("mode", call.mode),
      ...(call.within ?? []).flatMap((mode) => flag("within", mode)),
      ...flag("agent-type", call.agentType),
      ...flag("runtime", call.runtime),
      ...flag("trace-id", call.traceId),
      "--",
      ...words,
    ];
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isSetting(name)));
    return { file: findBinary(this.#binary), args, cwd: "/", env };
  }
}

/** The flags say everything, and a variable such as `MODEGATE_SHADOW` would add to them. */
export function isSetting(variable: string): boolean {
  return variable.startsWith("MODEGATE_");
}

function flag(name: string, value: string | undefined): string[] {
  return value ? [`--${name}=${value}`] : [];
}
