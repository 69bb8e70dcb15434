"""The asyncio client."""

import asyncio
import inspect
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Self, Unpack

import grpc

from ._calls import Call, known, needing_approval, to_request, unpack
from ._connection import Connection, Options
from ._errors import refusal, unavailable
from ._modes import AsyncModes, Modes
from ._tally import Tally
from .v1.authorization_pb2 import VERDICT_ALLOW, AuthorizeBatchRequest, AuthorizeRequest, AuthorizeResponse
from .v1.authorization_pb2_grpc import AuthorizationServiceStub


class AsyncClient:
    """As `Client`, for the event loop that first uses it. `approve` may be a coroutine function."""

    def __init__(
        self,
        *,
        timeout: float = 10,
        approve: Callable[[Call, AuthorizeResponse], bool | Awaitable[bool]] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._connection = Connection(options)
        self._timeout = timeout
        self._approve = approve
        self._modes_channel = self._connection.channel()
        self.modes = AsyncModes(Modes(self._modes_channel, self._connection, timeout))

    # Made on first use, since a channel belongs to the loop that is running when it is made.
    @cached_property
    def _channel(self) -> grpc.aio.Channel:
        return self._connection.async_channel()

    @cached_property
    def _stub(self) -> AuthorizationServiceStub:
        return AuthorizationServiceStub(self._channel)

    async def authorize(self, **call: Unpack[Call]) -> AuthorizeResponse:
        response = known(await self._send(self._stub.Authorize, to_request(call)))
        if response.verdict != VERDICT_ALLOW:
            await self._seek_approval([call], [response])
        return response

    async def authorize_all(self, calls: Sequence[Call]) -> None:
        await self._seek_approval(calls, await self.decide_batch(calls))

    async def decide(self, **call: Unpack[Call]) -> AuthorizeResponse:
        return known(await self._send(self._stub.Authorize, to_request(call)))

    async def decide_batch(self, calls: Iterable[Call]) -> list[AuthorizeResponse]:
        batch = AuthorizeBatchRequest(requests=map(to_request, calls))
        answers = await self._send(self._stub.AuthorizeBatch, batch)
        return unpack(answers, len(batch.requests), self._connection.address)

    async def decide_stream(
        self, calls: Iterable[Call] | AsyncIterable[Call]
    ) -> AsyncIterator[AuthorizeResponse]:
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

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _send(self, method: Callable[..., Awaitable[Any]], request: object) -> Any:
        try:
            return await method(request, timeout=self._timeout, metadata=self._connection.metadata)
        except grpc.aio.AioRpcError as error:
            raise unavailable(self._connection.address, error.details()) from error

    async def _seek_approval(self, calls: Sequence[Call], responses: Sequence[AuthorizeResponse]) -> None:
        for call, response in needing_approval(calls, responses):
            answer = self._approve and self._approve(call, response)
            if (await answer if inspect.isawaitable(answer) else answer) is not True:
                raise refusal(response)


async def _awaitable(calls: Iterable[Call]) -> AsyncIterator[Call]:
    for call in calls:
        yield call
