// A real sidecar on a scratch workspace, and a scratch environment for the default socket.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Client } from "modegate";

const binary = resolve(process.env.MODEGATE_BIN);

/** `t.after` takes what must be undone. */
export function scratch(t) {
  for (const name of Object.keys(process.env)) if (/^(MODEGATE|XDG)_/.test(name)) delete process.env[name];
  const home = (process.env.HOME = mkdtempSync(join(tmpdir(), "modegate-")));
  t.after(() => rmSync(home, { recursive: true }));
  const workspace = join(home, "project");
  for (const name of ["README.md", "docs/guide.md", "src/main.rs", "src/{a,b}.key", "secrets/db.txt"]) {
    mkdirSync(dirname(join(workspace, name)), { recursive: true });
    writeFileSync(join(workspace, name), "original");
  }
  copyFileSync(new URL("../../test-modes.yaml", import.meta.url), join(workspace, ".roomodes"));
  return { home, workspace };
}

export async function serve(t, { workspace } = scratch(t), flags = []) {
  const child = spawn(binary, ["serve", "--workspace", workspace, ...flags], { stdio: "ignore" });
  const exit = once(child, "exit");
  t.after(() => (child.kill("SIGKILL"), exit));
  const deadline = Date.now() + 30_000;
  for (;;) {
    const client = new Client();
    try {
      await client.decide({ mode: "docs", tool: "attempt_completion" });
      return { child, workspace };
    } catch (error) {
      if (Date.now() > deadline || child.exitCode !== null) throw error;
      await sleep(20);
    } finally {
      client.close();
    }
  }
}

export function connect(t, options) {
  const client = new Client(options);
  t.after(() => client.close());
  return client;
}

export const edit = (path) => ({ mode: "docs", tool: "write_to_file", path });

export async function verdicts(responses) {
  const all = [];
  for await (const response of await responses) all.push(response.verdict);
  return all;
}
