import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { Client, Verdict } from "modegate";

import { edit, scratch, until } from "./sidecar.js";

const sockets = (home) =>
  readdirSync(`${home}/.local/state/modegate`).filter((name) => name.includes(".sock"));

test("a private sidecar answers until it is closed", async (t) => {
  const { home, workspace } = scratch(t);
  Object.assign(process.env, {
    MODEGATE_SERVER: `unix:${home}/other.sock`,
    MODEGATE_TOKEN: "for-another-sidecar",
  });
  let closed;
  {
    await using client = await Client.start(workspace);
    assert.equal((await client.decide(edit("a.rs"))).verdict, Verdict.DENY);
    assert.notDeepEqual(sockets(home), []);
    closed = client;
  }
  assert.deepEqual(sockets(home), []);
  await assert.rejects(closed.decide(edit("a.md")), /shut down/);
});

for (const [how, ending] of [
  ["is killed", 'process.kill(process.pid, "SIGKILL")'],
  ["forgets to close it", ""],
]) {
  test(`a private sidecar ends with a parent that ${how}`, async (t) => {
    const { home, workspace } = scratch(t);
    const script = `
      const client = await (await import("modegate")).Client.start(process.argv[1]);
      console.log((await client.decide({ mode: "docs", tool: "read_file", path: "README.md" })).verdict);
      ${ending}`;
    const options = { cwd: import.meta.dirname, encoding: "utf8", timeout: 60_000 };
    const { stdout, error } = spawnSync(
      process.execPath,
      ["--input-type=module", "-e", script, workspace],
      options,
    );
    assert.deepEqual([stdout, error], ["ALLOW\n", undefined]);
    await until(() => sockets(home).length === 0);
  });
}

test("a sidecar that cannot start says why", async (t) => {
  const { workspace } = scratch(t);
  await assert.rejects(Client.start(`${workspace}/missing`), /did not start: .*missing/s);
  await assert.rejects(Client.start(workspace, { binary: "/nowhere/modegate" }), /cannot find the program/);
  writeFileSync(`${workspace}/.roomodes`, "customModes: [");
  await assert.rejects(Client.start(workspace), /did not start: .*\.roomodes/s);
});

test("a home too deep for a socket does not stop it", async (t) => {
  const { home, workspace } = scratch(t);
  process.env.XDG_STATE_HOME = `${home}/${"deep".repeat(30)}`;
  await using client = await Client.start(workspace);
  assert.equal((await client.decide(edit("a.md"))).verdict, Verdict.ALLOW);
});
