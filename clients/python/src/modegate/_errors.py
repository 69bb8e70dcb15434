"""The ways in which a call is refused."""

import grpc

from ._answer import Answer
from .v1.authorization_pb2 import VERDICT_ASK, VERDICT_DENY, AuthorizeResponse


class DeniedError(Exception):
    """The call must not run. The message is written for the agent."""

    def __init__(self, response: Answer) -> None:
        super().__init__(response)
        self.response = response
        self.findings = response.findings

    def __str__(self) -> str:
        return self.response.message


class FileRestrictionError(DeniedError):
    """The path does not match the mode's `fileRegex`. `mode` is the display name."""

    def __init__(self, response: Answer) -> None:
        super().__init__(response)
        restriction = response.file_restriction
        self.mode = restriction.mode
        self.pattern = restriction.pattern
        self.description = restriction.description
        self.path = restriction.path
        self.tool = restriction.tool


class ApprovalRequiredError(DeniedError):
    """The verdict was `ask`, and nobody approved."""

    @property
    def approval_id(self) -> str:
        """The request that a person can still approve. Empty if none was left."""
        return self.response.approval_id


class UnavailableError(DeniedError):
    """The sidecar gave no answer, which counts as a denial."""


class StartError(Exception):
    """A private sidecar did not start. The message has its reason."""


class ModeError(Exception):
    """The mode service could not do as asked. `code` is `NOT_FOUND` for an unknown mode."""

    def __init__(self, message: str | None, code: grpc.StatusCode) -> None:
        super().__init__(message)
        self.code = code


def refusal(response: Answer) -> DeniedError:
    if response.HasField("file_restriction"):
        return FileRestrictionError(response)
    return ApprovalRequiredError(response) if response.verdict == VERDICT_ASK else DeniedError(response)


def unavailable(address: str, cause: str | None) -> UnavailableError:
    message = f"denied, because modegate at {address} gave no answer: {cause}"
    return UnavailableError(Answer(AuthorizeResponse(verdict=VERDICT_DENY, message=message)))
