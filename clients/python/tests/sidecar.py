"""A real sidecar on a scratch workspace."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from modegate import Client, UnavailableError

BINARY = os.path.abspath(os.environ["MODEGATE_BIN"])


def edit(path):
    return {"mode": "docs", "tool": "write_to_file", "path": path}


def covert_write(path):
    """A command whose text does not name the file, so that only the kernel can stop it."""
    return f'printf changed > "$(echo {path.upper()} | tr A-Z a-z)"'


def modegate(*words):
    return subprocess.run([BINARY, *words], capture_output=True, text=True)


def until(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def pending_requests():
    return [request["id"] for request in json.loads(modegate("approvals", "--json").stdout)]


def make_workspace(root):
    for name in ["README.md", "docs/guide.md", "src/main.rs", "secrets/db.txt"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("original")
    shutil.copy(Path(__file__).parents[2] / "test-modes.yaml", root / ".roomodes")
    return root


@contextmanager
def serving(workspace, *flags, **client_options):
    process = subprocess.Popen([BINARY, "serve", "--workspace", workspace, *flags])
    try:
        wait_until_served(**client_options)
        yield process
    finally:
        process.kill()
        process.wait()


def wait_until_served(**client_options):
    deadline = time.monotonic() + 30
    while True:
        try:
            with Client(**client_options) as client:
                return client.decide(mode="docs", tool="attempt_completion")
        except UnavailableError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)
