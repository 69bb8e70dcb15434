/** Runs a program that has been authorized. */

import { spawn } from "node:child_process";
import { once } from "node:events";

/** What to give `child_process.spawn`. */
export interface Launch {
  file: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface RunResult {
  /** `null` if a signal ended the command. */
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  /** Has a line starting `modegate:` for what the kernel refused. */
  stderr: string;
}

/** Past this much on one stream, the rest is dropped, so that no command can exhaust the caller's memory. */
const MAX_OUTPUT_LENGTH = 16 << 20;
const CUT_NOTE = "\n[the rest of the output was dropped]\n";

/** An abort kills the program's whole process group, and rejects with the signal's reason. */
export async function execute({ file, args, cwd, env }: Launch, abort?: AbortSignal): Promise<RunResult> {
  abort?.throwIfAborted();
  const child = spawn(file, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"], detached: true });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text: string) => {
      if (output[stream].length > MAX_OUTPUT_LENGTH) return;
      output[stream] += text;
      if (output[stream].length > MAX_OUTPUT_LENGTH) output[stream] += CUT_NOTE;
    });
  }
  try {
    await once(child, "close", { signal: abort });
    return { status: child.exitCode, signal: child.signalCode, ...output };
  } catch (error) {
    if (child.pid !== undefined) killGroup(child.pid);
    child.stdout.destroy();
    child.stderr.destroy();
    abort?.throwIfAborted();
    throw error;
  }
}

function killGroup(leader: number): void {
  try {
    process.kill(-leader, "SIGKILL");
  } catch {
    // It has ended already.
  }
}
