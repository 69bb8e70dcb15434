"""Times each client against its bare generated stub, on one sidecar, in alternating rounds."""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

import grpc

from modegate import AsyncClient, Client
from modegate.v1.authorization_pb2 import AuthorizeBatchRequest, AuthorizeRequest
from modegate.v1.authorization_pb2_grpc import AuthorizationServiceStub
from sidecar import make_workspace, serving

ROUNDS = 41
CALLS = [
    {"mode": "docs", "tool": "write_to_file", "path": f"docs/{n}.{'md' if n % 4 else 'rs'}"}
    for n in range(1000)
]
FEW = CALLS[:100]
# The stub gets the client's deadline, since without one it would wait for ever on a hung sidecar.
TIMEOUT = 10


def requests():
    return (AuthorizeRequest(**call) for call in CALLS)


def verdicts(responses):
    return [response.verdict for response in responses]


def compare(name, client, stub):
    assert client() == stub()
    ratios = []
    for round_ in range(ROUNDS):
        seconds = {}
        for run in (client, stub) if round_ % 2 else (stub, client):
            start = time.perf_counter()
            run()
            seconds[run] = time.perf_counter() - start
        ratios.append(seconds[client] / seconds[stub])
    print(f"{name:22}{statistics.median(ratios):.2f} times the stub (target: at most 1.20)")


def blocking(server, options):
    with Client(server=server) as client, grpc.insecure_channel(server, options) as channel:
        stub = AuthorizationServiceStub(channel)
        compare(
            "Python unary",
            lambda: verdicts(client.decide(**call) for call in FEW),
            lambda: verdicts(stub.Authorize(AuthorizeRequest(**call), TIMEOUT) for call in FEW),
        )
        compare(
            "Python batch",
            lambda: verdicts(client.decide_batch(CALLS)),
            lambda: verdicts(
                stub.AuthorizeBatch(AuthorizeBatchRequest(requests=requests()), TIMEOUT).responses
            ),
        )
        compare(
            "Python stream",
            lambda: verdicts(client.decide_stream(CALLS)),
            lambda: verdicts(stub.AuthorizeStream(requests())),
        )


def asynchronous(server, options):
    async def each(decide):
        return verdicts([await decide(call) for call in FEW])

    async def drain(stream):
        return verdicts([response async for response in stream()])

    with asyncio.Runner() as runner:
        runner.get_loop()
        client, channel = AsyncClient(server=server), grpc.aio.insecure_channel(server, options)
        stub = AuthorizationServiceStub(channel)
        compare(
            "Python async unary",
            lambda: runner.run(each(lambda call: client.decide(**call))),
            lambda: runner.run(each(lambda call: stub.Authorize(AuthorizeRequest(**call), timeout=TIMEOUT))),
        )
        compare(
            "Python async stream",
            lambda: runner.run(drain(lambda: client.decide_stream(CALLS))),
            lambda: runner.run(drain(lambda: stub.AuthorizeStream(requests()))),
        )
        runner.run(client.close())
        runner.run(channel.close())


with tempfile.TemporaryDirectory() as home:
    os.environ.clear()
    os.environ["HOME"] = home
    address = f"unix:{home}/bench.sock"
    with serving(make_workspace(Path(home, "project")), "--listen", address, server=address):
        for measure in (blocking, asynchronous):
            measure(address, [("grpc.default_authority", "localhost")])
