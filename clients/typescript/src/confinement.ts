/** How to start a command under `modegate run`, by the policy of the sidecar that judges it. */

import type { Call } from "./client.js";
import type { AuthorizeResponse } from "./generated/modegate/v1/authorization.js";
import type { GetModeResponse } from "./generated/modegate/v1/modes.js";
import { execute, type Launch } from "./launch.js";

const WORKSPACE_FLAG = "--workspace=";

export class Confinement {
  readonly root: string;
  readonly #binary: () => string;
  readonly #flags: string[];
  readonly #revision: string;

  constructor(binary: () => string, call: Call, { runFlags, revision }: GetModeResponse) {
    if (!runFlags[0]?.startsWith(WORKSPACE_FLAG)) throw new Error("it does not say how to confine a command");
    this.root = runFlags[0].slice(WORKSPACE_FLAG.length);
    this.#binary = binary;
    this.#revision = revision;
    this.#flags = [
      ...runFlags,
      ...flag("mode", call.mode),
      ...(call.within ?? []).flatMap((mode) => flag("within", mode)),
      ...flag("agent-type", call.agentType),
      ...flag("runtime", call.runtime),
      ...flag("trace-id", call.traceId),
    ];
  }

  /** Whether this machine can confine a program, and reads the same policy as the sidecar. */
  async isAvailable(): Promise<boolean> {
    try {
      const trial = this.launch({ revision: this.#revision, approvalId: "" }, ["true"]);
      return (await execute(trial)).status === 0;
    } catch {
      return false;
    }
  }

  launch(answer: Pick<AuthorizeResponse, "revision" | "approvalId">, words: string[]): Launch {
    const terms = [`--revision=${answer.revision}`, ...flag("approval", answer.approvalId)];
    const args = ["run", ...this.#flags, ...terms, "--", ...words];
    return { file: this.#binary(), args, cwd: this.root, env: withoutSettings() };
  }
}

/** The flags say everything, and a variable such as `MODEGATE_SHADOW` would add to them. */
export function isSetting(variable: string): boolean {
  return variable.startsWith("MODEGATE_");
}

function withoutSettings(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isSetting(name)));
}

function flag(name: string, value: string | undefined): string[] {
  return value ? [`--${name}=${value}`] : [];
}
