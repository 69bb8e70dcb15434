"""Client for the modegate sidecar: may this mode make this tool call?"""

from ._aio import AsyncClient
from ._calls import Call
from ._client import Client
from ._errors import ApprovalRequiredError, DeniedError, FileRestrictionError, ModeError, UnavailableError
from ._gate import ToolRule
from .v1.authorization_pb2 import AuthorizeResponse, Reason, Verdict

__all__ = [
    "ApprovalRequiredError",
    "AsyncClient",
    "AuthorizeResponse",
    "Call",
    "Client",
    "DeniedError",
    "FileRestrictionError",
    "ModeError",
    "Reason",
    "ToolRule",
    "UnavailableError",
    "Verdict",
]
