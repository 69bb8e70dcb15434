// What the proxy adds to a call of the official filesystem server. Run: tests/e2e/run proxy.bench.mjs

import assert from "node:assert/strict";
import { test } from "node:test";

import { connect, filesystemServer, proxied } from "./mcp.mjs";
import { Project } from "./project.mjs";

const WARM_UP = 1000;
const CALLS = 3000;

const median = (times) => times.slice(WARM_UP).sort((a, b) => a - b)[CALLS / 2];

test("median time of a call", async (t) => {
  const project = await Project.create(t);
  const server = filesystemServer(project.root);
  const clients = [
    await connect(project, server),
    await connect(project, proxied(["--mode", "docs"], server)),
    // The floor for any proxy: a process on each pipe that only copies.
    await connect(project, ["sh", "-c", 'cat | "$@" | cat', "sh", ...server]),
  ];
  const path = project.path("docs/index.md");
  for (const call of [
    { name: "read_text_file", arguments: { path } },
    { name: "write_file", arguments: { path, content: "A line of text.\n".repeat(250) } },
  ]) {
    const times = clients.map(() => []);
    // They take turns, so that noise falls on all.
    for (let turn = 0; turn < clients.length * (WARM_UP + CALLS); turn++) {
      const start = performance.now();
      const result = await clients[turn % clients.length].callTool(call);
      times[turn % clients.length].push(1000 * (performance.now() - start));
      assert.ok(!result.isError);
    }
    const [direct, ...others] = times.map(median);
    const [gated, copied] = others.map((time) => `${time.toFixed(0)} us (${(time / direct).toFixed(2)}x)`);
    t.diagnostic(`${call.name}: ${direct.toFixed(0)} us, proxied ${gated}, through cat ${copied}`);
  }
});
