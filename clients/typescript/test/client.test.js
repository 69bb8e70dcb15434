import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import { Server, ServerCredentials, status } from "@grpc/grpc-js";
import { ApprovalRequiredError, FileRestrictionError, UnavailableError, Verdict } from "modegate";

import * as wire from "../dist/generated/modegate/v1/authorization.js";
import { connect, edit, scratch, serve, verdicts } from "./sidecar.js";

const { ALLOW, ASK, DENY } = Verdict;

async function assertEveryMethodIsUnavailable(client) {
  await assert.rejects(client.authorize(edit("a.md")), UnavailableError);
  await assert.rejects(client.decideBatch([edit("a.md")]), UnavailableError);
  await assert.rejects(verdicts(client.decideStream([edit("a.md")])), UnavailableError);
}

test("a restricted file rejects with its details", async (t) => {
  await serve(t);
  const client = connect(t);
  assert.equal((await client.authorize(edit("a.md"))).verdict, ALLOW);
  const refused = client.authorize({
    mode: "docs",
    tool: "apply_diff",
    arguments: { path: "main.rs" },
    cwd: "src",
  });
  await assert.rejects(refused, FileRestrictionError);
  const rule = { mode: "Docs Writer", pattern: "\\.md$", description: "Markdown only" };
  await assert.rejects(refused, { ...rule, path: "src/main.rs", tool: "apply_diff" });
});

test("answers and errors have every finding, by name", async (t) => {
  await serve(t);
  const call = {
    mode: "docs",
    tool: "execute_command",
    arguments: { command: "touch CHANGELOG.md src/a.rs" },
  };
  const error = await connect(t)
    .authorize(call)
    .catch((error) => error);
  const shown = error.findings.map(({ verdict, reason, path }) => `${verdict} ${reason} ${path}`);
  assert.deepEqual(shown, ["DENY FILE_RESTRICTION src/a.rs", "ASK GROUP_RULE CHANGELOG.md"]);
  assert.deepEqual((await connect(t).decide(call)).findings, error.findings);
  assert.equal(Verdict[error.response.verdict], "DENY");
});

test("approval covers ask, and never deny", async (t) => {
  await serve(t);
  for (const approve of [undefined, async () => false, () => "no"]) {
    await assert.rejects(connect(t, { approve }).authorize(edit("CHANGELOG.md")), ApprovalRequiredError);
  }
  const client = connect(t, { approve: async () => true });
  assert.equal((await client.authorize(edit("CHANGELOG.md"))).verdict, ASK);
  await assert.rejects(client.authorize(edit("a.rs")), FileRestrictionError);
});

test("batch and stream answer in order, at full size", async (t) => {
  await serve(t);
  const client = connect(t, { timeoutMs: 60_000 });
  const long = `${"folder/".repeat(80)}a.rs`;
  const calls = Array(3333).fill(["a.md", long, "CHANGELOG.md"].map(edit)).flat();
  const expected = Array(3333).fill([ALLOW, DENY, ASK]).flat();
  assert.deepEqual(await verdicts(client.decideBatch(calls)), expected);
  assert.deepEqual(await verdicts(client.decideStream(calls)), expected);
  assert.deepEqual(await verdicts(client.decideStream([])), []);
});

test("a stream may idle, and passes on the caller's own error", async (t) => {
  await serve(t);
  async function* slow() {
    yield edit("a.md");
    await sleep(2500);
    yield edit("a.rs");
  }
  function* faulty() {
    yield edit("a.md");
    throw new RangeError("mine");
  }
  const client = connect(t, { timeoutMs: 1000 });
  assert.deepEqual(await verdicts(client.decideStream(slow())), [ALLOW, DENY]);
  await assert.rejects(verdicts(client.decideStream(faulty())), RangeError);
});

test("the mode service", async (t) => {
  await serve(t);
  const { modes } = connect(t);
  assert.ok((await modes.list()).modes.some((mode) => mode.slug === "docs"));
  assert.ok((await modes.get("reviewer")).mode.tools.includes("read_file"));
  assert.match((await modes.prompt("docs")).prompt, /^You write documentation/);
  await modes.setModel("docs", "small");
  assert.equal((await modes.model("docs")).model, "small");
  await assert.rejects(modes.get("nobody"), { name: "ModeError", code: status.NOT_FOUND });
});

test("a missing sidecar denies", async (t) => {
  scratch(t);
  await assertEveryMethodIsUnavailable(connect(t));
});

test("a hung sidecar denies", async (t) => {
  const { child } = await serve(t);
  child.kill("SIGSTOP");
  await assertEveryMethodIsUnavailable(connect(t, { timeoutMs: 100 }));
});

test("unknown verdicts and missing answers deny", async (t) => {
  const address = `unix:${scratch(t).home}/faulty.sock`;
  const server = new Server();
  const service = wire.AuthorizationServiceService;
  // Raw bytes, since the generated code cannot write a verdict that it does not know.
  server.addService(
    { ...service, authorize: { ...service.authorize, responseSerialize: (bytes) => bytes } },
    {
      authorize: ({ request }, answer) => answer(null, Buffer.from([8, +request.path])),
      authorizeBatch: (_, answer) => answer(null, { responses: [] }),
      authorizeStream: (stream) => stream.on("end", () => stream.end()).resume(),
    },
  );
  await promisify(server.bindAsync.bind(server))(address, ServerCredentials.createInsecure());
  t.after(() => server.forceShutdown());
  const client = connect(t, { server: address, approve: () => true });
  for (const verdict of ["0", "9"]) {
    assert.equal((await client.decide(edit(verdict))).verdict, DENY);
    await assert.rejects(client.authorize(edit(verdict)), /unknown/);
  }
  await assert.rejects(client.decideBatch([edit("a.md")]), UnavailableError);
  await assert.rejects(verdicts(client.decideStream([edit("a.md")])), UnavailableError);
});
