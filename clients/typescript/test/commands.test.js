import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { ApprovalRequiredError, FileRestrictionError } from "modegate";

import { connect, covertWrite, read, scratch, serve, skipUnlessConfining, start, until } from "./sidecar.js";

const DOCS = { mode: "docs" };

test("a command can change only what its mode may", async (t) => {
  const { client, workspace, records } = await start(t);
  if (skipUnlessConfining(t, workspace)) return;
  process.env.MODEGATE_SHADOW = "true";
  assert.equal((await client.run(covertWrite("guide.md"), { ...DOCS, cwd: "docs" })).status, 0);
  assert.equal(read(workspace, "docs/guide.md"), "changed");
  const { status, stderr } = await client.run(covertWrite("src/main.rs"), DOCS);
  assert.equal(status, 1);
  assert.match(stderr, /^modegate: .*src\/main\.rs/m);
  assert.equal(read(workspace, "src/main.rs"), "original");
  assert.equal(records().at(-1).verdict, "deny");
  await assert.rejects(client.run("touch src/main.rs", DOCS), FileRestrictionError);
});

test("the sidecar's ceiling, `within` and the agent's type hold too", async (t) => {
  const folders = scratch(t);
  if (skipUnlessConfining(t, folders.workspace)) return;
  const ceiling = `${folders.home}/ceiling.yaml`;
  writeFileSync(ceiling, "customModes: [{slug: docs, name: D, roleDefinition: D, groups: [read, command]}]");
  const free = (await start(t, {}, folders)).client;
  const capped = (await start(t, { flags: ["--ceiling", ceiling] }, folders)).client;
  for (const [client, context] of [
    [capped],
    [free, { within: ["tester"] }],
    [free, { agentType: "tester" }],
  ]) {
    assert.match(
      (await client.run(covertWrite("docs/guide.md"), { ...DOCS, ...context })).stderr,
      /modegate: /,
    );
  }
  assert.equal(read(folders.workspace, "docs/guide.md"), "original");
});

test("a command gets what a callback approved, and no more", async (t) => {
  const outcomes = [false, true];
  const { client, workspace } = await start(t, { approve: () => outcomes.shift() });
  if (skipUnlessConfining(t, workspace)) return;
  const command = `printf new > CHANGELOG.md; ${covertWrite("src/main.rs")}`;
  await assert.rejects(client.run(command, DOCS), ApprovalRequiredError);
  await client.run(command, DOCS);
  assert.deepEqual([read(workspace, "CHANGELOG.md"), read(workspace, "src/main.rs")], ["new", "original"]);
});

test("without confinement a command runs only if its text may be judged", async (t) => {
  const { workspace } = await serve(t);
  const client = connect(t, { binary: "/nowhere/modegate" });
  await assert.rejects(client.run(covertWrite("src/main.rs"), DOCS), /cannot find the program/);
  await assert.rejects(
    client.run(covertWrite("src/main.rs"), { ...DOCS, fallBackOnText: true }),
    ApprovalRequiredError,
  );
  assert.equal(read(workspace, "src/main.rs"), "original");
  assert.equal((await client.run("cat README.md", { ...DOCS, fallBackOnText: true })).stdout, "original");
});

test("an abort kills the command, and endless output is cut", async (t) => {
  const { client, workspace } = await start(t);
  if (skipUnlessConfining(t, workspace)) return;
  const abort = new AbortController();
  const running = client.run("echo $$ > pid.md; exec sleep 600", { ...DOCS, signal: abort.signal });
  const pid = await until(() => existsSync(`${workspace}/pid.md`) && parseInt(read(workspace, "pid.md")));
  abort.abort();
  await assert.rejects(running, { name: "AbortError" });
  await until(() => !existsSync(`/proc/${pid}/cwd`));
  const { stdout } = await client.run("yes | head -c 40000000", DOCS);
  assert.ok(stdout.length < 20_000_000 && stdout.endsWith("dropped]\n"));
});
