// A real sidecar on a scratch workspace, and a scratch environment for the default socket.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Client } from "modegate";

export const binary = resolve(process.env.MODEGATE_BIN);

export const modegate = (...args) => spawnSync(binary, args, { encoding: "utf8" });

/** `t.after` takes what must be undone. */
export function scratch(t) {
  for (const name of Object.keys(process.env)) if (/^(MODEGATE|XDG)_/.test(name)) delete process.env[name];
  process.env.MODEGATE_BIN = binary;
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

/** A client with a private sidecar, which logs to `log`. */
export async function start(t, options = {}, { home, workspace } = scratch(t)) {
  const log = join(home, "audit.jsonl");
  const client = await Client.start(workspace, {
    ...options,
    flags: ["--audit-log", log, ...(options.flags ?? [])],
  });
  t.after(() => client.close());
  const records = () => readFileSync(log, "utf8").trim().split("\n").map(JSON.parse);
  return { client, workspace, records };
}

/** Skips the test, and returns true, where the kernel cannot confine. In CI it must. */
export function skipUnlessConfining(t, workspace) {
  if (process.env.CI || modegate("run", "--workspace", workspace, "--mode=docs", "true").status === 0)
    return false;
  t.skip("this system cannot confine");
  return true;
}

export async function until(condition) {
  const deadline = Date.now() + 30_000;
  for (;;) {
    const value = condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`never true: ${condition}`);
    await sleep(20);
  }
}

export const pendingRequest = () => until(() => JSON.parse(modegate("approvals", "--json").stdout)[0]?.id);

/** A command whose text does not name the file, so that only the kernel can stop it. */
export const covertWrite = (path) => `printf changed > "$(echo ${path.toUpperCase()} | tr A-Z a-z)"`;

export const read = (...path) => readFileSync(join(...path), "utf8");

export const edit = (path) => ({ mode: "docs", tool: "write_to_file", path });

export async function verdicts(responses) {
  const all = [];
  for await (const response of await responses) all.push(response.verdict);
  return all;
}
