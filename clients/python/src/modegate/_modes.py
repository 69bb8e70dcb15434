"""The mode service: which modes there are, and what to give the model in each."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import ParamSpec, TypeVar

import grpc

from ._connection import Connection
from ._errors import ModeError
from .v1 import modes_pb2 as wire
from .v1.modes_pb2_grpc import ModeServiceStub

_Arguments = ParamSpec("_Arguments")
_Response = TypeVar("_Response")


class Modes:
    """Every method raises `ModeError` on failure."""

    def __init__(self, channel: grpc.Channel, connection: Connection, timeout: float) -> None:
        self._stub = ModeServiceStub(channel)
        self._options = {"timeout": timeout, "metadata": connection.metadata}

    def list(self, *, workspace: str = "", runtime: str = "") -> wire.ListModesResponse:
        return self._send(self._stub.ListModes, wire.ListModesRequest(workspace=workspace, runtime=runtime))

    def get(self, mode: str, *, workspace: str = "", runtime: str = "") -> wire.GetModeResponse:
        return self._send(
            self._stub.GetMode, wire.GetModeRequest(mode=mode, workspace=workspace, runtime=runtime)
        )

    def prompt(self, mode: str, *, workspace: str = "") -> wire.GetPromptResponse:
        return self._send(self._stub.GetPrompt, wire.GetPromptRequest(mode=mode, workspace=workspace))

    def model(self, mode: str, *, workspace: str = "") -> wire.StickyModel:
        return self._send(
            self._stub.GetStickyModel, wire.GetStickyModelRequest(mode=mode, workspace=workspace)
        )

    def set_model(self, mode: str, model: str, *, workspace: str = "") -> wire.StickyModel:
        request = wire.SetStickyModelRequest(mode=mode, model=model, workspace=workspace)
        return self._send(self._stub.SetStickyModel, request)

    def _send(self, method: Callable[..., _Response], request: object) -> _Response:
        try:
            return method(request, **self._options)
        except grpc.RpcError as error:
            raise ModeError(error.details(), error.code()) from error


class AsyncModes:
    """As `Modes`. These calls are rare, so a thread does for them."""

    def __init__(self, modes: Modes) -> None:
        self.list = _in_thread(modes.list)
        self.get = _in_thread(modes.get)
        self.prompt = _in_thread(modes.prompt)
        self.model = _in_thread(modes.model)
        self.set_model = _in_thread(modes.set_model)


def _in_thread(
    method: Callable[_Arguments, _Response],
) -> Callable[_Arguments, Coroutine[None, None, _Response]]:
    return lambda *args, **kwargs: asyncio.to_thread(method, *args, **kwargs)
