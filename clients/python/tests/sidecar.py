"""A real sidecar on a scratch workspace."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from modegate import Client, UnavailableError

BINARY = os.path.abspath(os.environ["MODEGATE_BIN"])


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
