export {
  Client,
  type Approver,
  type Call,
  type ClientOptions,
  type CommandOptions,
  type StartOptions,
} from "./client.js";
export {
  ApprovalRequiredError,
  DeniedError,
  FileRestrictionError,
  ModeError,
  UnavailableError,
} from "./errors.js";
export {
  Reason,
  Verdict,
  type AuthorizeResponse,
  type Finding,
} from "./generated/modegate/v1/authorization.js";
export { ModeSource, type Mode } from "./generated/modegate/v1/modes.js";
export type { Launch, RunResult } from "./launch.js";
export type { Modes } from "./modes.js";
