// `modegate init --yes` alone puts the gate on, wherever an agent is started.

import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";

import { MODEGATE, Project, SOURCE } from "./project.mjs";
import { claudeCode, codex, copilot, gemini, play } from "./runtimes.mjs";

const REPOSITORIES = {
  Python: { "pyproject.toml": '[project]\nname = "app"\n', "src/app.py": "", "tests/test_app.py": "" },
  Node: { "package.json": '{ "name": "app" }\n', "src/app.js": "", "test/app.test.js": "" },
};

/** The repository, a worktree made before anything is committed, and a teammate's clone. */
async function initialised(t, files) {
  const project = await Project.create(t, files);
  for (const folder of ["~/.claude", "~/.codex", "~/bin"]) mkdirSync(project.path(folder));
  symlinkSync(MODEGATE, project.path("~/bin/modegate"));
  project.env.PATH += `:${project.path("~/bin")}`;
  await project.modegate("init", "--yes");
  await project.run("sh", ["-c", "git worktree add ../side && git add . && git commit -m Gate"]);
  await project.run("git", ["clone", ".", "../clone"]);
  return project;
}

async function assertGated(runtime, project, from, root, options) {
  const [allowed, hidden] = [`${root}/src/${runtime.name}.txt`, `${root}/modegate.yaml`].map(project.path, project);
  const before = project.records().length;
  const policy = project.read(hidden);
  const script = [runtime.shell(`echo gone > '${hidden.replaceAll("'", "'\\''")}'`), runtime.write(allowed, "new\n")];
  const [refusal] = await play(runtime, project, script, { from, ...options });
  assert.match(refusal, /modegate: .*modegate\.yaml/, `from ${from}`);
  assert.equal(project.read(hidden), policy);
  assert.equal(project.read(allowed), "new\n", `from ${from}`);
  // The first record of a refusal is its decision; a request for approval may follow it.
  const decisions = project.records().slice(before).filter((record) => record.tool);
  assert.equal(decisions.length, script.length, `from ${from}`);
  await project.run("rm", [allowed]);
}

for (const [language, files] of Object.entries(REPOSITORIES)) {
  test(`${language}: from the root, a subfolder, a worktree and a second clone`, async (t) => {
    const project = await initialised(t, files);
    assert.match(await project.modegate("doctor"), /The gate is on/);
    for (const runtime of [claudeCode, codex]) {
      for (const [from, root] of [[".", "."], ["src", "."], ["../side", "../side"], ["../clone", "../clone"]]) {
        // Codex gets no flag that trusts anything.
        await assertGated(runtime, project, from, root, { trust: [] });
      }
    }
    // Now Codex runs the project's line as well as the user's.
    await assertGated(codex, project, "../clone", "../clone");
  });
}

test("a teammate who has only cloned the project is gated by its line", async (t) => {
  const project = await initialised(t, REPOSITORIES.Python);
  for (const runtime of [claudeCode, codex]) {
    await project.modegate("hook", "uninstall", runtime.name, "--scope", "user");
    await assertGated(runtime, project, "../clone", "../clone");
  }
});

for (const runtime of [claudeCode, codex, copilot, gemini]) {
  test(`${runtime.name}: the model cannot leave a user line behind by moving out of the project`, async (t) => {
    const project = await Project.create(t);
    await project.run("git", ["init", "src/other"]);
    await project.modegate("hook", "install", runtime.name, "--scope", "user", "--mode", "docs");
    const write = "echo gone > ../main.rs";
    const script = {
      codex: [codex.shell(write, project.path("src/other"))],
      gemini: [{ tool: "run_shell_command", input: { command: write, dir_path: "src/other" } }],
    }[runtime.name] ?? [runtime.shell("cd src/other"), runtime.write(project.path("src/main.rs"), "gone\n")];
    assert.match((await play(runtime, project, script)).at(-1), /may not edit/);
    assert.equal(project.read("src/main.rs"), SOURCE);
  });
}
