import { credentials, type CallOptions, type Metadata, type ServiceError } from "@grpc/grpc-js";

import { connect, type Connection, type ConnectionOptions } from "./connection.js";
import { refusal, UnavailableError } from "./errors.js";
import {
  AuthorizationServiceClient,
  AuthorizeRequest,
  Verdict,
  type AuthorizeBatchRequest,
  type AuthorizeBatchResponse,
  type AuthorizeResponse,
} from "./generated/modegate/v1/authorization.js";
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
  /** How long to wait for an answer. Default: ten seconds. */
  timeoutMs?: number;
  approve?: Approver;
}

type Method<Request, Response> = (
  request: Request,
  metadata: Metadata,
  options: CallOptions,
  callback: (error: ServiceError | null, response: Response) => void,
) => unknown;

/** Every method fails with `UnavailableError` if the sidecar gives no answer. */
export class Client {
  readonly #connection: Connection;
  readonly #stub: AuthorizationServiceClient;
  readonly #timeoutMs: number;
  readonly #approve?: Approver;

  constructor(options: ClientOptions = {}) {
    this.#connection = connect(options);
    const shared = { channelOverride: this.#connection.channel };
    this.#stub = new AuthorizationServiceClient("", credentials.createInsecure(), shared);
    this.#timeoutMs = options.timeoutMs ?? 10_000;
    this.#approve = options.approve;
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
    const method: Method<AuthorizeRequest, AuthorizeResponse> = this.#stub.authorize.bind(this.#stub);
    return known(await this.#send(method, toRequest(call)));
  }

  /** Answers up to 10,000 calls, in order. */
  async decideBatch(calls: readonly Call[]): Promise<AuthorizeResponse[]> {
    const method: Method<AuthorizeBatchRequest, AuthorizeBatchResponse> = this.#stub.authorizeBatch.bind(this.#stub);
    const { responses } = await this.#send(method, { requests: calls.map(toRequest) });
    if (responses.length !== calls.length) throw this.#unavailable(new Error("the batch is incomplete"));
    return responses.map(known);
  }

  /** Answers calls as they come, in order. The timeout runs only while an answer is owed. */
  decideStream(calls: Iterable<Call> | AsyncIterable<Call>): AsyncGenerator<AuthorizeResponse, void> {
    return exchange(calls, {
      open: () => this.#stub.authorizeStream(this.#connection.metadata),
      encode: toRequest,
      decode: known,
      unavailable: (cause) => this.#unavailable(cause),
      timeoutMs: this.#timeoutMs,
    });
  }

  close(): void {
    this.#connection.channel.close();
  }

  #send<Request, Response>(method: Method<Request, Response>, request: Request): Promise<Response> {
    return new Promise((resolve, reject) => {
      method(request, this.#connection.metadata, { deadline: Date.now() + this.#timeoutMs }, (error, response) => {
        if (error) reject(this.#unavailable(error));
        else resolve(response);
      });
    });
  }

  #unavailable(cause: Error): UnavailableError {
    return new UnavailableError(this.#connection.address, cause);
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
