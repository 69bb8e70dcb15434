import os
import tempfile
from pathlib import Path

import pytest

from sidecar import make_workspace, serving


@pytest.fixture(autouse=True)
def home(monkeypatch):
    """A scratch home, so that the default socket is the test's own. Short, since socket paths must be."""
    for name in list(os.environ):
        if name.startswith(("MODEGATE_", "XDG_", "LANGSMITH_", "LANGCHAIN_", "OPENAI_")):
            monkeypatch.delenv(name)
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
