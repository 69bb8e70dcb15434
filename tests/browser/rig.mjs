// A scratch project with its own home folder, a console on it, and Chromium.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const MODES = `# The team's roles.
customModes:
  - slug: docs
    name: Docs writer # Shown in the IDE.
    description: Writes the manual, and touches no code.
    roleDefinition: You write and maintain the manual.
    groups:
      - read
      # Pages only.
      - - edit
        - fileRegex: '^docs/.*\\.md$'
  - slug: implementer
    name: Implementer
    roleDefinition: You implement one task.
    groups:
      - [read, {deny: [secrets/]}]
      - [edit, {fileRegex: '^(src|tests)/', ask: [src/auth/]}]
      - [command, {ask: [git push], deny: [npm publish]}]
  - slug: reviewer
    name: Reviewer
    roleDefinition: You review changes and alter nothing.
    groups: [read, [command, {allow: [git diff, npm test]}]]
`;

const FILES = [
  "README.md",
  "docs/guide.md",
  "docs/api/index.md",
  "docs/logo.png",
  "src/main.ts",
  "src/auth/login.ts",
];

export function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
    ],
  });
}

export class Project {
  constructor(modes = MODES) {
    this.scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "mg-")));
    this.home = path.join(this.scratch, "home");
    this.root = path.join(this.home, "shop");
    this.log = path.join(this.home, "audit.jsonl");
    for (const folder of [this.home, path.join(this.scratch, "tmp")]) fs.mkdirSync(folder);
    const env = {
      PATH: process.env.PATH,
      HOME: this.home,
      USER: "dev",
      TMPDIR: path.join(this.scratch, "tmp"),
    };
    this.options = { cwd: this.root, env, encoding: "utf8" };
    for (const file of FILES) this.write(file, "");
    this.write("modegate.yaml", modes);
    execFileSync("git", ["init", "-q"], this.options);
  }

  write(name, text) {
    const file = path.resolve(this.root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
    // The gate waits for a file that has only just been saved.
    const past = new Date(Date.now() - 60_000);
    for (const changed of [file, this.root]) fs.utimesSync(changed, past, past);
  }

  read(name) {
    return fs.readFileSync(path.resolve(this.root, name), "utf8");
  }

  modegate(args, input) {
    return spawnSync(process.env.MODEGATE_BIN, args, { ...this.options, input }).stdout;
  }

  /** The gate's answer to an agent that cannot prompt. */
  call(mode, tool, args) {
    const call = JSON.stringify({ mode, tool, arguments: args, request_approval: true });
    return JSON.parse(this.modegate(["check", "--jsonl", "--audit-log", this.log], call));
  }

  command(mode, command) {
    return this.call(mode, "execute_command", { command });
  }

  edit(mode, file) {
    return this.call(mode, "write_to_file", { path: file });
  }

  /** Starts the console, and opens the address that it prints. */
  async open(browser, pageOptions = {}) {
    const stdio = ["ignore", "pipe", "ignore"];
    this.console = spawn(process.env.MODEGATE_BIN, ["console", "--audit-log", this.log], {
      ...this.options,
      stdio,
    });
    [this.url] = await once(createInterface(this.console.stdout), "line", {
      signal: AbortSignal.timeout(60_000),
    });
    this.context = await browser.newContext(pageOptions);
    const page = await this.context.newPage();
    this.faults = [];
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on(
      "console",
      (line) => /Content Security Policy/.test(line.text()) && this.faults.push(line.text()),
    );
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== new URL(this.url).origin)
        this.faults.push(request.url());
    });
    await page.goto(this.url);
    return page;
  }

  async close() {
    await this.context?.close();
    this.console?.kill();
    fs.rmSync(this.scratch, { recursive: true });
  }
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const follow = (page, name) => page.getByRole("link", { name }).first().click();
/** Opens a page by its address beside the current one. */
export const visit = (page, address) => page.goto(new URL(address, page.url()).href);
export const sees = (scope, text) => scope.getByText(text).first().waitFor();

/** Rewrites a log as `count` records spread over `hours`, by repeating those that it has. */
export function stretchLog(file, count, hours) {
  const records = fs.readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);
  const out = fs.openSync(file, "w");
  const end = Date.now();
  let lines = "";
  for (let n = 0; n < count; n++) {
    // The waves make some hours busier than others.
    const share = n / count + 0.03 * Math.sin((n / count) * 8 * Math.PI);
    const time = new Date(end - (1 - share) * hours * 3_600_000).toISOString();
    lines += JSON.stringify({ ...records[n % records.length], time }) + "\n";
    if (lines.length > 1 << 20 || n === count - 1) {
      fs.writeSync(out, lines);
      lines = "";
    }
  }
  fs.closeSync(out);
}
