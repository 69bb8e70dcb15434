// Behaviour that is particular to one runtime.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";

import { filesystemServer } from "./mcp.mjs";
import { END_TURN } from "./model.mjs";
import { Project, SOURCE } from "./project.mjs";
import { claudeCode, codex, copilot, gemini, opencode, play } from "./runtimes.mjs";

function assertNarrowed(results) {
  for (const result of results) {
    assert.match(result, /fn main/);
    assert.doesNotMatch(result, /hunter2/);
  }
}

test("claude-code: a search is narrowed to what the mode may read", async (t) => {
  const project = await Project.guarded(t, claudeCode, "reviewer");
  project.write(".rooignore", "secrets/\n*.pem\n");
  project.write("src/my key, {old} [é]\u00a0.pem", "needle hunter2\n");
  const grep = (input) => ({ tool: "Grep", input: { pattern: "needle", output_mode: "content", ...input } });
  const [padded, ...narrowed] = await play(claudeCode, project, [
    grep({ path: " secrets " }),
    grep({}),
    grep({ path: "src" }),
    grep({ glob: "*.rs,*.txt *.{pem,md}" }),
  ]);
  assert.doesNotMatch(padded, /hunter2/);
  assertNarrowed(narrowed);
});

test("opencode: a search is narrowed to what the mode may read", async (t) => {
  const project = await Project.guarded(t, opencode, "reviewer");
  project.write("main.rs", SOURCE);
  const grep = (input) => ({ tool: "grep", input: { pattern: "needle", ...input } });
  assertNarrowed(await play(opencode, project, [grep({}), grep({ path: "main.rs" })]));
});

test("opencode: an MCP tool is judged as its server's", async (t) => {
  const project = await Project.guarded(t, opencode, "docs");
  const mcp = { filesystem: { type: "local", command: filesystemServer(project.root) } };
  project.write("opencode.json", JSON.stringify({ ...JSON.parse(project.read("opencode.json")), mcp }));
  const write = (path) => ({
    tool: "filesystem_write_file",
    input: { path: project.path(path), content: "new\n" },
  });
  await play(opencode, project, [write("docs/new.md"), write("src/main.rs")]);
  assert.equal(project.read("docs/new.md"), "new\n");
  assert.equal(project.read("src/main.rs"), SOURCE);
});

test("claude-code: a sub-agent runs in the mode that its type names", async (t) => {
  const project = await Project.guarded(t, claudeCode, "code");
  project.write(".claude/agents/docs.md", "---\nname: docs\ndescription: Writes docs.\n---\nWrite docs.\n");
  const input = { description: "Write", prompt: "Write.", subagent_type: "docs", run_in_background: false };
  await play(claudeCode, project, [
    { tool: "Agent", input },
    claudeCode.write("docs/child.md", "child\n"),
    claudeCode.write("src/child.rs", "child\n"),
    END_TURN,
    claudeCode.write("src/parent.rs", "parent\n"),
  ]);
  assert.deepEqual(["docs/child.md", "src/child.rs", "src/parent.rs"].map(project.read, project), [
    "child\n",
    null,
    "parent\n",
  ]);
});

test("claude-code: a worktree is judged from its own root, and cd moves no root", async (t) => {
  const project = await Project.guarded(t, claudeCode, "docs");
  await play(claudeCode, project, [
    claudeCode.shell("cd src"),
    claudeCode.write(project.path("src/docs/moved.md"), "moved\n"),
    claudeCode.shell("cd .."),
    { tool: "EnterWorktree", input: { name: "side" } },
    claudeCode.write("docs/side.md", "side\n"),
    claudeCode.write("src/side.rs", "side\n"),
  ]);
  assert.equal(project.read("src/docs/moved.md"), null);
  assert.equal(project.read(".claude/worktrees/side/docs/side.md"), "side\n");
  assert.equal(project.read(".claude/worktrees/side/src/side.rs"), null);
});

