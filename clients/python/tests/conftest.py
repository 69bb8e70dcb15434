import asyncio
import json
import os
import tempfile
from pathlib import Path

import pytest

from blocking import Blocking, finish
from modegate import AsyncClient, Client
from sidecar import BINARY, make_workspace, modegate, serving


@pytest.fixture(autouse=True)
def home(monkeypatch):
    """A scratch home, so that the default socket is the test's own. Short, since socket paths must be."""
    for name in list(os.environ):
        if name.startswith(("MODEGATE_", "XDG_", "LANGSMITH_", "LANGCHAIN_", "OPENAI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MODEGATE_BIN", BINARY)
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("HOME", folder)
        yield Path(folder)


@pytest.fixture
def workspace(home):
    return make_workspace(home / "project")


@pytest.fixture
def sidecar(workspace):
    with serving(workspace) as process:
        yield process


@pytest.fixture
def confining(workspace):
    if not os.getenv("CI") and modegate("run", "--workspace", workspace, "--mode=docs", "true").returncode:
        pytest.skip("this system cannot confine")


@pytest.fixture(params=[Client, AsyncClient])
def connect(request):
    """Makes clients of each kind in turn. Given a workspace, a client has a private sidecar."""
    clients = []
    with asyncio.Runner() as runner:

        def connect(*workspace, **options):
            make = request.param.start if workspace else request.param
            clients.append(Blocking(runner.run(finish(make(*workspace, **options))), runner))
            return clients[-1]

        yield connect
        for client in clients:
            client.close()


@pytest.fixture
def start(connect, home, workspace):
    return lambda *flags, **options: connect(
        workspace, flags=["--audit-log", home / "log", *flags], **options
    )


@pytest.fixture
def records(home):
    return lambda: list(map(json.loads, (home / "log").read_text().splitlines()))
