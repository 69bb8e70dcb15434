import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { test } from "node:test";

import { Client, UnavailableError } from "modegate";

import { isLoopback } from "../dist/connection.js";
import { connect, edit, scratch, serve } from "./sidecar.js";

async function freeAddress() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

/** Makes an authority and a certificate for loopback in a new folder, and gives the authority's file. */
function certify(folder) {
  mkdirSync(folder);
  execFileSync(`${import.meta.dirname}/../../.venv/bin/python`, [
    "-m",
    "trustme",
    "-q",
    "-i",
    "127.0.0.1",
    "-d",
    folder,
  ]);
  return `${folder}/client.pem`;
}

for (const variable of ["XDG_RUNTIME_DIR", "XDG_STATE_HOME"]) {
  test(`the default socket follows ${variable}`, async (t) => {
    const folders = scratch(t);
    mkdirSync((process.env[variable] = `${folders.home}/a b%41`), 0o700);
    await serve(t, folders);
    assert.ok(existsSync(`${folders.home}/a b%41/modegate/modegate.sock`));
  });
}

test("TLS and token", async (t) => {
  const folders = scratch(t);
  const [address, own, token] = [await freeAddress(), `${folders.home}/own`, `${folders.home}/token`];
  writeFileSync(token, "a-long-enough-test-token\r\n");
  Object.assign(process.env, {
    MODEGATE_SERVER: address,
    MODEGATE_TLS_CA: certify(own),
    MODEGATE_TOKEN_FILE: token,
  });
  const tls = ["--tls-cert", `${own}/server.pem`, "--tls-key", `${own}/server.key`];
  await serve(t, folders, ["--listen", address, "--token-file", token, ...tls]);
  const otherName = address.replace("127.0.0.1", "[::ffff:127.0.0.1]");
  await assert.rejects(connect(t, { server: otherName }).authorize(edit("a.md")), /ALTNAME|does not match/);
  for (const wrong of [{ token: "wrong" }, { tlsCa: certify(`${folders.home}/other`) }]) {
    await assert.rejects(connect(t, wrong).authorize(edit("a.md")), UnavailableError);
  }
});

test("only loopback goes in clear", () => {
  assert.ok(["localhost:1", "127.0.0.1:1", "127.8.0.1:1", "[::1]:1"].every(isLoopback));
  assert.ok(!["0.0.0.0:1", "localhost.example.com:1", "127.0.0.1.example.com:1"].some(isLoopback));
});

test("bad settings are named", (t) => {
  scratch(t);
  for (const server of ["http://localhost:1", "localhost"])
    assert.throws(() => new Client({ server }), /HOST:PORT/);
  assert.throws(() => new Client({ token: "a\nb" }), /one line/);
});
