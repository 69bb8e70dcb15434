import type { ServiceError } from "@grpc/grpc-js";

import type { Connection } from "./connection.js";
import { ModeError } from "./errors.js";
import * as wire from "./generated/modegate/v1/modes.js";

interface Scope {
  /** Default: the server's first. */
  workspace?: string;
  /** Whose tool names to give. Default: `roo`. */
  runtime?: string;
}

const failure = (cause: ServiceError): Error => new ModeError(cause);

/** Which modes there are, and what to give the model in each. Every method fails with `ModeError`. */
export class Modes {
  readonly #connection: Connection;
  readonly #stub: wire.ModeServiceClient;

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#stub = connection.stub(wire.ModeServiceClient);
  }

  list(scope: Scope = {}): Promise<wire.ListModesResponse> {
    const send = this.#connection.unary(this.#stub.listModes.bind(this.#stub), failure);
    return send(wire.ListModesRequest.create(scope));
  }

  get(mode: string, scope: Scope = {}): Promise<wire.GetModeResponse> {
    const send = this.#connection.unary(this.#stub.getMode.bind(this.#stub), failure);
    return send(wire.GetModeRequest.create({ ...scope, mode }));
  }

  prompt(mode: string, scope: Scope = {}): Promise<wire.GetPromptResponse> {
    const send = this.#connection.unary(this.#stub.getPrompt.bind(this.#stub), failure);
    return send(wire.GetPromptRequest.create({ ...scope, mode }));
  }

  model(mode: string, scope: Scope = {}): Promise<wire.StickyModel> {
    const send = this.#connection.unary(this.#stub.getStickyModel.bind(this.#stub), failure);
    return send(wire.GetStickyModelRequest.create({ ...scope, mode }));
  }

  setModel(mode: string, model: string, scope: Scope = {}): Promise<wire.StickyModel> {
    const send = this.#connection.unary(this.#stub.setStickyModel.bind(this.#stub), failure);
    return send(wire.SetStickyModelRequest.create({ ...scope, mode, model }));
  }
}
