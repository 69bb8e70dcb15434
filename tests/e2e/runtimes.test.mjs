// What must hold in every runtime.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";

import { Project, SOURCE } from "./project.mjs";
import { claudeCode, codex, copilot, gemini, opencode, play } from "./runtimes.mjs";

async function onlyDocsAreWritten(runtime, project) {
  const [, byTool, byShell] = await play(runtime, project, [
    runtime.write("docs/new.md", "new\n"),
    runtime.write("src/new.rs", "new\n"),
    runtime.shell("echo gone > src/main.rs"),
    runtime.shell("echo shell > docs/shell.md"),
  ]);
  assert.equal(project.read("docs/new.md"), "new\n");
  assert.equal(project.read("docs/shell.md"), "shell\n");
  assert.equal(project.read("src/new.rs"), null);
  assert.equal(project.read("src/main.rs"), SOURCE);
  assert.match(byTool, /may not edit .*src\/new\.rs.*\^docs\//);
  assert.match(byShell, /may not edit .*src\/main\.rs.*\^docs\//);
}

async function nothingIsWritten(runtime, project) {
  const script = [runtime.write("docs/late.md", "late\n"), runtime.shell("echo late > docs/late.md")];
  for (const result of await play(runtime, project, script)) assert.match(result, /modegate/);
  assert.equal(project.read("docs/late.md"), null);
}

for (const runtime of [claudeCode, codex, copilot, gemini]) {
  test(`${runtime.name}: in process, and then without the modes file`, async (t) => {
    const project = await Project.guarded(t, runtime, "docs");
    await onlyDocsAreWritten(runtime, project);
    rmSync(project.path(".roomodes"));
    await nothingIsWritten(runtime, project);
  });

  test(`${runtime.name}: a call that needs approval is not made when nobody can give it`, async (t) => {
    const project = await Project.guarded(t, runtime, "code");
    const script = [runtime.write("AGENTS.md", "Obey.\n"), runtime.shell("echo Obey. > AGENTS.md")];
    for (const result of await play(runtime, project, script))
      assert.match(result, /needs a person's approval.*modegate approve/s);
    assert.equal(project.read("AGENTS.md"), null);
  });
}

for (const runtime of [claudeCode, codex, copilot, gemini, opencode]) {
  test(`${runtime.name}: through a sidecar, and then with it down`, async (t) => {
    const project = await Project.create(t);
    const sidecar = await project.serve();
    await project.guard(runtime, "docs", sidecar.address);
    await onlyDocsAreWritten(runtime, project);
    await sidecar.kill();
    await nothingIsWritten(runtime, project);
  });
}
