"""The blocking client."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from subprocess import CompletedProcess
from typing import Any, Self, Unpack

import grpc

from ._answer import Answer
from ._approval import Wait, allowed, check_options, needing_approval, report_of, requesting, require_approval
from ._calls import Call, Context, known, to_request, unpack
from ._commands import Commands, command_call, needs_grant
from ._connection import Connection, Options
from ._errors import unavailable
from ._launch import Launch, execute
from ._local import Binary, StrPath, find_binary
from ._modes import Modes
from ._sidecar import Flags, Sidecar
from ._tally import Tally
from .v1.authorization_pb2 import VERDICT_ALLOW, AuthorizeBatchRequest, AuthorizeRequest
from .v1.authorization_pb2_grpc import AuthorizationServiceStub


class Client:
    """Safe to share between threads. Every method raises `UnavailableError` if the sidecar gives no answer.

    `approve` asks a person about a call whose verdict is `ask`; only `True` approves.
    `wait_for_approval` leaves a request instead, and waits that many seconds for a person to answer it.
    """

    def __init__(
        self,
        *,
        timeout: float = 10,
        approve: Callable[[Call, Answer], bool] | None = None,
        wait_for_approval: float = 0,
        binary: Binary = None,
        **options: Unpack[Options],
    ) -> None:
        check_options(wait_for_approval, approve)
        self._connection = Connection(options)
        self._channel = self._connection.channel()
        self._stub = AuthorizationServiceStub(self._channel)
        self._timeout = timeout
        self._approve = approve
        self._wait_for_approval = wait_for_approval
        self.modes = Modes(self._channel, self._connection, timeout)
        self._commands = Commands(self.modes, binary, self._connection.address)

    @classmethod
    def start(
        cls,
        workspace: StrPath = ".",
        *,
        flags: Flags = (),
        binary: Binary = None,
        timeout: float = 10,
        approve: Callable[[Call, Answer], bool] | None = None,
        wait_for_approval: float = 0,
    ) -> Self:
        """A client with a sidecar of its own, which stops on `close` or with this process.

        `flags` are further flags for `modegate serve`, such as `--ceiling`.
        """
        check_options(wait_for_approval, approve)
        binary = find_binary(binary)
        sidecar = Sidecar(binary, workspace, flags)
        client = cls(
            server=sidecar.address,
            binary=binary,
            timeout=timeout,
            approve=approve,
            wait_for_approval=wait_for_approval,
        )
        client._connection.sidecar = sidecar
        return client

    def authorize(self, **call: Unpack[Call]) -> Answer:
        """Returns if the call may run, and otherwise raises a `DeniedError`."""
        if self._wait_for_approval:
            call = requesting(call)
        answer = known(self._send(self._stub.Authorize, to_request(call)))
        return answer if answer.wire.verdict == VERDICT_ALLOW else self._seek_approval([call], [answer])[0]

    def authorize_all(self, calls: Sequence[Call]) -> None:
        """Returns if every call may run, and otherwise raises a `DeniedError`."""
        if self._wait_for_approval:
            calls = list(map(requesting, calls))
        self._seek_approval(calls, self.decide_batch(calls))

    def run(
        self,
        command: str,
        *,
        mode: str,
        timeout: float | None = None,
        fall_back_on_text: bool = False,
        **context: Unpack[Context],
    ) -> CompletedProcess[str]:
        """Authorizes a Bash command and runs it confined. Raises a `DeniedError` if it may not start.

        After `timeout` seconds its process group is killed, and `TimeoutExpired` is raised. Where
        nothing can be confined, `fall_back_on_text` judges its text alone and runs it unconfined.
        """
        launch = self.prepare(command, mode=mode, fall_back_on_text=fall_back_on_text, **context)
        return execute(launch, timeout)

    def prepare(
        self, command: str, *, mode: str, fall_back_on_text: bool = False, **context: Unpack[Context]
    ) -> Launch:
        """As `run`, but leaves starting the command to the caller."""
        call = command_call(command, mode, context)
        call["confined"] = not (fall_back_on_text and self._commands.cannot_confine(call))
        answer = self.authorize(**call)
        if needs_grant(answer):
            self._commands.grant(answer, self.decide(**requesting(call)))
            answer = allowed(self.decide(**requesting(call)))
        return self._commands.launch(command, call, answer)

    def decide(self, **call: Unpack[Call]) -> Answer:
        """The sidecar's answer, whatever its verdict."""
        return known(self._send(self._stub.Authorize, to_request(call)))

    def decide_batch(self, calls: Iterable[Call]) -> list[Answer]:
        """Answers up to 10,000 calls, in order."""
        batch = AuthorizeBatchRequest(requests=map(to_request, calls))
        return unpack(
            self._send(self._stub.AuthorizeBatch, batch), len(batch.requests), self._connection.address
        )

    def decide_stream(self, calls: Iterable[Call]) -> Iterator[Answer]:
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
        if sidecar := self._connection.sidecar:
            sidecar.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, method: Callable[..., Any], request: object) -> Any:
        try:
            return method(request, timeout=self._timeout, metadata=self._connection.metadata)
        except grpc.RpcError as error:
            raise unavailable(self._connection.address, error.details()) from error

    def _seek_approval(self, calls: Sequence[Call], answers: Sequence[Answer]) -> Sequence[Answer]:
        if self._approve:
            for call, answer in needing_approval(calls, answers):
                outcome = self._approve(call, answer)
                require_approval(answer, outcome, self.decide(**report_of(call, outcome)))
            return answers
        wait = Wait(self._wait_for_approval, calls, answers)
        while (pause := wait.pause()) is not None:
            time.sleep(pause)
            wait.update(self.decide_batch(wait.repeats()))
        return wait.answers
