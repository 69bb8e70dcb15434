// Times the client against its bare generated stub, on one sidecar, in alternating rounds.

import assert from "node:assert/strict";
import { promisify } from "node:util";

import { credentials } from "@grpc/grpc-js";

import { AuthorizationServiceClient, AuthorizeRequest } from "../dist/generated/modegate/v1/authorization.js";
import { connect, edit, serve, verdicts } from "./sidecar.js";

const ROUNDS = 41;
const calls = Array.from({ length: 1000 }, (_, n) => edit(`docs/${n}.${n % 4 ? "md" : "rs"}`));
const request = (call) => AuthorizeRequest.create(call);
// The stub gets the client's deadline, since without one it would wait for ever on a hung sidecar.
const deadline = () => ({ deadline: Date.now() + 10_000 });

async function compare(name, client, stub) {
  assert.deepEqual(await verdicts(client()), await verdicts(stub()));
  const ratios = [];
  for (let round = 0; round < ROUNDS; round++) {
    const times = new Map();
    for (const run of round % 2 ? [client, stub] : [stub, client]) {
      const start = performance.now();
      await verdicts(run());
      times.set(run, performance.now() - start);
    }
    ratios.push(times.get(client) / times.get(stub));
  }
  const median = ratios.sort((a, b) => a - b)[ROUNDS >> 1];
  console.log(`${name.padEnd(22)}${median.toFixed(2)} times the stub (target: at most 1.20)`);
}

async function* each(decide) {
  for (const call of calls.slice(0, 100)) yield decide(call);
}

const undo = [];
const scope = { after: (step) => undo.unshift(step) };
try {
  await serve(scope);
  const client = connect(scope);
  const address = `unix:${process.env.HOME}/.local/state/modegate/modegate.sock`;
  const stub = new AuthorizationServiceClient(address, credentials.createInsecure(), {
    "grpc.enable_channelz": 0,
  });
  scope.after(() => stub.close());
  const [unary, batch] = [stub.authorize, stub.authorizeBatch].map((method) => promisify(method.bind(stub)));

  await compare(
    "TypeScript unary",
    () => each((call) => client.decide(call)),
    () => each((call) => unary(request(call), deadline())),
  );
  await compare(
    "TypeScript batch",
    () => client.decideBatch(calls),
    async () => (await batch({ requests: calls.map(request) }, deadline())).responses,
  );
  await compare(
    "TypeScript stream",
    () => client.decideStream(calls),
    () => {
      const stream = stub.authorizeStream();
      for (const call of calls) stream.write(request(call));
      return stream.end();
    },
  );
} finally {
  for (const step of undo) await step();
}
