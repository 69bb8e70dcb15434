"""The mode service: which modes there are, and what to give the model in each."""

import asyncio
import os
from collections.abc import Callable, Coroutine

import grpc

from ._connection import Connection
from ._errors import ModeError
from ._local import StrPath
from .v1 import modes_pb2 as wire
from .v1.modes_pb2_grpc import ModeServiceStub


class Modes:
    """Every method raises `ModeError` on failure."""

    def __init__(self, channel: grpc.Channel, connection: Connection, timeout: float) -> None:
        self._stub = ModeServiceStub(channel)
        self._connection = connection
        self._timeout = timeout

    def list(self, *, workspace: StrPath = "", runtime: str = "") -> wire.ListModesResponse:
        return self._send(
            self._stub.ListModes, wire.ListModesRequest(workspace=os.fspath(workspace), runtime=runtime)
        )

    def get(self, mode: str, *, workspace: StrPath = "", runtime: str = "") -> wire.GetModeResponse:
        return self._send(
            self._stub.GetMode,
            wire.GetModeRequest(mode=mode, workspace=os.fspath(workspace), runtime=runtime),
        )

    def prompt(self, mode: str, *, workspace: StrPath = "") -> wire.GetPromptResponse:
        return self._send(
            self._stub.GetPrompt, wire.GetPromptRequest(mode=mode, workspace=os.fspath(workspace))
        )

    def model(self, mode: str, *, workspace: StrPath = "") -> wire.StickyModel:
        return self._send(
            self._stub.GetStickyModel, wire.GetStickyModelRequest(mode=mode, workspace=os.fspath(workspace))
        )

    def set_model(self, mode: str, model: str, *, workspace: StrPath = "") -> wire.StickyModel:
        request = wire.SetStickyModelRequest(mode=mode, model=model, workspace=os.fspath(workspace))
        return self._send(self._stub.SetStickyModel, request)

    def _send[Response](self, method: Callable[..., Response], request: object) -> Response:
        try:
            return method(request, timeout=self._timeout, metadata=self._connection.metadata)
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


def _in_thread[**Arguments, Response](
    method: Callable[Arguments, Response],
) -> Callable[Arguments, Coroutine[None, None, Response]]:
    return lambda *args, **kwargs: asyncio.to_thread(method, *args, **kwargs)
