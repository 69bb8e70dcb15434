/** A sidecar that belongs to this process. */

import { spawn, type ChildProcessByStdio } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdir, rm } from "node:fs/promises";
import { connect, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";

import { stateFolder } from "./local.js";

const START_LIMIT_MS = 60_000;
const STOP_LIMIT_MS = 10_000;
/** The lower of Linux's limit and macOS's. */
const MAX_SOCKET_BYTES = 103;
/** These describe how some other sidecar is reached. */
const SHARED_SETTINGS = /^MODEGATE_(HTTP|SOCKET_MODE|TLS_CERT|TLS_KEY|TOKEN|TOKEN_FILE)$/;

export class Sidecar {
  readonly #child: ChildProcessByStdio<Writable, null, Readable>;
  readonly #ended: Promise<unknown>;
  #hasEnded = false;
  #complaint = "";

  static async start(binary: string, workspace: string, flags: readonly string[]): Promise<Sidecar> {
    const sidecar = new Sidecar(await socketPath(), binary, [`--workspace=${resolve(workspace)}`, ...flags]);
    try {
      await sidecar.#untilReady();
    } catch (error) {
      await sidecar.stop();
      throw error;
    }
    return sidecar;
  }

  private constructor(
    readonly socket: string,
    binary: string,
    flags: readonly string[],
  ) {
    // The system closes its stdin however this process ends. A group of its own keeps Ctrl-C from it.
    this.#child = spawn(binary, ["serve", `--listen=unix:${socket}`, "--until-stdin-closes", ...flags], {
      stdio: ["pipe", "inherit", "pipe"],
      detached: true,
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !SHARED_SETTINGS.test(name))),
    });
    this.#child.stderr.setEncoding("utf8").on("data", (text: string) => (this.#complaint += text));
    this.#ended = once(this.#child, "close")
      .catch((error: Error) => (this.#complaint += error.message))
      .finally(() => (this.#hasEnded = true));
  }

  async stop(): Promise<void> {
    this.#child.stdin.destroy();
    // The timer also keeps this process alive until the sidecar has ended.
    const impatience = setTimeout(() => this.#child.kill("SIGKILL"), STOP_LIMIT_MS);
    await this.#ended;
    clearTimeout(impatience);
    await rm(this.socket, { force: true });
  }

  async #untilReady(): Promise<void> {
    const deadline = performance.now() + START_LIMIT_MS;
    while (!(await accepts(this.socket))) {
      if (this.#hasEnded || performance.now() > deadline) {
        throw new Error(`modegate's sidecar did not start: ${this.#complaint.trim() || "it gave no reason"}`);
      }
      await sleep(5);
    }
    this.#child.stderr.removeAllListeners("data").resume();
    // A program that forgets `close` must still be able to end. Bun's pipes have no `unref`.
    this.#child.unref();
    for (const pipe of [this.#child.stdin, this.#child.stderr]) (pipe as Partial<Socket>).unref?.();
  }
}

/** No agent can write in the state folder. The temporary folder is for a home that cannot hold a socket. */
async function socketPath(): Promise<string> {
  const name = `modegate-${randomBytes(6).toString("hex")}.sock`;
  const path = join(stateFolder(), name);
  try {
    await mkdir(stateFolder(), { recursive: true, mode: 0o700 });
  } catch {
    return join(tmpdir(), name);
  }
  return Buffer.byteLength(path) <= MAX_SOCKET_BYTES ? path : join(tmpdir(), name);
}

async function accepts(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
