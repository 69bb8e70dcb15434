import assert from "node:assert/strict";
import { test } from "node:test";

import { ApprovalRequiredError, Client, Verdict } from "modegate";

import { edit, modegate, pendingRequest, start } from "./sidecar.js";

const ASKED = edit("CHANGELOG.md");

test("a request can be approved, for one retry", async (t) => {
  const { client } = await start(t);
  const call = { ...ASKED, requestApproval: true };
  const { approvalId } = await client.authorize(call).catch((error) => error);
  modegate("approve", approvalId);
  assert.equal((await client.authorize(call)).approvalId, approvalId);
  await assert.rejects(client.authorize(call), ApprovalRequiredError);
});

test("a wait ends with the person's answer", async (t) => {
  const { client } = await start(t, { waitForApprovalMs: 60_000 });
  const approved = client.authorize(ASKED);
  modegate("approve", await pendingRequest());
  assert.equal((await approved).verdict, Verdict.ALLOW);
  const rejected = client.authorize(ASKED);
  modegate("reject", await pendingRequest(), "--reason", "Not today.");
  await assert.rejects(rejected, { name: "DeniedError", message: /Not today/ });
});

test("a time-out refuses, and leaves one record and the request", async (t) => {
  const { client, records } = await start(t, { waitForApprovalMs: 600 });
  const error = await client.authorize(ASKED).catch((error) => error);
  assert.ok(error instanceof ApprovalRequiredError);
  assert.equal(error.approvalId, await pendingRequest());
  assert.equal(records().length, 1);
});

test("a wait can be aborted", async (t) => {
  const { client } = await start(t, { waitForApprovalMs: 60_000 });
  await assert.rejects(client.authorize(ASKED, AbortSignal.abort()), { name: "AbortError" });
});

test("a callback's outcome is logged", async (t) => {
  const outcomes = [true, false];
  const { client, records } = await start(t, { approve: () => outcomes.shift() });
  await client.authorize(ASKED);
  await assert.rejects(client.authorize(ASKED), ApprovalRequiredError);
  assert.deepEqual(
    records().flatMap((record) => record.callback_outcome ?? []),
    ["approved", "rejected"],
  );
});

test("options that cannot work are refused", () => {
  for (const waitForApprovalMs of [-1, NaN, "5m"])
    assert.throws(() => new Client({ waitForApprovalMs }), /a number/);
  assert.throws(() => new Client({ waitForApprovalMs: 1, approve: () => true }), /not both/);
});
