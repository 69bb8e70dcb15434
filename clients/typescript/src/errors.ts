import type { ServiceError, status } from "@grpc/grpc-js";

import { AuthorizeResponse, Verdict } from "./generated/modegate/v1/authorization.js";
import type { FileRestrictionError as Restriction, Finding } from "./generated/modegate/v1/authorization.js";

/** The call must not run. The message is written for the agent. */
export class DeniedError extends Error {
  override name = "DeniedError";
  /** Every objection, strictest first. */
  readonly findings: Finding[];

  constructor(
    readonly response: AuthorizeResponse,
    options?: ErrorOptions,
  ) {
    super(response.message, options);
    this.findings = response.findings;
  }
}

/** The path does not match the mode's `fileRegex`. */
export class FileRestrictionError extends DeniedError implements Restriction {
  override name = "FileRestrictionError";
  /** The mode's display name. */
  readonly mode: string;
  readonly pattern: string;
  readonly description: string;
  readonly path: string;
  readonly tool: string;

  constructor(response: AuthorizeResponse, restriction: Restriction) {
    super(response);
    this.mode = restriction.mode;
    this.pattern = restriction.pattern;
    this.description = restriction.description;
    this.path = restriction.path;
    this.tool = restriction.tool;
  }
}

/** The verdict was `ask`, and nobody approved. */
export class ApprovalRequiredError extends DeniedError {
  override name = "ApprovalRequiredError";
  /** The request that a person can still approve. Empty if none was left. */
  readonly approvalId: string = this.response.approvalId;
}

/** The sidecar gave no answer, which counts as a denial. */
export class UnavailableError extends DeniedError {
  override name = "UnavailableError";

  constructor(address: string, cause: Error) {
    const message = `denied, because modegate at ${address} gave no answer: ${cause.message}`;
    super(AuthorizeResponse.create({ verdict: Verdict.DENY, message }), { cause });
  }
}

/** The mode service could not do as asked. `code` is `NOT_FOUND` for an unknown mode. */
export class ModeError extends Error {
  override name = "ModeError";
  readonly code: status;

  constructor(cause: ServiceError) {
    super(cause.details, { cause });
    this.code = cause.code;
  }
}

export function refusal(response: AuthorizeResponse): DeniedError {
  if (response.fileRestriction) return new FileRestrictionError(response, response.fileRestriction);
  return response.verdict === Verdict.ASK ? new ApprovalRequiredError(response) : new DeniedError(response);
}
