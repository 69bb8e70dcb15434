// A person answers an `ask` that the runtime cannot prompt for.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { MODEGATE, Project } from "./project.mjs";
import { claudeCode, codex, play } from "./runtimes.mjs";

const MODES = `
customModes:
  - slug: implementer
    name: Implementer
    roleDefinition: You write code.
    groups: [read, [edit, {fileRegex: '^src/'}], [command, {ask: [git push]}]]
`;

async function approveOnPage(project, id) {
  const served = spawn(MODEGATE, ["console", "--listen", "127.0.0.1:0"], { cwd: project.root, env: project.env });
  project.test.after(() => served.kill("SIGKILL"));
  const [line] = await once(createInterface(served.stdout), "line");
  const { origin, searchParams } = new URL(/http\S+/.exec(line)[0]);
  const response = await fetch(`${origin}/${searchParams.get("token")}/approvals`, {
    method: "POST",
    headers: { origin },
    body: new URLSearchParams({ id, answer: "once" }),
    redirect: "manual",
  });
  assert.equal(response.status, 303);
}

const WAYS = { terminal: (project, id) => project.modegate("approve", id), page: approveOnPage };

for (const [way, approve] of Object.entries(WAYS)) {
  test(`codex: git push is refused, approved from the ${way}, and then runs once`, async (t) => {
    const project = await Project.create(t, { "modegate.yaml": MODES, "src/main.rs": "" });
    await project.run("git", ["init", "--bare", "../remote"]);
    await project.guard(codex, "implementer");
    const push = codex.shell("git push ../remote HEAD:refs/heads/pushed");
    const branches = () => project.run("git", ["branch"], { from: "../remote" });

    const [refusal] = await play(codex, project, [push]);
    const [, id] = /modegate approve (\w+)/.exec(refusal);
    assert.equal(await branches(), "");
    await approve(project, id);
    const [retry, again] = await play(codex, project, [push, push]);
    assert.match(await branches(), /pushed/, retry);
    assert.match(again, /modegate approve/);

    const story = project.records().filter((record) => JSON.stringify(record).includes(id));
    assert.deepEqual(story.map((record) => record.verdict ?? record.event), ["ask", "approved", "allow"]);
  });
}

for (const runtime of [claudeCode, codex]) {
  test(`${runtime.name}: a hook waits, and the command gets what was approved and no more`, async (t) => {
    const project = await Project.create(t, { "modegate.yaml": MODES, "src/main.rs": "" });
    await project.modegate("hook", "install", runtime.name, "--scope", "user", "--local-audit-log");
    await project.modegate("hook", "install", runtime.name, "--mode", "implementer", "--wait-for-approval", "1m");
    const command = "echo yes > src/AGENTS.md; touch src/$(echo dm.EDUALC | rev)";
    const played = play(runtime, project, [runtime.shell(command)]);
    const pending = async () => JSON.parse(await project.modegate("approvals", "--json"));
    const isOver = played.then(() => true);
    while ((await pending()).length === 0 && !(await Promise.race([isOver, sleep(200)])));
    await project.modegate("approve", (await pending())[0].id);

    assert.match((await played)[0], /modegate: .*CLAUDE\.md/);
    assert.deepEqual(["src/AGENTS.md", "src/CLAUDE.md"].map(project.read, project), ["yes\n", null]);
  });
}
