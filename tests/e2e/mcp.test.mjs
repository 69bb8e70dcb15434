// The proxy between the official MCP clients and servers.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { connect, filesystemServer, proxied, stdio } from "./mcp.mjs";
import { Project, SOURCE } from "./project.mjs";

const write = (client, path) =>
  client.callTool({ name: "write_file", arguments: { path, content: "new\n" } });
const toolNames = async (client) => (await client.listTools()).tools.map(({ name }) => name);

function assertRefused(result, reason) {
  assert.equal(result.isError, true);
  assert.match(result.content[0].text, reason);
}

for (const where of ["in process", "through a sidecar"]) {
  test(`only what the mode allows reaches the filesystem server, ${where}`, async (t) => {
    const project = await Project.create(t);
    const sidecar = where === "in process" ? null : await project.serve();
    const flags = ["--mode", "docs", ...(sidecar ? ["--server", sidecar.address] : [])];
    const client = await connect(project, proxied(flags, filesystemServer(project.root)));
    const call = (name, args) => client.callTool({ name, arguments: args });

    assert.ok((await toolNames(client)).includes("write_file"));
    await write(client, "docs/new.md");
    assert.equal(project.read("docs/new.md"), "new\n");
    assert.equal(
      (await call("read_text_file", { path: project.path("src/main.rs") })).content[0].text,
      SOURCE,
    );
    assertRefused(await write(client, "src/main.rs"), /may not edit/);
    assertRefused(
      await call("move_file", { source: "src/main.rs", destination: "docs/main.md" }),
      /may not edit/,
    );
    assertRefused(
      await call("read_multiple_files", { paths: ["docs/index.md", "secrets/key.txt"] }),
      /rooignore/,
    );
    assert.equal(project.read("src/main.rs"), SOURCE);

    if (!sidecar) return;
    await sidecar.kill();
    assertRefused(await write(client, "docs/late.md"), /modegate/);
    assert.equal(project.read("docs/late.md"), null);
  });
}

test("a mode without `edit` is not offered the tools that write", async (t) => {
  const project = await Project.create(t);
  const all = await toolNames(await connect(project, filesystemServer(project.root)));
  const offered = await toolNames(
    await connect(project, proxied(["--mode", "ask"], filesystemServer(project.root))),
  );
  const withheld = all.filter((name) => !offered.includes(name));
  assert.deepEqual(withheld.sort(), ["create_directory", "edit_file", "move_file", "write_file"]);
});

test("a relative path is judged where the server would put it", async (t) => {
  const project = await Project.create(t);
  project.write("src/docs/index.md", "old\n");
  const open = (server, root) => connect(project, proxied(["--mode", "docs"], server), root);

  await write(await open(filesystemServer("docs")), "by-argument.md");
  assert.equal(project.read("docs/by-argument.md"), "new\n");
  assertRefused(await write(await open(filesystemServer("src")), "docs/index.md"), /src\/docs/);
  assertRefused(
    await write(await open(filesystemServer("."), project.path("src")), "docs/index.md"),
    /src\/docs/,
  );
  await write(await open(["sh", "-c", '"$0" src', filesystemServer()[0]]), "docs/index.md");
  assert.equal(project.read("src/docs/index.md"), "old\n");
});

test("the revision without `initialize` gets refusals that it can read", async (t) => {
  const project = await Project.create(t);
  const server = ["node", join(import.meta.dirname, "stateless-server.mjs")];
  const client = new Client(
    { name: "test", version: "1" },
    { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  );
  t.after(() => client.close());
  await client.connect(new StdioClientTransport(stdio(project, proxied(["--mode", "ask"], server))));
  assert.deepEqual(await toolNames(client), ["greet"]);
  assert.equal((await client.callTool({ name: "greet" })).content[0].text, "greet ran");
  assertRefused(await write(client, "docs/new.md"), /edit/);
});

test("the file that the server opens is judged, and not the name that it is given", async (t) => {
  const project = await Project.create(t);
  project.write(".rooignore", "priv\u00e9/\n");
  project.write("priv\u00e9/key.txt", "hunter2\n");
  symlinkSync("../src/main.rs", project.path("docs/link.md"));
  symlinkSync("../src/main.rs", project.path("docs/caf\u00e9.md"));
  const calls = [
    { name: "read_text_file", arguments: { path: "prive\u0301/key.txt" } },
    { name: "write_file", arguments: { path: "docs/cafe\u0301.md", content: "gone\n" } },
    { name: "move_file", arguments: { source: "docs/link.md", destination: "docs/moved.md" } },
  ];
  const gated = await connect(project, proxied(["--mode", "docs"], filesystemServer(project.root)));
  for (const call of calls) assertRefused(await gated.callTool(call), /modegate/);
  assert.equal(project.read("src/main.rs"), SOURCE);

  // Without the gate, each call reaches the other file.
  const bare = await connect(project, filesystemServer(project.root));
  assert.equal((await bare.callTool(calls[0])).content[0].text, "hunter2\n");
  await bare.callTool(calls[1]);
  assert.equal(project.read("src/main.rs"), "gone\n");
  await bare.callTool(calls[2]);
  assert.equal(project.read("src/main.rs"), null);
});
