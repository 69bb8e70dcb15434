"""The asyncio client."""

import asyncio
import inspect
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable, Sequence
from functools import cached_property
from subprocess import CompletedProcess
from typing import Any, Self, Unpack

import grpc

from ._answer import Answer
from ._approval import Wait, allowed, check_options, needing_approval, report_of, requesting, require_approval
from ._calls import Call, Context, known, to_request, unpack
from ._commands import Commands, command_call, needs_grant
from ._connection import Connection, Options
from ._errors import unavailable
from ._launch import Launch, async_execute
from ._local import Binary, StrPath, find_binary
from ._modes import AsyncModes, Modes
from ._sidecar import Flags, Sidecar
from ._tally import Tally
from .v1.authorization_pb2 import VERDICT_ALLOW, AuthorizeBatchRequest, AuthorizeRequest
from .v1.authorization_pb2_grpc import AuthorizationServiceStub


class AsyncClient:
    """As `Client`, for the event loop that first uses it. `approve` may be a coroutine function."""

    def __init__(
        self,
        *,
        timeout: float = 10,
        approve: Callable[[Call, Answer], bool | Awaitable[bool]] | None = None,
        wait_for_approval: float = 0,
        binary: Binary = None,
        **options: Unpack[Options],
    ) -> None:
        check_options(wait_for_approval, approve)
        self._connection = Connection(options)
        self._timeout = timeout
        self._approve = approve
        self._wait_for_approval = wait_for_approval
        self._modes_channel = self._connection.channel()
        modes = Modes(self._modes_channel, self._connection, timeout)
        self.modes = AsyncModes(modes)
        self._commands = Commands(modes, binary, self._connection.address)

    @classmethod
    async def start(
        cls,
        workspace: StrPath = ".",
        *,
        flags: Flags = (),
        binary: Binary = None,
        timeout: float = 10,
        approve: Callable[[Call, Answer], bool | Awaitable[bool]] | None = None,
        wait_for_approval: float = 0,
    ) -> Self:
        check_options(wait_for_approval, approve)
        binary = find_binary(binary)
        sidecar = await asyncio.to_thread(Sidecar, binary, workspace, flags)
        client = cls(
            server=sidecar.address,
            binary=binary,
            timeout=timeout,
            approve=approve,
            wait_for_approval=wait_for_approval,
        )
        client._connection.sidecar = sidecar
        return client

    # Made on first use, since a channel belongs to the loop that is running when it is made.
    @cached_property
    def _channel(self) -> grpc.aio.Channel:
        return self._connection.async_channel()

    @cached_property
    def _stub(self) -> AuthorizationServiceStub:
        return AuthorizationServiceStub(self._channel)

    async def authorize(self, **call: Unpack[Call]) -> Answer:
        if self._wait_for_approval:
            call = requesting(call)
        answer = known(await self._send(self._stub.Authorize, to_request(call)))
        if answer.wire.verdict == VERDICT_ALLOW:
            return answer
        return (await self._seek_approval([call], [answer]))[0]

    async def authorize_all(self, calls: Sequence[Call]) -> None:
        if self._wait_for_approval:
            calls = list(map(requesting, calls))
        await self._seek_approval(calls, await self.decide_batch(calls))

    async def run(
        self,
        command: str,
        *,
        mode: str,
        timeout: float | None = None,
        fall_back_on_text: bool = False,
        **context: Unpack[Context],
    ) -> CompletedProcess[str]:
        launch = await self.prepare(command, mode=mode, fall_back_on_text=fall_back_on_text, **context)
        return await async_execute(launch, timeout)

    async def prepare(
        self, command: str, *, mode: str, fall_back_on_text: bool = False, **context: Unpack[Context]
    ) -> Launch:
        call = command_call(command, mode, context)
        by_text = fall_back_on_text and await asyncio.to_thread(self._commands.cannot_confine, call)
        call["confined"] = not by_text
        answer = await self.authorize(**call)
        if needs_grant(answer):
            await asyncio.to_thread(self._commands.grant, answer, await self.decide(**requesting(call)))
            answer = allowed(await self.decide(**requesting(call)))
        return await asyncio.to_thread(self._commands.launch, command, call, answer)

    async def decide(self, **call: Unpack[Call]) -> Answer:
        return known(await self._send(self._stub.Authorize, to_request(call)))

    async def decide_batch(self, calls: Iterable[Call]) -> list[Answer]:
        batch = AuthorizeBatchRequest(requests=map(to_request, calls))
        answers = await self._send(self._stub.AuthorizeBatch, batch)
        return unpack(answers, len(batch.requests), self._connection.address)

    async def decide_stream(self, calls: Iterable[Call] | AsyncIterable[Call]) -> AsyncIterator[Answer]:
        tally = Tally(self._connection.address)

        async def requests() -> AsyncIterator[AuthorizeRequest]:
            try:
                async for call in calls if isinstance(calls, AsyncIterable) else _awaitable(calls):
                    request = to_request(call)
                    tally.asked += 1
                    yield request
            except Exception as error:
                tally.failure = error
            tally.all_asked = True

        async def watch() -> None:
            while not tally.is_stuck():
                await asyncio.sleep(self._timeout)
            stream.cancel()

        stream = self._stub.AuthorizeStream(requests(), metadata=self._connection.metadata)
        watchdog = asyncio.create_task(watch())
        try:
            async for response in stream:
                tally.answered += 1
                tally.listening = False
                yield known(response)
                tally.listening = True
        except grpc.aio.AioRpcError as error:
            raise tally.broken(error.details()) from error
        except asyncio.CancelledError:
            # gRPC reports a cancelled stream as a cancelled task, whoever cancelled it.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise tally.broken("the stream was cancelled") from None
        finally:
            watchdog.cancel()
            stream.cancel()
        tally.settle()

    async def close(self) -> None:
        self._modes_channel.close()
        await self._channel.close()
        if sidecar := self._connection.sidecar:
            await asyncio.to_thread(sidecar.stop)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _send(self, method: Callable[..., Awaitable[Any]], request: object) -> Any:
        try:
            return await method(request, timeout=self._timeout, metadata=self._connection.metadata)
        except grpc.aio.AioRpcError as error:
            raise unavailable(self._connection.address, error.details()) from error

    async def _seek_approval(self, calls: Sequence[Call], answers: Sequence[Answer]) -> Sequence[Answer]:
        if self._approve:
            for call, answer in needing_approval(calls, answers):
                given = self._approve(call, answer)
                outcome = await given if inspect.isawaitable(given) else given
                require_approval(answer, outcome, await self.decide(**report_of(call, outcome)))
            return answers
        wait = Wait(self._wait_for_approval, calls, answers)
        while (pause := wait.pause()) is not None:
            await asyncio.sleep(pause)
            wait.update(await self.decide_batch(wait.repeats()))
        return wait.answers


async def _awaitable(calls: Iterable[Call]) -> AsyncIterator[Call]:
    for call in calls:
        yield call
