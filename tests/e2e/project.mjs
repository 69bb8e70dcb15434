// A scratch workspace and home folder, and the programs that run in them.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";

export const MODEGATE = process.env.MODEGATE_BIN;
export const SOURCE = "fn main() {} // needle\n";

const FILES = {
  ".roomodes": String.raw`
customModes:
  - slug: docs
    name: Docs Writer
    roleDefinition: You write documentation.
    groups: [read, [edit, {fileRegex: '^docs/.*\.md$'}], command, mcp]
  - slug: reviewer
    name: Reviewer
    roleDefinition: You read.
    groups: [read]
`,
  ".rooignore": "secrets/\n",
  "docs/index.md": "# Index\n",
  "src/main.rs": SOURCE,
  "secrets/key.txt": "needle hunter2\n",
};

export class Project {
  /** Lasts as long as the test. The workspace's name needs quoting in any shell. */
  static async create(test, files = FILES) {
    const base = realpathSync(mkdtempSync(join(tmpdir(), "e2e-")));
    test.after(() => rmSync(base, { recursive: true, force: true, maxRetries: 5 }));
    const project = Object.assign(new Project(), {
      test,
      root: join(base, "it's my $HOME"),
      home: join(base, "home"),
    });
    project.env = { PATH: process.env.PATH, HOME: project.home, XDG_RUNTIME_DIR: base };
    Object.entries(files).forEach(([path, text]) => project.write(path, text));
    project.write("~/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
    await project.run("sh", ["-c", "git init && git add . && git commit -m Start"]);
    return project;
  }

  /** A project with modegate in front of a runtime. */
  static async guarded(test, runtime, mode) {
    const project = await Project.create(test);
    await project.guard(runtime, mode);
    return project;
  }

  path(path) {
    return path.startsWith("~/") ? join(this.home, path.slice(2)) : resolve(this.root, path);
  }

  write(path, text) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), text);
  }

  /** The file's text, or null if there is none. */
  read(path) {
    return existsSync(this.path(path)) ? readFileSync(this.path(path), "utf8") : null;
  }

  /** Runs a program to its end and returns all that it printed. Throws if it fails. */
  async run(program, args, { env = {}, from = "." } = {}) {
    const options = {
      cwd: this.path(from),
      env: { ...this.env, ...env },
      timeout: 120_000,
      killSignal: "SIGKILL",
    };
    const running = promisify(execFile)(program, args, options);
    running.child.stdin.end();
    const { stdout, stderr } = await running;
    return stdout + stderr;
  }

  modegate(...args) {
    return this.run(MODEGATE, args);
  }

  /** The records of the local audit log. */
  records() {
    const log = this.read("~/.local/state/modegate/audit/audit.jsonl") ?? "";
    return log.split("\n").filter(Boolean).map(JSON.parse);
  }

  /** Puts modegate in front of a runtime, as its manual says to. */
  async guard(runtime, mode, server) {
    if (runtime.name === "opencode") {
      const plugin = [pathToFileURL(process.env.OPENCODE_PLUGIN).href, { mode, binary: MODEGATE, ...(server ? { server } : { start: true }) }];
      return this.write("opencode.json", JSON.stringify({ plugin: [plugin] }));
    }
    const flags = server ? ["--server", server] : ["--local-audit-log"];
    await this.modegate("hook", "install", runtime.name, "--mode", mode, ...flags);
  }

  /** Starts a sidecar and waits until it listens. */
  async serve() {
    const address = `unix:${this.path("~/gate.sock")}`;
    const sidecar = spawn(MODEGATE, ["serve", "--listen", address], {
      cwd: this.root,
      env: this.env,
      stdio: "ignore",
    });
    const exit = once(sidecar, "exit");
    this.test.after(() => sidecar.kill("SIGKILL"));
    for (let tries = 0; tries < 500 && !existsSync(this.path("~/gate.sock")); tries++) await sleep(20);
    return { address, kill: () => (sidecar.kill("SIGKILL"), exit) };
  }
}
