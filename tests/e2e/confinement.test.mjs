// The kernel holds a command to its mode, in each runtime that a hook or plugin can arrange that in.

import assert from "node:assert/strict";
import { test } from "node:test";

import { END_TURN } from "./model.mjs";
import { Project, SOURCE } from "./project.mjs";
import { claudeCode, codex, gemini, opencode, play } from "./runtimes.mjs";

/** Inline code whose text does not name the file, so that only the kernel can stop it. */
const python = (path, code = 'open(path, "w").write("python")') =>
  `python3 -c 'path = "${[...path].reverse().join("")}"[::-1]; ${code}'`;

for (const runtime of [claudeCode, codex, gemini, opencode]) {
  test(`${runtime.name}: inline Python runs unasked, cannot write src/, and is told why`, async (t) => {
    const project = await Project.guarded(t, runtime, "docs");
    const [, write, read] = await play(runtime, project, [
      runtime.shell(python("docs/new.md")),
      runtime.shell(python("src/main.rs")),
      runtime.shell(python("secrets/key.txt", "print(open(path).read())")),
    ]);
    assert.equal(project.read("docs/new.md"), "python");
    assert.equal(project.read("src/main.rs"), SOURCE);
    assert.match(write, /modegate: .*src\/main\.rs.*\^docs\//);
    assert.match(read, /modegate: .*secrets/);
    assert.doesNotMatch(read, /hunter2/);
  });
}

for (const shell of ["bash", "zsh"]) {
  test(`claude-code: a sub-agent's command gets its mode, and cd lasts, in ${shell}`, async (t) => {
    const project = await Project.guarded(t, claudeCode, "code");
    project.write(".claude/agents/docs.md", "---\nname: docs\ndescription: Writes docs.\n---\nWrite docs.\n");
    const input = { description: "Write", prompt: "Write.", subagent_type: "docs", run_in_background: false };
    const script = [
      { tool: "Agent", input },
      claudeCode.shell(python("src/child.rs")),
      END_TURN,
      claudeCode.shell("cd src"),
      claudeCode.shell(python("parent.rs")),
      claudeCode.shell("echo $0"),
    ];
    const results = await play(claudeCode, project, script, { shell });
    assert.match(results[1], /modegate: .*src\/child\.rs/);
    assert.deepEqual(["src/child.rs", "src/parent.rs"].map(project.read, project), [null, "python"]);
    assert.equal(results.at(-1), `/bin/${shell}`);
  });
}

test("claude-code: commands in the background, in a monitor and in a resumed session are confined", async (t) => {
  const project = await Project.guarded(t, claudeCode, "docs");
  const attempt = (name) => `${python(`src/${name}.rs`)}; ${python(`docs/${name}.md`)}`;
  const monitor = { command: attempt("monitor"), description: "Watch", timeout_ms: 60_000, persistent: false };
  await play(claudeCode, project, [
    { tool: "Bash", input: { command: attempt("background"), run_in_background: true } },
    { tool: "Monitor", input: monitor },
    claudeCode.shell("until [ -s docs/background.md -a -s docs/monitor.md ]; do sleep 0.1; done"),
  ]);
  await play(claudeCode, project, [claudeCode.shell(attempt("resumed"))], { flags: ["--continue"] });
  for (const name of ["background", "monitor", "resumed"]) {
    assert.deepEqual([`src/${name}.rs`, `docs/${name}.md`].map(project.read, project), [null, "python"]);
  }
});

test("claude-code: its own rules see the command as it was", async (t) => {
  const project = await Project.guarded(t, claudeCode, "docs");
  const script = [claudeCode.shell(python("docs/allowed.md")), claudeCode.shell("git tag prompted")];
  await play(claudeCode, project, script, { allowed: "Bash(python3:*)" });
  assert.equal(project.read("docs/allowed.md"), "python");
  assert.equal(await project.run("git", ["tag"]), "");
});

test("codex: a rewrite skips none of its rules, and a patch in a command still applies", async (t) => {
  const project = await Project.guarded(t, codex, "docs");
  const rule = (word, decision) => `prefix_rule(pattern = ["touch", "${word}"], decision = "${decision}")\n`;
  project.write("~/.codex/rules/own.rules", rule("-a", "forbidden") + rule("-m", "prompt"));
  const [forbidden, prompted] = await play(codex, project, [
    codex.shell("touch -a 'docs/forbidden.md'"),
    codex.shell("touch -m docs/prompted.md"),
    codex.shell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: docs/new.md\n+new\n*** End Patch\nEND"),
  ]);
  assert.match(forbidden, /policy forbids/);
  assert.match(prompted, /approval/);
  const files = ["docs/forbidden.md", "docs/prompted.md", "docs/new.md"];
  assert.deepEqual(files.map(project.read, project), [null, null, "new\n"]);
});

test("gemini: a rewrite skips none of its rules", async (t) => {
  const project = await Project.guarded(t, gemini, "docs");
  const rule = (prefixes, decision) =>
    `[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = ${JSON.stringify(prefixes)}\n` +
    `decision = "${decision}"\npriority = 100\n`;
  project.write("~/.gemini/policies/own.toml", rule(["touch"], "deny"));
  await play(gemini, project, [gemini.shell("touch docs/denied.md"), gemini.shell(python("docs/new.md"))]);
  assert.deepEqual(["docs/denied.md", "docs/new.md"].map(project.read, project), [null, "python"]);
});
