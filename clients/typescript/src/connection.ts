import { readFileSync } from "node:fs";
import { BlockList, isIPv6 } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";

import { Channel, credentials, Metadata } from "@grpc/grpc-js";

export interface ConnectionOptions {
  /** `HOST:PORT` or `unix:PATH`. Default: `MODEGATE_SERVER`, else the user's default socket. */
  server?: string;
  /** Default: `MODEGATE_TOKEN`, else the content of the file `MODEGATE_TOKEN_FILE`. */
  token?: string;
  /** A PEM file of the authorities to trust. Default: `MODEGATE_TLS_CA`. */
  tlsCa?: string;
}

export interface Connection {
  address: string;
  channel: Channel;
  metadata: Metadata;
}

export function connect(options: ConnectionOptions): Connection {
  const address = options.server || process.env.MODEGATE_SERVER || defaultSocket();
  const ca = options.tlsCa || process.env.MODEGATE_TLS_CA;
  const isSocket = address.startsWith("unix:");
  const inClear = isSocket || (!ca && isLoopback(address));
  const security = inClear ? credentials.createInsecure() : credentials.createSsl(ca ? readFileSync(ca) : null);
  const channel = new Channel(isSocket ? address : `dns:${address}`, security, {
    // A proxy would carry the token off the machine.
    "grpc.enable_http_proxy": inClear ? 0 : 1,
    // A full batch of denials is larger than the default limit.
    "grpc.max_receive_message_length": -1,
    // Every call is denied until the channel is back, so retry soon.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.service_config_disable_resolution": 1,
    "grpc.enable_retries": 0,
    "grpc.enable_channelz": 0,
  });
  const metadata = new Metadata();
  const token = (options.token || environmentToken()).trim();
  // Checked here because the library's own error would quote the token.
  if (/[^ -~]/.test(token)) throw new Error("the modegate token must be one line of printable ASCII");
  if (token) metadata.set("authorization", `Bearer ${token}`);
  return { address, channel, metadata };
}

function defaultSocket(): string {
  const { XDG_RUNTIME_DIR, XDG_STATE_HOME } = process.env;
  const folder = XDG_RUNTIME_DIR || XDG_STATE_HOME || join(homedir(), ".local/state");
  return `unix:${join(folder, "modegate/modegate.sock")}`;
}

function environmentToken(): string {
  const { MODEGATE_TOKEN, MODEGATE_TOKEN_FILE } = process.env;
  return MODEGATE_TOKEN || (MODEGATE_TOKEN_FILE ? readFileSync(MODEGATE_TOKEN_FILE, "utf8") : "");
}

export function isLoopback(address: string): boolean {
  const host = /^\[?([^/]+?)\]?:\d+$/.exec(address)?.[1];
  if (!host) throw new Error(`the modegate address ${JSON.stringify(address)} is not HOST:PORT or unix:PATH`);
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  return host.toLowerCase() === "localhost" || loopback.check(host, isIPv6(host) ? "ipv6" : "ipv4");
}
