export { Client, type Approver, type Call, type ClientOptions } from "./client.js";
export { ApprovalRequiredError, DeniedError, FileRestrictionError, UnavailableError } from "./errors.js";
export { Reason, Verdict, type AuthorizeResponse } from "./generated/modegate/v1/authorization.js";
