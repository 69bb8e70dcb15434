/**
 * Stands in for OpenCode's shell, so that a command can run under `modegate run` without being rewritten.
 * OpenCode's own rules and prompts thus see each command as the model wrote it.
 */

import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

import { isSetting } from "../commands.js";
import type { Launch } from "../launch.js";
import { findProgram, stateFolder } from "../local.js";

/** Holds the line that starts one command's real shell. */
const VARIABLE = "MODEGATE_SHELL_LINE";
const SCRIPT = `#!/bin/sh
# Written by modegate's OpenCode plugin, which says for each command how to start its shell.
[ -n "$${VARIABLE}" ] || exec "\${SHELL:-/bin/sh}" "$@"
set -- "$${VARIABLE}" "$@"
unset ${VARIABLE}
eval "shift; $1"' "$@"'
`;
const POSIX_SHELLS = ["bash", "dash", "sh", "zsh"];
/** OpenCode gives these to a person, but never to an agent. */
const PERSONAL_SHELLS = ["fish", "nu"];

export interface CallName {
  sessionID?: string;
  callID?: string;
}

interface Arrangement {
  line: string;
  isConfined: boolean;
  /** How many calls with this id have yet to start. Some providers give several calls one id. */
  waiting: number;
}

export class Shell {
  readonly #config: { shell?: string };
  readonly #script: string;
  readonly #personalShell: string;
  readonly #calls = new Map<string, Arrangement>();
  #isInUse = false;

  /** Leaves the configuration as it is, and returns nothing, if the shell is of an unknown kind. */
  static install(config: { shell?: string }): Shell | undefined {
    const fallback = findProgram("bash") ?? "/bin/sh";
    const personal = findProgram(config.shell || process.env.SHELL || fallback) ?? fallback;
    const forAgents = PERSONAL_SHELLS.includes(basename(personal)) ? fallback : personal;
    return POSIX_SHELLS.includes(basename(forAgents)) ? new Shell(config, forAgents, personal) : undefined;
  }

  private constructor(
    config: { shell?: string },
    /** The shell that runs an agent's commands. */
    readonly program: string,
    personalShell: string,
  ) {
    this.#config = config;
    this.#personalShell = personalShell;
    // No agent can write in the state folder, as it may in `node_modules`.
    this.#script = join(stateFolder(), `modegate-${basename(program)}`);
    const draft = `${this.#script}.${randomUUID()}`;
    mkdirSync(stateFolder(), { recursive: true, mode: 0o700 });
    writeFileSync(draft, SCRIPT, { mode: 0o700 });
    renameSync(draft, this.#script);
    // A folder that is mounted `noexec` would otherwise break every command.
    if (findProgram(this.#script)) config.shell = this.#script;
  }

  /** The tool's description names the shell that OpenCode has really chosen for it. */
  noteDescription(description: string): void {
    this.#isInUse = description.includes(basename(this.#script));
  }

  /** Whether a command is sure to start as `arrange` says. */
  get isCertain(): boolean {
    return this.#isInUse && this.#config.shell === this.#script && existsSync(this.#script);
  }

  /** `confined` starts the shell under `modegate run`. Calls that share a line confine if any of them must. */
  arrange(call: CallName, confined: Launch | undefined): void {
    const earlier = this.#calls.get(key(call));
    const waiting = (earlier?.waiting ?? 0) + 1;
    if (confined) {
      const settings = Object.keys(process.env).filter((name) => isSetting(name) && /^\w+$/.test(name));
      const line = `unset ${[VARIABLE, ...settings].join(" ")}; ${exec(confined.file, ...confined.args)}`;
      this.#calls.set(key(call), { line, isConfined: true, waiting });
    } else if (earlier?.isConfined && earlier.waiting > 0) {
      earlier.waiting = waiting;
    } else {
      this.#calls.set(key(call), { line: exec(this.program), isConfined: false, waiting });
    }
  }

  /** For a shell that is about to start. What no tool call asked for is the person's own command or terminal. */
  environment(call: CallName): Record<string, string> {
    const arranged = this.#calls.get(key(call));
    if (arranged?.waiting) arranged.waiting -= 1;
    return { [VARIABLE]: arranged?.line ?? exec(this.#personalShell, "-l") };
  }
}

function key({ sessionID, callID }: CallName): string {
  return JSON.stringify([sessionID, callID]);
}

function exec(...words: string[]): string {
  return `exec ${words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ")}`;
}