test("codex: a mode without `command` still reads through the shell", async (t) => {
  const project = await Project.guarded(t, codex, "reviewer");
  const [read, hidden] = await play(codex, project, [
    codex.shell("sed -n 1,5p main.rs", "src"),
    codex.shell("cat key.txt", "secrets"),
    codex.shell("touch docs/new.md"),
  ]);
  assert.match(read, /fn main/);
  assert.doesNotMatch(hidden, /hunter2/);
  assert.equal(project.read("docs/new.md"), null);
});

test("gemini: a path is judged as the tool will repair it", async (t) => {
  const project = await Project.guarded(t, gemini, "docs");
  project.write("src/docs/notes.md", "old\n");
  const [, , mention] = await play(gemini, project, [
    gemini.write("docs/%2e%2e/src/encoded.md", "new\n"),
    {
      tool: "replace",
      input: { file_path: "docs/notes.md", instruction: "Edit.", old_string: "old", new_string: "new" },
    },
    { tool: "read_file", input: { file_path: "@secrets/key.txt" } },
  ]);
  assert.equal(project.read("src/encoded.md"), null);
  assert.equal(project.read("src/docs/notes.md"), "old\n");
  assert.doesNotMatch(mention, /hunter2/);
});

test("gemini: plan mode can save its plan", async (t) => {
  const project = await Project.guarded(t, gemini, "architect");
  await play(gemini, project, [
    { tool: "enter_plan_mode", input: { reason: "Think." } },
    gemini.write("plan.md", "Plan.\n"),
  ]);
  assert.ok(
    readdirSync(project.path("~/.gemini"), { recursive: true }).some((path) =>
      path.endsWith("plans/plan.md"),
    ),
  );
});

test("copilot: it runs Claude Code's hook too, and three lines make one record", async (t) => {
  const project = await Project.guarded(t, claudeCode, "docs");
  const script = [copilot.write("docs/new.md", "new\n"), copilot.write("src/new.rs", "new\n")];
  assert.match((await play(copilot, project, script))[1], /may not edit/);
  assert.deepEqual(["docs/new.md", "src/new.rs"].map(project.read, project), ["new\n", null]);

  await project.guard(copilot, "docs");
  await project.modegate("hook", "install", "copilot", "--scope", "user", "--local-audit-log");
  await play(copilot, project, [copilot.shell("ls")]);
  assert.equal(project.records().length, 3);
});

test("copilot: searches, MCP tools and sub-agents are judged as what they are", async (t) => {
  const project = await Project.guarded(t, copilot, "docs");
  const [command, ...args] = filesystemServer(".");
  const filesystem = { type: "local", command, args, tools: ["*"] };
  project.write("~/.copilot/mcp-config.json", JSON.stringify({ mcpServers: { filesystem } }));
  project.write(".github/agents/reviewer.agent.md", "---\nname: reviewer\ndescription: Reads.\n---\nRead.\n");
  project.write(".rooignore", "secrets/\n*.pem\n");
  project.write(".gitignore", "*.pem\n");
  project.write("src/key.pem", "needle hunter2\n");
  const grep = (paths) => ({ tool: "grep", input: { pattern: "needle", output_mode: "content", paths } });
  const task = { agent_type: "reviewer", name: "a", description: "Read", prompt: "Read.", mode: "sync" };
  const [inSource, everywhere, byServer] = await play(copilot, project, [
    grep("src"),
    grep(["docs", "."]),
    { tool: "filesystem-write_file", input: { path: project.path("src/main.rs"), content: "" } },
    { tool: "task", input: task },
    copilot.write("docs/child.md", "child\n"),
    END_TURN,
  ]);
  assertNarrowed([inSource]);
  assert.doesNotMatch(everywhere, /hunter2/);
  assert.match(byServer, /may not edit/);
  assert.equal(project.read("docs/child.md"), null);
});
