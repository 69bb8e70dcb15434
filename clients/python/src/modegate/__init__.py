"""Client for the modegate sidecar: may this mode make this tool call?"""

from ._aio import AsyncClient
from ._answer import Answer, Finding
from ._calls import Call
from ._client import Client
from ._errors import (
    ApprovalRequiredError,
    DeniedError,
    FileRestrictionError,
    ModeError,
    StartError,
    UnavailableError,
)
from ._gate import Shell, ToolRule
from ._launch import Launch
from .v1.authorization_pb2 import AuthorizeResponse, Reason, Verdict

__all__ = [
    "Answer",
    "ApprovalRequiredError",
    "AsyncClient",
    "AuthorizeResponse",
    "Call",
    "Client",
    "DeniedError",
    "FileRestrictionError",
    "Finding",
    "Launch",
    "ModeError",
    "Reason",
    "Shell",
    "StartError",
    "ToolRule",
    "UnavailableError",
    "Verdict",
]
