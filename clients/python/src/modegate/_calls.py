"""Calls to requests, and responses to outcomes: what the sync and async clients share."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, Required, TypedDict

from ._answer import Answer
from ._errors import unavailable
from ._local import StrPath
from .v1.authorization_pb2 import (
    VERDICT_ALLOW,
    VERDICT_ASK,
    VERDICT_DENY,
    AuthorizeBatchResponse,
    AuthorizeRequest,
    AuthorizeResponse,
    Reading,
)


class Context(TypedDict, total=False):
    """Where, and on whose behalf, a call is made."""

    workspace: StrPath
    cwd: StrPath
    runtime: str
    within: Sequence[str]
    filters_results: bool
    trace_id: str
    agent_type: str
    request_approval: bool


class Call(Context, total=False):
    """A tool call: the request's fields, with the tool's own arguments as a mapping."""

    mode: Required[str]
    tool: Required[str]
    path: StrPath
    arguments: Mapping[str, Any]
    confined: bool
    narrows_search: bool
    readings: Sequence[Reading]
    callback_outcome: str
    awaited_approval: str


_KNOWN_VERDICTS = frozenset({VERDICT_ALLOW, VERDICT_ASK, VERDICT_DENY})
_to_json = json.JSONEncoder(default=os.fspath).encode


def to_request(call: Call) -> AuthorizeRequest:
    fields: dict[str, Any] = dict(call)
    if (arguments := fields.pop("arguments", None)) is not None:
        fields["arguments_json"] = arguments if isinstance(arguments, str) else _to_json(dict(arguments))
    if isinstance(fields.get("within"), str):
        fields["within"] = [fields["within"]]
    try:
        return AuthorizeRequest(**fields)
    except TypeError:
        # Looking for path objects up front would slow every call that has none.
        return AuthorizeRequest(**{name: _plain(value) for name, value in fields.items()})


def _plain(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def known(response: AuthorizeResponse) -> Answer:
    """Turns a verdict that this client does not know into a denial."""
    if response.verdict not in _KNOWN_VERDICTS:
        response.message = f"denied, because modegate's verdict {response.verdict} is unknown"
        response.verdict = VERDICT_DENY
    return Answer(response)


def unpack(batch: AuthorizeBatchResponse, asked: int, address: str) -> list[Answer]:
    if len(batch.responses) != asked:
        raise unavailable(address, "the batch is incomplete")
    return list(map(known, batch.responses))
