import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

import { Commands } from "./commands.js";
import { Connection, type ConnectionOptions } from "./connection.js";
import { refusal, UnavailableError } from "./errors.js";
import {
  AuthorizationServiceClient,
  AuthorizeRequest,
  Verdict,
  type AuthorizeBatchRequest,
  type AuthorizeBatchResponse,
  type AuthorizeResponse,
} from "./generated/modegate/v1/authorization.js";
import { execute, type Launch, type RunResult } from "./launch.js";
import { findBinary } from "./local.js";
import { Modes } from "./modes.js";
import { Sidecar } from "./sidecar.js";
import { exchange } from "./stream.js";

const WAIT_STEP_MS = 250;

/** A tool call: the request's fields, with the tool's own arguments as an object. */
export interface Call extends Partial<Omit<AuthorizeRequest, "argumentsJson">> {
  mode: string;
  tool: string;
  arguments?: object;
}

/** Asks a person about a call whose verdict is `ask`. Only `true` approves. */
export type Approver = (call: Call, response: AuthorizeResponse) => boolean | Promise<boolean>;

export interface ClientOptions extends ConnectionOptions {
  approve?: Approver;
  /** Leave a request for each `ask`, and wait this long for a person to answer it. */
  waitForApprovalMs?: number;
  /** The modegate program. Default: `MODEGATE_BIN`, else the one on `PATH`. */
  binary?: string;
}

export interface StartOptions extends Omit<ClientOptions, "server" | "token" | "tlsCa"> {
  /** Further flags for `modegate serve`, such as `--ceiling`. */
  flags?: readonly string[];
}

type Context = "mode" | "workspace" | "cwd" | "within" | "agentType" | "traceId" | "requestApproval";

export interface CommandOptions extends Pick<Call, Context> {
  /** Where nothing can be confined, judge the command's text alone and run it unconfined. */
  fallBackOnText?: boolean;
  /** Ends a wait for approval, and kills a command that `run` started. */
  signal?: AbortSignal;
}

/** Every method fails with `UnavailableError` if the sidecar gives no answer. */
export class Client implements AsyncDisposable {
  readonly modes: Modes;
  /** @internal */
  readonly commands: Commands;
  readonly #connection: Connection;
  readonly #stub: AuthorizationServiceClient;
  readonly #one: (request: AuthorizeRequest) => Promise<AuthorizeResponse>;
  readonly #batch: (request: AuthorizeBatchRequest) => Promise<AuthorizeBatchResponse>;
  readonly #options: ClientOptions;
  #sidecar?: Sidecar;
  readonly #unavailable = (cause: Error): Error => new UnavailableError(this.#connection.address, cause);

  /** A client with a sidecar of its own, which stops on `close` or with this process. */
  static async start(workspace = ".", options: StartOptions = {}): Promise<Client> {
    const binary = findBinary(options.binary);
    const sidecar = await Sidecar.start(binary, workspace, options.flags ?? []);
    try {
      const client = new Client({ ...options, binary, server: `unix:${sidecar.socket}` });
      client.#sidecar = sidecar;
      return client;
    } catch (error) {
      await sidecar.stop();
      throw error;
    }
  }

