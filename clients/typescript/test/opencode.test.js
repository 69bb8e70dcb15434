import assert from "node:assert/strict";
import { test } from "node:test";

import { DeniedError, FileRestrictionError, UnavailableError } from "modegate";
import plugin from "modegate/opencode";

import { scratch, serve } from "./sidecar.js";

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

test("paths count from the folder that OpenCode started in", async (t) => {
  const { workspace } = await serve(t);
  const { use } = await start(t, { directory: `${workspace}/src`, worktree: workspace });
  await use("write", { filePath: "../README.md" });
  await assert.rejects(use("write", { filePath: "main.rs" }), { constructor: FileRestrictionError, path: "src/main.rs" });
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
  ]) {
    const { use } = await start(t, project, options);
    await assert.rejects(use("read", { filePath: "README.md" }), error);
  }
});
