"""The blocking client."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self, Unpack

import grpc

from ._calls import Call, known, needing_approval, to_request, unpack
from ._connection import Connection, Options
from ._errors import refusal, unavailable
from ._modes import Modes
from ._tally import Tally
from .v1.authorization_pb2 import VERDICT_ALLOW, AuthorizeBatchRequest, AuthorizeRequest, AuthorizeResponse
from .v1.authorization_pb2_grpc import AuthorizationServiceStub


class Client:
    """Safe to share between threads. Every method raises `UnavailableError` if the sidecar gives no answer.

    `approve` asks a person about a call whose verdict is `ask`; only `True` approves.
    """

    def __init__(
        self,
        *,
        timeout: float = 10,
        approve: Callable[[Call, AuthorizeResponse], bool] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._connection = Connection(options)
        self._channel = self._connection.channel()
        self._stub = AuthorizationServiceStub(self._channel)
        self._timeout = timeout
        self._approve = approve
        self.modes = Modes(self._channel, self._connection, timeout)

    def authorize(self, **call: Unpack[Call]) -> AuthorizeResponse:
        """Returns if the call may run, and otherwise raises a `DeniedError`."""
        response = known(self._send(self._stub.Authorize, to_request(call)))
        if response.verdict != VERDICT_ALLOW:
            self._seek_approval([call], [response])
        return response

    def authorize_all(self, calls: Sequence[Call]) -> None:
        """Returns if every call may run, and otherwise raises a `DeniedError`."""
        self._seek_approval(calls, self.decide_batch(calls))

    def decide(self, **call: Unpack[Call]) -> AuthorizeResponse:
        """The sidecar's answer, whatever its verdict."""
        return known(self._send(self._stub.Authorize, to_request(call)))

    def decide_batch(self, calls: Iterable[Call]) -> list[AuthorizeResponse]:
        """Answers up to 10,000 calls, in order."""
        batch = AuthorizeBatchRequest(requests=map(to_request, calls))
        return unpack(
            self._send(self._stub.AuthorizeBatch, batch), len(batch.requests), self._connection.address
        )

    def decide_stream(self, calls: Iterable[Call]) -> Iterator[AuthorizeResponse]:
        """Answers calls as they come, in order. The timeout runs only while an answer is owed."""
        tally = Tally(self._connection.address)
        finished = threading.Event()

        def requests() -> Iterator[AuthorizeRequest]:
            try:
                for request in map(to_request, calls):
                    tally.asked += 1
                    yield request
            except Exception as error:
                tally.failure = error
            tally.all_asked = True

        def watch() -> None:
            while not finished.wait(self._timeout) and not tally.is_stuck():
                pass
            stream.cancel()

        stream = self._stub.AuthorizeStream(requests(), metadata=self._connection.metadata)
        threading.Thread(target=watch, daemon=True).start()
        try:
            for response in stream:
                tally.answered += 1
                tally.listening = False
                yield known(response)
                tally.listening = True
        except grpc.RpcError as error:
            raise tally.broken(error.details()) from error
        finally:
            finished.set()
        tally.settle()

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, method: Callable[..., Any], request: object) -> Any:
        try:
            return method(request, timeout=self._timeout, metadata=self._connection.metadata)
        except grpc.RpcError as error:
            raise unavailable(self._connection.address, error.details()) from error

    def _seek_approval(self, calls: Sequence[Call], responses: Sequence[AuthorizeResponse]) -> None:
        for call, response in needing_approval(calls, responses):
            if not self._approve or self._approve(call, response) is not True:
                raise refusal(response)
