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
  ];
  const path = project.path("docs/index.md");
  for (const call of [
    { name: "read_text_file", arguments: { path } },
    { name: "write_file", arguments: { path, content: "A line of text.\n".repeat(250) } },
  ]) {
    const times = [[], []];
    // The two take turns, so that noise falls on both.
    for (let turn = 0; turn < 2 * (WARM_UP + CALLS); turn++) {
      const start = performance.now();
      const result = await clients[turn % 2].callTool(call);
      times[turn % 2].push(1000 * (performance.now() - start));
      assert.ok(!result.isError);
    }
    const [direct, gated] = times.map(median);
    t.diagnostic(
      `${call.name}: ${direct.toFixed(0)} us, proxied ${gated.toFixed(0)} us, ${(gated / direct).toFixed(2)}x`,
    );
  }
});