  constructor(options: ClientOptions = {}) {
    const wait = options.waitForApprovalMs ?? 0;
    if (typeof wait !== "number" || !(wait >= 0))
      throw new Error("waitForApprovalMs must be a number, 0 or more");
    if (wait > 0 && options.approve) throw new Error("give `approve` or `waitForApprovalMs`, not both");
    this.#connection = new Connection(options);
    this.#stub = this.#connection.stub(AuthorizationServiceClient);
    this.#one = this.#connection.unary(this.#stub.authorize.bind(this.#stub), this.#unavailable);
    this.#batch = this.#connection.unary(this.#stub.authorizeBatch.bind(this.#stub), this.#unavailable);
    this.#options = { ...options };
    this.modes = new Modes(this.#connection);
    this.commands = new Commands(this.modes, options.binary, this.#unavailable);
  }

  /** Resolves if the call may run, and otherwise rejects with a `DeniedError`. */
  async authorize(call: Call, signal?: AbortSignal): Promise<AuthorizeResponse> {
    const response = await (this.#options.waitForApprovalMs
      ? this.#decideAndWait(call, signal)
      : this.decide(call));
    if (response.verdict === Verdict.ALLOW) return response;
    if (response.verdict === Verdict.ASK && (await this.#isApproved(call, response))) return response;
    throw refusal(response);
  }

  /** Authorizes a Bash command and runs it confined. Rejects with a `DeniedError` if it may not start. */
  async run(command: string, options: CommandOptions): Promise<RunResult> {
    return execute(await this.prepare(command, options), options.signal);
  }

  /** As `run`, but leaves starting the command to the caller. */
  async prepare(command: string, { fallBackOnText, signal, ...context }: CommandOptions): Promise<Launch> {
    const call: Call = { ...context, runtime: "custom", tool: "command", arguments: { target: command } };
    call.confined = !(fallBackOnText && (await this.commands.cannotConfine(call)));
    let response = await this.authorize(call, signal);
    if (response.confine && response.verdict === Verdict.ASK) {
      // `modegate run` takes approvals only from the store, so the callback's is put there.
      await this.commands.grant(response, await this.decide({ ...call, requestApproval: true }));
      response = await this.decide({ ...call, requestApproval: true });
      if (response.verdict !== Verdict.ALLOW) throw refusal(response);
    }
    const launch = await this.commands.launch(call, response, ["bash", "-c", command]);
    return { ...launch, cwd: resolve(launch.cwd, call.cwd ?? "") };
  }

  /** The sidecar's answer, whatever its verdict. */
  async decide(call: Call): Promise<AuthorizeResponse> {
    return known(await this.#one(toRequest(call)));
  }

  /** Answers up to 10,000 calls, in order. */
  async decideBatch(calls: readonly Call[]): Promise<AuthorizeResponse[]> {
    const { responses } = await this.#batch({ requests: calls.map(toRequest) });
    if (responses.length !== calls.length) throw this.#unavailable(new Error("the batch is incomplete"));
    return responses.map(known);
  }

  /** Answers calls as they come, in order. The timeout runs only while an answer is owed. */
  decideStream(calls: Iterable<Call> | AsyncIterable<Call>): AsyncGenerator<AuthorizeResponse, void> {
    return exchange(calls, {
      open: () => this.#stub.authorizeStream(this.#connection.metadata),
      encode: toRequest,
      decode: known,
      unavailable: this.#unavailable,
      timeoutMs: this.#connection.timeoutMs,
    });
  }

  /** Resolves once a private sidecar has stopped. */
  async close(): Promise<void> {
    this.#connection.close();
    await this.#sidecar?.stop();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #decideAndWait(call: Call, signal?: AbortSignal): Promise<AuthorizeResponse> {
    const deadline = performance.now() + (this.#options.waitForApprovalMs ?? 0);
    let response = await this.decide({ ...call, requestApproval: true });
    while (response.verdict === Verdict.ASK && response.approvalId && performance.now() < deadline) {
      await sleep(Math.min(WAIT_STEP_MS, Math.max(0, deadline - performance.now())), undefined, { signal });
      response = await this.decide({ ...call, requestApproval: true, awaitedApproval: response.approvalId });
    }
    return response;
  }

  /** An approval counts only once the audit log has it, and only for the findings that were shown. */
  async #isApproved(call: Call, response: AuthorizeResponse): Promise<boolean> {
    if (!this.#options.approve) return false;
    const isApproved = (await this.#options.approve(call, response)) === true;
    const report = await this.decide({ ...call, callbackOutcome: isApproved ? "approved" : "rejected" });
    const isShown = report.findings.every((finding) =>
      response.findings.some((shown) => isDeepStrictEqual(finding, shown)),
    );
    if (report.verdict === Verdict.DENY || !isShown) throw refusal(report);
    return isApproved;
  }
}

function toRequest(call: Call): AuthorizeRequest {
  const request = AuthorizeRequest.create(call);
  if (call.arguments !== undefined) request.argumentsJson = JSON.stringify(call.arguments);
  return request;
}

/** Turns a verdict that this client does not know into a denial. */
function known(response: AuthorizeResponse): AuthorizeResponse {
  const { verdict } = response;
  if (verdict === Verdict.ALLOW || verdict === Verdict.ASK || verdict === Verdict.DENY) return response;
  return { ...response, verdict: Verdict.DENY, message: "denied, because modegate's verdict is unknown" };
}
