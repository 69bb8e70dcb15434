import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";

import { DeniedError, FileRestrictionError, UnavailableError } from "modegate";
import plugin from "modegate/opencode";

import {
  covertWrite,
  modegate,
  pendingRequest,
  read,
  scratch,
  serve,
  skipUnlessConfining,
} from "./sidecar.js";

/** Starts the plugin as OpenCode does. `use` gives the arguments that the tool would run with. */
async function start(t, project, options = { mode: "docs" }) {
  const hooks = await plugin.server({ worktree: "/", ...project }, options);
  t.after(() => hooks.dispose());
  async function use(tool, args, sessionID = "main") {
    await hooks["tool.execute.before"]({ tool, sessionID, callID: "1" }, { args });
    return args;
  }
  return { hooks, use };
}

/** Also plays OpenCode's shell tool: `bash` asks, and gives a function that then starts the command. */
async function withShell(t, workspace, options) {
  const { hooks, use } = await start(t, { directory: workspace }, { mode: "docs", start: true, ...options });
  const config = { shell: "/bin/bash" };
  hooks.config(config);
  hooks["tool.definition"]({ toolID: "bash" }, { description: `Shell: ${basename(config.shell)}` });
  function spawn(command, call) {
    const env = { ...process.env };
    hooks["shell.env"](call, { env });
    return spawnSync(config.shell, ["-c", command], { cwd: workspace, env, encoding: "utf8" });
  }
  async function bash(command, sessionID = "main") {
    assert.deepEqual(
      await use("bash", { command }, sessionID),
      { command },
      "OpenCode's own rules must see it as it was",
    );
    return () => spawn(command, { sessionID, callID: "1" });
  }
  return { hooks, config, bash, spawn, run: async (...call) => (await bash(...call))() };
}

test("a command is confined, to its own agent's mode", async (t) => {
  const { workspace } = scratch(t);
  if (skipUnlessConfining(t, workspace)) return;
  const { hooks, run, spawn } = await withShell(t, workspace);
  process.env.MODEGATE_SHADOW = "false";
  assert.equal((await run("echo \"[$MODEGATE_SHADOW]\" 'it'\\''s'")).stdout, "[] it's\n");
  assert.match((await run(covertWrite("src/main.rs"))).stderr, /modegate: .*src\/main\.rs/);
  hooks["chat.params"]({ sessionID: "child", message: { agent: "tester" } });
  assert.match((await run(covertWrite("docs/guide.md"), "child")).stderr, /modegate: /);
  assert.deepEqual(
    [read(workspace, "src/main.rs"), read(workspace, "docs/guide.md")],
    ["original", "original"],
  );
  await run(covertWrite("docs/guide.md"));
  assert.equal(read(workspace, "docs/guide.md"), "changed");
  spawn(covertWrite("src/main.rs"), {});
  assert.equal(read(workspace, "src/main.rs"), "changed", "a person's own terminal is not confined");
});

test("calls that share an id are confined while any of them must be", async (t) => {
  const { workspace } = scratch(t);
  if (skipUnlessConfining(t, workspace)) return;
  const { bash, run } = await withShell(t, workspace);
  const trusted = 'awk \'BEGIN { getline text < ("sec" "rets/db.txt"); print text }\'';
  const waiting = [await bash(covertWrite("src/main.rs")), await bash(trusted)];
  for (const spawn of waiting) spawn();
  assert.equal(read(workspace, "src/main.rs"), "original");
  assert.equal((await run(trusted)).stdout, "original\n");
});

test("a command is judged by its text unless it is sure to be confined", async (t) => {
  const { workspace } = scratch(t);
  const doubts = [
    [{ confine: false }],
    [{ start: false, binary: "/nowhere/modegate" }],
    [{}, ({ config }) => (config.shell = "/bin/sh")],
    [{}, ({ config }) => rmSync(config.shell)],
    [{}, ({ hooks }) => hooks["tool.definition"]({ toolID: "bash" }, { description: "Shell: bash" })],
  ];
  await serve(t, { workspace });
  for (const [options, disturb] of process.platform === "linux" ? doubts : [[{}]]) {
    const opencode = await withShell(t, workspace, options);
    disturb?.(opencode);
    await assert.rejects(
      opencode.bash(covertWrite("src/main.rs")),
      (error) => error.response.reason === "UNCLEAR_COMMAND",
    );
  }
});

test("an ask leaves a request, and a retry or a wait gets what was approved", async (t) => {
  const { workspace } = scratch(t);
  const command = "printf new >> CHANGELOG.md";
  const { run } = await withShell(t, workspace);
  await assert.rejects(run(command), /modegate approve/);
  modegate("approve", await pendingRequest());
  await run(command);
  const waiting = (await withShell(t, workspace, { waitForApprovalMs: 60_000 })).run(command);
  modegate("approve", await pendingRequest());
  await waiting;
  assert.equal(read(workspace, "CHANGELOG.md"), "newnew");
});

test("paths count from the folder that OpenCode started in", async (t) => {
  const { workspace } = await serve(t);
  const { use } = await start(t, { directory: `${workspace}/src`, worktree: workspace });
  await use("write", { filePath: "../README.md" });
  await assert.rejects(use("write", { filePath: "main.rs" }), {
    constructor: FileRestrictionError,
    path: "src/main.rs",
  });
});

test("a sub-agent that names a mode runs in it", async (t) => {
  const { hooks, use } = await start(t, { directory: (await serve(t)).workspace });
  hooks["chat.params"]({ sessionID: "child", agent: "title", message: { agent: "reviewer" } });
  await assert.rejects(use("write", { filePath: "README.md" }, "child"), DeniedError);
  await use("write", { filePath: "README.md" });
});

test("a search is narrowed where its glob is free", async (t) => {
  const { use } = await start(t, { directory: (await serve(t)).workspace });
  assert.equal((await use("grep", { pattern: "x", path: "docs" })).include, undefined);
  assert.equal((await use("grep", { pattern: "x", path: "src" })).include, "!/{\\{a\\,b\\}.key}");
  assert.match((await use("grep", { pattern: "x", path: "README.md" })).include, /secrets/);
  assert.equal((await use("grep", { pattern: "x", include: "*.md" })).include, "*.md");
  await assert.rejects(use("grep", { pattern: "x", include: "*.txt" }), DeniedError);
});

test("an MCP tool must pass as each server that could own its name", async (t) => {
  const { hooks, use } = await start(t, { directory: (await serve(t)).workspace });
  hooks.config({ mcp: { my_notes: {} } });
  await use("my_notes_get_note", {});
  await assert.rejects(use("my_notes_drop_note", {}), DeniedError);
  hooks.config({ mcp: { my_notes: {}, my: {} } });
  await assert.rejects(use("my_notes_get_note", {}), DeniedError);
});

test("a faulty setup starts, and blocks every call", async (t) => {
  const project = { directory: scratch(t).workspace };
  for (const [options, error] of [
    [{}, /MODEGATE_MODE/],
    [{ mode: "docs", server: "nonsense" }, /HOST:PORT/],
    [{ mode: "docs" }, UnavailableError],
    [{ mode: "docs", flags: ["--shadow"] }, /need `start`/],
    [{ mode: "docs", start: true, flags: ["--ceiling=missing.yaml"] }, /missing\.yaml/],
  ]) {
    const { use } = await start(t, project, options);
    await assert.rejects(use("read", { filePath: "README.md" }), error);
  }
});
