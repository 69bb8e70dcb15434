/** modegate on this machine: its program and its folders. */

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";

export function findBinary(binary?: string): string {
  const name = binary || process.env.MODEGATE_BIN || "modegate";
  const found = findProgram(name);
  if (found) return found;
  throw new Error(
    `cannot find the program ${JSON.stringify(name)}: install it, or set \`binary\` or MODEGATE_BIN`,
  );
}

/** The path is absolute, so that it means the same program in a command's folder. */
export function findProgram(name: string): string | undefined {
  const folders = name.includes("/") ? ["."] : (process.env.PATH ?? "").split(delimiter);
  return folders.map((folder) => resolve(folder, name)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function stateFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local/state"), "modegate");
}

/** Where `modegate serve` listens unless it is told otherwise. */
export function defaultSocket(): string {
  const { XDG_RUNTIME_DIR } = process.env;
  return join(XDG_RUNTIME_DIR ? join(XDG_RUNTIME_DIR, "modegate") : stateFolder(), "modegate.sock");
}
