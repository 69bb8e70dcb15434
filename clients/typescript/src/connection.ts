import { readFileSync } from "node:fs";
import { BlockList, isIP, isIPv6 } from "node:net";
import { checkServerIdentity } from "node:tls";

import { Channel, credentials, Metadata } from "@grpc/grpc-js";
import type { CallOptions, ChannelCredentials, ClientOptions, ServiceError } from "@grpc/grpc-js";

import { defaultSocket } from "./local.js";

export interface ConnectionOptions {
  /** `HOST:PORT` or `unix:PATH`. Default: `MODEGATE_SERVER`, else the user's default socket. */
  server?: string;
  /** Default: `MODEGATE_TOKEN`, else the content of the file `MODEGATE_TOKEN_FILE`. */
  token?: string;
  /** A PEM file of the authorities to trust. Default: `MODEGATE_TLS_CA`. */
  tlsCa?: string;
  /** How long to wait for an answer. Default: ten seconds. */
  timeoutMs?: number;
}

type Method<Request, Response> = (
  request: Request,
  metadata: Metadata,
  options: CallOptions,
  callback: (error: ServiceError | null, response: Response) => void,
) => unknown;

export class Connection {
  readonly address: string;
  readonly timeoutMs: number;
  readonly metadata = new Metadata();
  readonly #channel: Channel;

  constructor(options: ConnectionOptions) {
    this.address = options.server || process.env.MODEGATE_SERVER || `unix:${defaultSocket()}`;
    this.timeoutMs = options.timeoutMs ?? 10_000;
    const token = (options.token || environmentToken()).trim();
    // Checked here because the library's own error would quote the token.
    if (/[^ -~]/.test(token)) throw new Error("the modegate token must be one line of printable ASCII");
    if (token) this.metadata.set("authorization", `Bearer ${token}`);
    this.#channel = openChannel(this.address, options.tlsCa || process.env.MODEGATE_TLS_CA);
  }

  /** A generated client on this connection, which overrides the address and credentials that it is given. */
  stub<Stub>(
    Service: new (address: string, credentials: ChannelCredentials, options: ClientOptions) => Stub,
  ): Stub {
    return new Service(this.address, credentials.createInsecure(), { channelOverride: this.#channel });
  }

  /** A stub's unary method as a function that keeps to the timeout. */
  unary<Request, Response>(
    method: Method<Request, Response>,
    failure: (cause: ServiceError) => Error,
  ): (request: Request) => Promise<Response> {
    return (request) =>
      new Promise((resolve, reject) => {
        method(request, this.metadata, { deadline: Date.now() + this.timeoutMs }, (error, response) => {
          if (error) reject(failure(error));
          else resolve(response);
        });
      });
  }

  close(): void {
    this.#channel.close();
  }
}

function openChannel(address: string, ca?: string): Channel {
  const isSocket = address.startsWith("unix:");
  const inClear = isSocket || (!ca && isLoopback(address));
  const host = isSocket ? "" : hostOf(address);
  const security = inClear
    ? credentials.createInsecure()
    : credentials.createSsl(ca ? readFileSync(ca) : null, null, null, {
        checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
      });
  return new Channel(isSocket ? address : `dns:${address}`, security, {
    // The library would send an IP address as the server's name, which Node.js refuses.
    ...(!inClear && isIP(host) ? { "grpc.ssl_target_name_override": "modegate.invalid" } : {}),
    // A proxy would carry the token off the machine.
    "grpc.enable_http_proxy": inClear ? 0 : 1,
    // A full batch of denials is larger than the default limit.
    "grpc.max_receive_message_length": -1,
    // Every call is denied until the channel is back, so retry soon.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.service_config_disable_resolution": 1,
    "grpc.enable_channelz": 0,
  });
}

function environmentToken(): string {
  const { MODEGATE_TOKEN, MODEGATE_TOKEN_FILE } = process.env;
  return MODEGATE_TOKEN || (MODEGATE_TOKEN_FILE ? readFileSync(MODEGATE_TOKEN_FILE, "utf8") : "");
}

function hostOf(address: string): string {
  const host = /^\[?([^/]+?)\]?:\d+$/.exec(address)?.[1];
  if (!host) throw new Error(`the modegate address ${JSON.stringify(address)} is not HOST:PORT or unix:PATH`);
  return host;
}

export function isLoopback(address: string): boolean {
  const host = hostOf(address);
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  return host.toLowerCase() === "localhost" || loopback.check(host, isIPv6(host) ? "ipv6" : "ipv4");
}
