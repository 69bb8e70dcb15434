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
import { Modes } from "./modes.js";
import { exchange } from "./stream.js";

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
}

/** Every method fails with `UnavailableError` if the sidecar gives no answer. */
export class Client {
  readonly modes: Modes;
  readonly #connection: Connection;
  readonly #stub: AuthorizationServiceClient;
  readonly #one: (request: AuthorizeRequest) => Promise<AuthorizeResponse>;
  readonly #batch: (request: AuthorizeBatchRequest) => Promise<AuthorizeBatchResponse>;
  readonly #approve?: Approver;
  readonly #unavailable = (cause: Error): Error => new UnavailableError(this.#connection.address, cause);

  constructor(options: ClientOptions = {}) {
    this.#connection = new Connection(options);
    this.#stub = this.#connection.stub(AuthorizationServiceClient);
    this.#one = this.#connection.unary(this.#stub.authorize.bind(this.#stub), this.#unavailable);
    this.#batch = this.#connection.unary(this.#stub.authorizeBatch.bind(this.#stub), this.#unavailable);
    this.#approve = options.approve;
    this.modes = new Modes(this.#connection);
  }

  /** Resolves if the call may run, and otherwise rejects with a `DeniedError`. */
  async authorize(call: Call): Promise<AuthorizeResponse> {
    const response = await this.decide(call);
    if (response.verdict === Verdict.ALLOW) return response;
    if (response.verdict === Verdict.ASK && (await this.#approve?.(call, response)) === true) return response;
    throw refusal(response);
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

  close(): void {
    this.#connection.close();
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
  return { ...response, verdict: Verdict.DENY, message: `denied, because modegate's verdict ${verdict} is unknown` };
}
